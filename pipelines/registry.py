"""Named, numbered weights in MLflow's model registry."""

from __future__ import annotations

import logging
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ..models.weights import Kind, Weights
from .errors import RunError, SeasiftError, UsageError
from .storage import Address, Location

if TYPE_CHECKING:
    from mlflow import MlflowClient

WEIGHTS_FILE = "weights.safetensors"

NAME = r"\w[\w.-]{0,199}"
MODEL = re.compile(
    rf"(?:models:/)?(?P<name>{NAME})(?:/(?P<number>[0-9]{{1,9}}|latest)|@(?P<alias>[\w-]+))"
)

# MLflow reads these on import or on use.
QUIET = {
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",  # or a wrong address takes minutes to be refused
    "MLFLOW_LOGGING_LEVEL": "ERROR",
}


@dataclass(frozen=True)
class Version:
    name: str
    number: int
    kind: Kind
    id: str
    """Of the weights."""
    aliases: list[str]
    recipe: str
    validation: str
    created: str
    mlflow_run: str

    @property
    def uri(self) -> str:
        return f"models:/{self.name}/{self.number}"


class Registry:
    """At `MLFLOW_TRACKING_URI`, or else in an SQLite file in the user's data folder."""

    def __init__(self) -> None:
        os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
        for name, value in QUIET.items():
            os.environ.setdefault(name, value)
        home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "seasift")
        self.uri = os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{home / 'mlflow.db'}"

    @cached_property
    def client(self) -> MlflowClient:
        """Made at first use, so that a mistake in a name is refused without seconds of imports."""
        from mlflow import MlflowClient

        logging.getLogger("alembic").setLevel(logging.ERROR)
        with self.explained():
            return MlflowClient(self.uri, os.environ.get("MLFLOW_REGISTRY_URI") or self.uri)

    def __str__(self) -> str:
        return without_credentials(self.uri)

    def versions(self, name: str | None = None) -> list[Version]:
        """Those that seasift registered, by name and number."""
        if name is not None:
            check_spelling(name)
        with self.explained():
            models = every(self.client.search_registered_models, name and f"name = '{name}'")
            aliases = {model.name: model.aliases for model in models}
            found = every(self.client.search_model_versions, name and f"name = '{name}'")
        versions = [
            Version(
                name=entry.name,
                number=int(entry.version),
                kind=cast(Kind, entry.tags["seasift.kind"]),
                id=entry.tags["seasift.id"],
                aliases=sorted(
                    alias
                    for alias, number in aliases.get(entry.name, {}).items()
                    if int(number) == int(entry.version)
                ),
                recipe=entry.tags.get("seasift.recipe", ""),
                validation=entry.tags.get("seasift.validation", ""),
                created=f"{datetime.fromtimestamp(entry.creation_timestamp / 1000, UTC):%F %R} UTC",
                mlflow_run=entry.run_id,
            )
            for entry in found
            if "seasift.kind" in entry.tags
        ]
        return sorted(versions, key=lambda version: (version.name, version.number))

    def resolve(self, model: str) -> Version:
        """The version that `models:/NAME/VERSION` or `models:/NAME@ALIAS` means now."""
        if not (parts := MODEL.fullmatch(model)):
            raise UsageError(
                f"Cannot read {model}. Write models:/NAME/VERSION or models:/NAME@ALIAS."
            )
        if not (versions := self.versions(parts["name"])):
            raise UsageError(
                f"The registry at {self} has no model named {parts['name']}. "
                "`seasift models` lists those that it has."
            )
        if "latest" in (parts["number"], parts["alias"]):
            return versions[-1]
        for version in versions:
            if parts["alias"] in version.aliases or parts["number"] == str(version.number):
                return version
        known = [f"/{v.number}" for v in versions] + [f"@{a}" for v in versions for a in v.aliases]
        raise UsageError(f"{model} does not exist. {parts['name']} has {', '.join(known)}.")

    def download(self, version: Version) -> Weights:
        with self.explained(), tempfile.TemporaryDirectory() as folder:
            file = self.client.download_artifacts(version.mlflow_run, WEIGHTS_FILE, folder)
            weights = Weights.open(file, version.kind)
        if weights.id != version.id:
            raise RunError(
                f"The file behind {version.uri} has changed since it was registered "
                f"({version.id}, now {weights.id}). Use another version."
            )
        return weights

    def export(self, model: str, to: Address) -> Version:
        file = Location.of(to)
        try:
            if file.exists():
                raise UsageError(f"{file} exists already. Name a new file.")
            version = self.resolve(model)
            file.write(self.download(version).content)
        except OSError as error:
            raise RunError(f"Cannot write {file}: {error}") from error
        return version

    def check_name(self, name: str, kind: Kind) -> None:
        """A name holds one kind of network, so that moving an alias cannot break a job."""
        check_spelling(name)
        with self.explained():
            found = every(self.client.search_model_versions, f"name = '{name}'")
        kinds = {entry.tags.get("seasift.kind", "model that is not seasift's") for entry in found}
        if others := kinds - {kind}:
            raise UsageError(
                f"{name} is the name of a registered {min(others)}. Choose another for the {kind}."
            )

    def register(self, name: str, run: str, weights: Weights) -> Version:
        """The run's weights as the next version of `name`, unless they are one already."""
        self.check_name(name, weights.kind)
        if same := [version for version in self.versions(name) if version.id == weights.id]:
            return same[0]
        figures = weights.provenance.get("validation", {})
        tags = {
            "seasift.kind": weights.kind,
            "seasift.id": weights.id,
            "seasift.recipe": weights.provenance.get("recipe", ""),
            "seasift.validation": ", ".join(f"{key} {v:.4g}" for key, v in figures.items()),
        }
        with self.explained():
            with unless_it_exists():
                self.client.create_registered_model(name)
            source = str(self.client.get_run(run).info.artifact_uri)
            entry = self.client.create_model_version(name, source, run, tags)
        return self.resolve(f"{name}/{entry.version}")

    def set_alias(self, model: str, alias: str) -> Version:
        """Point an alias at a version, taking it from any other of that name."""
        if not re.fullmatch(r"(?!latest$|v\d+$)[\w-]{1,255}", alias, re.IGNORECASE | re.ASCII):
            raise UsageError(
                f"{alias!r} cannot be an alias. Use letters, digits, - and _; `latest` and the "
                "likes of `v1` are reserved."
            )
        version = self.resolve(model)
        with self.explained():
            self.client.set_registered_model_alias(version.name, alias, str(version.number))
        return self.resolve(version.uri)

    def experiment(self, name: str) -> str:
        """Its id. An SQLite store's files go beside it, not wherever the command was run."""
        database = self.uri.removeprefix("sqlite:///")
        files = (
            (Path(database).resolve().parent / "mlruns").as_uri() if database != self.uri else None
        )
        with unless_it_exists():
            self.client.create_experiment(name, files)
        return cast(Any, self.client.get_experiment_by_name(name)).experiment_id

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except SeasiftError:
            raise
        except Exception as error:  # each store and each driver has errors of its own
            raise RunError(
                f"Cannot use MLflow at {self}: {without_credentials(str(error))}"
            ) from error


def check_spelling(name: str) -> None:
    if not re.fullmatch(NAME, name):
        raise UsageError(f"{name!r} cannot name a model. Use letters, digits, -, _ and dots.")


def every(search: Any, condition: str | None) -> list[Any]:
    """All the pages of a search."""
    page = search(condition)
    found = list(page)
    while page.token:
        page = search(condition, page_token=page.token)
        found += page
    return found


@contextmanager
def unless_it_exists() -> Iterator[None]:
    from mlflow.exceptions import MlflowException

    try:
        yield
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise


def without_credentials(text: str) -> str:
    """Without a URL's user and password, or its query, where drivers also take them."""
    return re.sub(r"(://)(?:(?!/)\S*@)?([^\s?]*)(?:\?\S*)?", r"\1\2", text)
