"""The folder that a training run writes, and resumes from."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from safetensors import SafetensorError

from ...models.weights import Kind
from ..errors import RunError, UsageError
from ..storage import PATIENCE, Location
from .checkpoint import Checkpoint


class Folder:
    """Belongs to one set of settings and examples."""

    def __init__(self, location: Location, kind: Kind) -> None:
        self.location = location
        self.record = location / "training.json"
        self.checkpoint = location / "checkpoint.safetensors"
        self.weights = location / f"{kind}.safetensors"

    def check(self, settings: Mapping[str, Any]) -> list[str]:
        """Refuse settings, whether all or only some, that differ from those of the checkpoint.

        Returns the names of any that the release which began the run did not have.
        """
        with self.explained():
            if self.location.is_file():
                raise UsageError(f"{self.location} is a file. Name a folder with --out.")
            if not self.checkpoint.exists():
                if self.weights.exists():
                    raise UsageError(f"{self.weights} would be overwritten. Choose a new --out.")
                return []
            before = json.loads(self.record.read())["settings"]
        now = json.loads(json.dumps(settings))
        names = ["kind"] if before["kind"] != now["kind"] else now
        changes = [
            f"{n} was {before[n]}, now {now[n]}" for n in names if before.get(n, now[n]) != now[n]
        ]
        if changes:
            raise UsageError(
                f"{self.location} holds a run with other data or settings: {'; '.join(changes)}. "
                "Choose a new --out, or repeat the first command to resume."
            )
        return [name for name in now if name not in before]

    def resume(self) -> tuple[Checkpoint, str] | tuple[None, None]:
        """The last checkpoint, and the id of its run in MLflow."""
        with self.explained():
            if not self.checkpoint.exists():
                return None, None
            run = json.loads(self.record.read())["mlflow_run"]
            return Checkpoint.from_bytes(self.checkpoint.read()), run

    def claim(self, settings: Mapping[str, Any], run: str) -> None:
        with self.explained():
            record = {"mlflow_run": run, "settings": settings}
            self.record.write(json.dumps(record, indent=2).encode())

    def save(self, checkpoint: Checkpoint) -> None:
        with self.explained():
            replace(self.checkpoint, patience=PATIENCE).write(checkpoint.to_bytes())
            replace(self.weights, patience=PATIENCE).write(checkpoint.best)

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunError(f"Cannot use {self.location} for the results: {error}") from error
        except (SafetensorError, ValueError, KeyError) as error:
            raise UsageError(
                f"The run in {self.location} is damaged ({error}). Choose a new --out."
            ) from error
