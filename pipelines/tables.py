"""The one reader of users' tables: CSV as people save it, and Parquet."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from .errors import UsageError
from .storage import Location

LINE = "#line"
"""The column that `read_table` adds: where each row stands in its file, counted from 1."""

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 100
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_NO_NUMBER = {"na", "n/a", "#n/a", "nan", "null", "none"}
_TRUE = {"true", "yes", "y", "t", "1", "1.0"}
_FALSE = {"false", "no", "n", "f", "0", "0.0"}

_Row = tuple[int, list[str]]


def read_table(
    location: Location,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    others: bool = False,
) -> pa.Table:
    """The named columns as trimmed text, and `LINE`. Empty cells are null; empty rows are dropped.

    Names match whatever their case. An optional column that the file lacks is all null.
    With `others`, the remaining columns follow under their own names in lower case.
    """
    wanted = {_plain(name): name for name in (*required, *optional)}
    try:
        content = location.read()
    except OSError as error:
        cause = "there is no such file" if isinstance(error, FileNotFoundError) else error
        raise UsageError(f"Cannot read the table {location}: {cause}.") from error
    is_parquet = content.startswith(b"PAR1")
    rows = _parquet_rows(location, content) if is_parquet else _csv_rows(location, content, wanted)
    _, header = next(rows, (0, []))
    names = [_plain(cell) for cell in header]
    if missing := [name for name in required if _plain(name) not in names]:
        found = ", ".join(filter(None, header))[:300] or "none"
        raise UsageError(
            f"{location} has no column named {' or '.join(missing)} (its columns: {found}). "
            "Name the columns in a header row."
        )
    if others:
        wanted |= {name: name for name in names if name and name not in wanted}
    if twice := [name for name in wanted if names.count(name) > 1]:
        raise UsageError(f"{location} has two columns named {twice[0]}. Rename or remove one.")

    # Files that were joined end to end repeat their header.
    body = [(line, cells) for line, cells in rows if any(cells) and cells != header]
    columns = {LINE: pa.array([line for line, _ in body], pa.int64())}
    for plain, name in wanted.items():
        index = names.index(plain) if plain in names else None
        values = [None if index is None else cells[index] or None for _, cells in body]
        columns[name] = pa.array(values, pa.string())
    return pa.table(columns, metadata={"place": f"{location}, {'row' if is_parquet else 'line'}"})


def place(table: pa.Table, row: int) -> str:
    """Where a row came from, for a message: `labels.csv, line 7`."""
    return f"{table.schema.metadata[b'place'].decode()} {table[LINE][row].as_py()}"


def texts(table: pa.Table, column: str) -> list[str]:
    """A column in which every cell is filled."""
    cells = table[column].to_pylist()
    if None in cells:
        raise UsageError(
            f"{place(table, cells.index(None))}: {column} is empty. Fill it in or remove the row."
        )
    return cells


def numbers(table: pa.Table, column: str, *, gaps: bool = False) -> list[float]:
    """A column of finite numbers, with decimal points or commas. With `gaps`, no value is NaN."""
    cells = table[column].to_pylist() if gaps else texts(table, column)
    values = []
    for row, cell in enumerate(cells):
        if gaps and (cell is None or cell.lower() in _NO_NUMBER):
            values.append(math.nan)
            continue
        text = cell.replace("−", "-")
        value = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.nan
        if not math.isfinite(value):
            raise UsageError(
                f"{place(table, row)}: {column} is {cell!r}, which is not a plain number. "
                "Write it like 1234.5."
            )
        values.append(value)
    with_comma = [row for row, cell in enumerate(cells) if cell and "," in cell]
    if with_comma and (
        any(cell and "." in cell for cell in cells)
        or all(_THOUSANDS.fullmatch(cells[row].replace("−", "-")) for row in with_comma)
    ):
        raise UsageError(
            f"{place(table, with_comma[0])}: the comma in {column} {cells[with_comma[0]]!r} could "
            "mark decimals or thousands. Write the column like 1234.5."
        )
    return values


def booleans(table: pa.Table, column: str) -> list[bool]:
    """A column of true or false, yes or no, 1 or 0."""
    cells = texts(table, column)
    for row, cell in enumerate(cells):
        if cell.lower() not in _TRUE and cell.lower() not in _FALSE:
            raise UsageError(f"{place(table, row)}: {column} is {cell!r}. Write true or false.")
    return [cell.lower() in _TRUE for cell in cells]


def _plain(name: str) -> str:
    return name.strip().lower()


def _parquet_rows(location: Location, content: bytes) -> Iterator[_Row]:
    try:
        table = pq.read_table(pa.BufferReader(content))
    except (pa.ArrowException, OSError) as error:
        raise UsageError(f"{location} is a damaged Parquet file: {error}") from error
    yield 0, table.column_names
    records = zip(*(column.to_pylist() for column in table.columns), strict=True)
    for line, record in enumerate(records, start=1):
        yield line, ["" if value is None else str(value).strip() for value in record]


def _csv_rows(location: Location, content: bytes, wanted: dict[str, str]) -> Iterator[_Row]:
    """The header, then each row at the header's width."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{location} is not UTF-8 text. Save it as CSV UTF-8.") from error
    separator, above = _find_header(text, wanted)
    # Unless strict, a quote that is never closed would swallow all later rows.
    reader = _reader(text, separator, strict=True)
    width, line = 0, above + 1
    try:
        for raw in islice(reader, above, None):
            cells = [cell.strip() for cell in raw]
            width = width or len(cells)
            if any(cells[width:]):
                raise UsageError(
                    f"{location}, line {line} has {len(cells)} cells but the header has {width}. "
                    f"Put values that contain {separator!r} in double quotes."
                )
            yield line, cells[:width] + [""] * (width - len(cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(
            f"{location}, line {line} is not valid CSV: {error}. Check its quotes."
        ) from error


def _find_header(text: str, wanted: dict[str, str]) -> tuple[str, int]:
    """The separator, and the rows above the first that has most wanted names, then most cells."""
    start = text[: csv.field_size_limit()]
    fits = {}
    for separator in _SEPARATORS:
        for above, cells in enumerate(islice(_reader(start, separator), _HEADER_WITHIN)):
            names = {_plain(cell) for cell in cells if not _NUMBER.fullmatch(cell.strip())} - {""}
            fits[separator, above] = len(names & wanted.keys()), len(names)
    return max(fits, key=fits.__getitem__, default=(",", 0))


def _reader(text: str, separator: str, strict: bool = False) -> Any:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
