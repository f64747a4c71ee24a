"""Each test packs a file system as the driver would, and unpacks it as a worker elsewhere."""

import os

import pytest
from s3fs import S3FileSystem

from seasift.pipelines import Location, credentials

SERVER = "http://127.0.0.1:9"
KEYS = {"AWS_ACCESS_KEY_ID": "driver", "AWS_SECRET_ACCESS_KEY": "driver-secret"}
TEMPORARY = KEYS | {"AWS_SESSION_TOKEN": "expires"}
WORKERS_OWN = {"AWS_ACCESS_KEY_ID": "worker", "AWS_SECRET_ACCESS_KEY": "worker-secret"}


@pytest.fixture
def move_to(monkeypatch, tmp_path):
    def move_to(machine, environment):
        S3FileSystem.clear_instance_cache()
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        bare = {"HOME": str(tmp_path / machine), "AWS_EC2_METADATA_DISABLED": "true"}
        for name, value in (bare | environment).items():
            monkeypatch.setenv(name, value)

    yield move_to
    S3FileSystem.clear_instance_cache()


@pytest.fixture
def signed_link(move_to):
    """A link that the worker signs, which shows its server and key without any request."""

    def signed_link(driver, worker, **options):
        move_to("driver", driver)
        packed = credentials.pack(Location.of("s3://bucket", **options).fs)
        move_to("worker", worker)
        return credentials.unpack(packed).url("bucket/key")

    return signed_link


@pytest.mark.parametrize(
    ("driver", "worker", "signer"),
    [
        (KEYS, {}, "driver"),
        (KEYS, WORKERS_OWN, "driver"),
        (TEMPORARY, {}, "driver"),
        (TEMPORARY, WORKERS_OWN, "worker"),
        ({}, WORKERS_OWN, "worker"),
    ],
)
def test_lasting_keys_are_lent_and_expiring_ones_only_where_needed(
    signed_link, driver, worker, signer
):
    link = signed_link(driver | {"AWS_ENDPOINT_URL": SERVER}, worker)
    assert link.startswith(SERVER) and f"={signer}" in link


def test_a_profile_that_only_the_driver_has_reaches_the_worker(signed_link, tmp_path):
    (tmp_path / "driver/.aws").mkdir(parents=True)
    (tmp_path / "driver/.aws/config").write_text(
        f"[profile ship]\nendpoint_url = {SERVER}\nregion = eu-north-1\n"
        "aws_access_key_id = ship\naws_secret_access_key = ship-secret\n"
    )
    link = signed_link(KEYS, {}, profile="ship")
    assert link.startswith(SERVER) and "=ship" in link and "eu-north-1" in link


def test_an_anonymous_source_is_lent_nothing(move_to):
    move_to("driver", KEYS)
    assert "driver" not in repr(credentials.pack(Location.of("s3://bucket", anon=True).fs))


def test_a_machines_own_role_never_leaves_it(move_to, monkeypatch):
    role = {"role_name": "head", "access_key": "driver", "secret_key": "s", "token": "t"}
    monkeypatch.setattr(
        "botocore.utils.InstanceMetadataFetcher.retrieve_iam_role_credentials",
        lambda _: role | {"expiry_time": "2999-01-01T00:00:00Z"},
    )
    move_to("driver", {})
    assert credentials.credentials_of({}).access_key == "driver"
    assert "driver" not in repr(credentials.pack(Location.of("s3://bucket").fs))
