"""run.json: what an output folder was made from, and how."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from typing import Any

from ..errors import UsageError
from ..settings import ImageFormat
from ..storage import Location
from .journal import Journal
from .labels import Labels
from .layout import MANIFEST
from .schema import FORMAT
from .totals import Totals


@dataclass(frozen=True)
class Method:
    """The way of reading pixels, which must be the same for every row of a table."""

    enhance: bool
    image_format: ImageFormat
    interval: float
    bit_depth: int | None


@dataclass(frozen=True)
class Input:
    """Weights or a mask, of which OUT keeps a copy."""

    id: str
    origin: str


@dataclass(frozen=True)
class Manifest:
    source: str
    settings: Method
    inputs: dict[str, Input]
    """`scorer`, and `enhancer` and `mask` where they are used."""
    labels: Labels
    totals: Totals = field(default_factory=Totals)
    skipped: dict[str, int] = field(default_factory=dict)
    """Files that are not frames, by kind."""
    finished_at: str | None = None
    """When the last run ended, if it ended with a row for every frame."""
    settled: str | None = None
    """A digest of the listing, filters and table for which nothing is left to do."""

    @staticmethod
    def read(out: Location) -> Manifest | None:
        try:
            stored: dict[str, Any] = json.loads((out / MANIFEST).read())
            if stored["format"] > FORMAT:
                raise UsageError(f"{out} was written by a later seasift. Upgrade to open it.")
            return Manifest(
                source=stored["source"],
                settings=Method(**stored["settings"]),
                inputs={name: Input(**about) for name, about in stored["inputs"].items()},
                labels=Labels(**stored["labels"]),
                totals=Totals(**stored["totals"]),
                skipped=stored["skipped"],
                finished_at=stored["finished_at"],
                settled=stored["settled"],
            )
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, KeyError, TypeError) as error:
            raise UsageError(f"{out / MANIFEST} is damaged, or is not seasift's.") from error

    @staticmethod
    def of(out: Location) -> Manifest:
        """For commands that need results to be there."""
        if (manifest := Manifest.read(out)) is None:
            raise UsageError(f"{out} holds no results. Name the --out of a `seasift run`.")
        return manifest

    def write(self, journal: Journal) -> None:
        about = {"format": FORMAT, "seasift": version("seasift")} | asdict(self)
        journal.write(MANIFEST, json.dumps(about, indent=2).encode() + b"\n")
