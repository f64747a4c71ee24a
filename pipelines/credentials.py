"""Lend this machine's S3 credentials to the workers of a cluster.

They travel inside the pickled file system, through Ray's object store. Nothing lists that, as the
dashboard and the logs list a runtime environment.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from botocore.configprovider import ConfiguredEndpointProvider
from botocore.credentials import Credentials
from botocore.exceptions import BotoCoreError, ClientError
from botocore.session import Session
from s3fs import S3FileSystem

Options = dict[str, Any]

OF_THE_MACHINE = {"iam-role", "container-role", "assume-role-with-web-identity"}
"""These never leave it. Each worker has its own."""


@contextmanager
def lending_credentials() -> Iterator[None]:
    import ray.util

    ray.util.register_serializer(S3FileSystem, serializer=pack, deserializer=unpack)
    try:
        yield
    finally:
        ray.util.deregister_serializer(S3FileSystem)


def pack(fs: S3FileSystem) -> tuple[Options, Options]:
    """The options, with the server that this machine would use, and the keys to lend."""
    options = dict(fs.storage_options)
    session = Session(profile=options.get("profile"))
    client = {"region_name": session.get_config_variable("region")}
    if not options.get("endpoint_url"):
        configured = session.full_config, session.get_scoped_config()
        client["endpoint_url"] = ConfiguredEndpointProvider(*configured, "s3").provide()
    known = {name: value for name, value in client.items() if value}
    options["client_kwargs"] = known | (options.get("client_kwargs") or {})
    if fs.anon or fs.key or "aws_access_key_id" in options["client_kwargs"]:
        return options | {"profile": None}, {}
    found = credentials_of(options)
    if found is None or found.method in OF_THE_MACHINE:
        return options, {}
    key, secret, token, *_ = found.get_frozen_credentials()
    return options, {"key": key, "secret": secret, "token": token, "profile": None}


def unpack(packed: tuple[Options, Options]) -> S3FileSystem:
    options, lent = packed
    # Lent keys that expire could not be renewed here, so the worker's own come first.
    if lent.get("token") and credentials_of(options):
        return S3FileSystem(**options)
    return S3FileSystem(**options | lent)


def credentials_of(options: Options) -> Credentials | None:
    """What this machine would sign in with."""
    with suppress(BotoCoreError, ClientError):
        found = Session(profile=options.get("profile")).get_credentials()
        return found if found and found.get_frozen_credentials() else None
    return None
