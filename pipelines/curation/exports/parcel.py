"""What the writer of a format is given."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn, TextIO
from urllib.parse import quote

import pyarrow as pa

from ...errors import UsageError
from ...results.schema import Row
from ...storage import Location
from .images import COLUMNS, Images
from .options import Export

Selected = Callable[[Sequence[str]], Iterator[pa.RecordBatch]]
"""The selected frames in order, with the columns asked for. There is always a batch."""


@dataclass(frozen=True)
class Parcel:
    export: Export
    to: Location
    images: Images
    selected: Selected
    columns: list[str]
    """All that there are."""
    staging: Path
    """The local folder in which to write the documents."""
    ifdo: Location | None
    """The user's own, to extend."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def batches(self, columns: Sequence[str], hashes: bool = False) -> Iterator[pa.RecordBatch]:
        """With `name` and `image` added."""
        for rows in self.selected(list(dict.fromkeys([*columns, *COLUMNS]))):
            yield self.images.attach(rows, hashes)

    def files(self, columns: Sequence[str], hashes: bool = False) -> Iterator[Row]:
        """For tools that open each image themselves."""
        for rows in self.batches(columns, hashes):
            self.check_files(rows)
            yield from rows.to_pylist()

    def check_files(self, rows: pa.RecordBatch) -> None:
        for row in rows.filter(rows["name"].is_null())[:1].to_pylist():
            self.refuse(row, "is inside an archive, a video or a TIFF")

    def files_below_root(self, columns: Sequence[str]) -> Iterator[Row]:
        """For tools that know an image by its name in one folder."""
        for row in self.files(columns):
            if row["image"] != f"{self.images.root}/{row['name']}":
                self.refuse(row, "is not named from the folder of the file list")
            yield row

    def served(self, row: Row) -> str | None:
        base = self.export.base_url
        return base and f"{base.rstrip('/')}/{quote(row['name'].lstrip('/'))}"

    def open(self, name: str) -> TextIO:
        return (self.staging / name).open("w", encoding="utf-8", newline="")

    def refuse(
        self, row: Row, cause: str, way_out: str = "Pass --copy or --images enhanced"
    ) -> NoReturn:
        raise UsageError(f"{row['key']!r} {cause}, so this format cannot refer to it. {way_out}.")
