"""`--to`: files appear there whole, and never in the place of something else."""

import shutil
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import UsageError
from ...results.layout import ENHANCED, MANIFEST, REPORT, STATE, TABLE
from ...sources.names import kind_of
from ...storage import Location
from ..calibration.stored import FILE as CALIBRATION

OWN = (CALIBRATION, ENHANCED, MANIFEST, REPORT, STATE, TABLE)


@dataclass(frozen=True)
class Destination:
    folder: Location
    out: Location
    inputs: Sequence[Location]
    overwrite: bool
    written: list[str] = field(default_factory=list)

    def check_outside_results(self, place: Location) -> None:
        if any(within(place, self.out / own) for own in OWN):
            raise UsageError(f"{place} is among the run's own results. Choose another --to.")

    def check(self, name: str) -> None:
        """Raises UsageError unless a document of this name may be written."""
        file = self.folder / name
        self.check_outside_results(file)
        if kind_of(name):
            raise UsageError(
                f"{file} is named like an image, archive or video. Choose another --to."
            )
        if any(str(file) == str(given) for given in self.inputs):
            raise UsageError(f"{file} is one of this selection's inputs. Choose another --to.")
        if self.folder.is_file():
            raise UsageError(
                f"{self.folder} is a file, but a folder is needed. Choose another --to."
            )
        if file.exists() and not file.is_file():
            raise UsageError(f"{file} is a folder, but this format is one file. Name that file.")
        if file.exists() and not self.overwrite:
            raise UsageError(f"{file} exists. Choose another --to, or pass --overwrite.")

    def publish(self, staged: Path) -> None:
        """Put all the documents of this local folder in place, or none if any is in the way."""
        documents = sorted(staged.iterdir())
        for document in documents:
            self.check(document.name)
        for document in documents:
            send(document, self.folder / document.name)
            self.written.append(str(self.folder / document.name))


def send(document: Path, file: Location) -> None:
    """As `Location.write`, for what need not fit in memory."""
    if not file.is_local:
        file.ask(lambda: file.fs.put_file(str(document), file.path))
        return
    partial = Path(file.parent.path, f".{uuid.uuid4().hex}.partial")
    partial.parent.mkdir(parents=True, exist_ok=True)
    try:
        shutil.move(document, partial)
        partial.replace(file.path)
    finally:
        partial.unlink(missing_ok=True)


def within(place: Location, folder: Location) -> bool:
    return f"{place}/".startswith(f"{str(folder).rstrip('/')}/")
