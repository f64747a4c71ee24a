"""The formats for scripts and spreadsheets: a list, CSV, Parquet, and the files alone."""

from collections.abc import Iterator
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from ...errors import UsageError
from .parcel import Parcel

INTERNAL = {"present", "status", "error", "sketch", "embedding", "file", "fingerprint"}
INTERNAL |= {"generation", "retry"}
FORMULA = r"^(\s*[=+\-@]|[\t\r])"
"""How a cell begins that a spreadsheet would compute."""


def write_list(parcel: Parcel) -> None:
    """Keys, or the names of the enhanced images or of the copies."""
    named = parcel.images.enhanced or parcel.images.copies
    with (parcel.staging / parcel.to.name).open("wb") as file:
        for rows in parcel.batches([]) if named else parcel.selected(["key"]):
            lines = rows["name" if named else "key"]
            whole = pa.ListArray.from_arrays([0, len(lines)], lines)
            text = pc.binary_join(whole, "\n")[0].as_buffer().to_pybytes() + b"\n" * bool(lines)
            if text.count(b"\n") != len(lines) or b"\r" in text:
                broken = lines.filter(pc.match_substring_regex(lines, "[\r\n]"))[0].as_py()
                raise UsageError(f"{broken!r} holds a line break. Use --format csv or parquet.")
            file.write(text)


def write_files(parcel: Parcel) -> None:
    for _ in parcel.batches([]):
        pass  # attaching the images copies them


def write_parquet(parcel: Parcel) -> None:
    first = next(batches := table_of(parcel))
    with pq.ParquetWriter(
        parcel.staging / parcel.to.name, first.schema, compression="zstd"
    ) as file:
        for rows in chain([first], batches):
            file.write(rows)


def write_csv(parcel: Parcel) -> None:
    first = next(batches := map(for_spreadsheets, table_of(parcel)))
    with pyarrow.csv.CSVWriter(str(parcel.staging / parcel.to.name), first.schema) as file:
        for rows in chain([first], batches):
            file.write(rows)


def table_of(parcel: Parcel) -> Iterator[pa.RecordBatch]:
    columns = [name for name in parcel.columns if name not in {*INTERNAL, "name", "image"}]
    for rows in parcel.batches(columns):
        yield rows.select([columns[0], "image", *columns[1:]])


def for_spreadsheets(rows: pa.RecordBatch) -> pa.RecordBatch:
    """Lists become words, and no text is left that would be computed."""
    columns = {}
    for name, cells in zip(rows.column_names, rows.columns, strict=True):
        if pa.types.is_list(cells.type):
            cells = pc.binary_join(cells, " ")
        if pa.types.is_string(cells.type) and name != "utc_offset":
            guard = "./" if name in ("key", "dive") else "'"  # a path stays the same path
            cells = pc.replace_substring_regex(cells, FORMULA, guard + r"\1")
        columns[name] = cells
    return pa.record_batch(columns)
