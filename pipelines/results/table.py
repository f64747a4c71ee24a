"""Reading the published table, a file at a time."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..errors import RunError
from ..storage import Location
from .layout import TABLE
from .schema import SCHEMA

ROWS_IN_FILE = 20_000
"""About 50 MB. A changed row costs a rewrite of its file, in memory, so files are kept small."""


@dataclass(frozen=True)
class Table:
    out: Location

    def numbers(self) -> list[int]:
        names = (re.fullmatch(r"part-(\d+)\.parquet", name) for name in (self.out / TABLE).files())
        return sorted(int(name[1]) for name in names if name)

    def name(self, number: int) -> str:
        return f"{TABLE}/part-{number:06}.parquet"

    @contextmanager
    def opened(self, number: int) -> Iterator[pq.ParquetFile]:
        file = self.out / self.name(number)
        with file.open(file.info()["size"], read_ahead=1 << 16) as stream:
            try:
                yield pq.ParquetFile(stream, pre_buffer=False)
            except pa.ArrowInvalid as error:
                raise RunError(
                    f"{file} is damaged ({error}). Delete it and run again to make its rows anew."
                ) from error

    def read(self, number: int, columns: Sequence[str] = SCHEMA.names) -> pa.Table:
        with self.opened(number) as file:
            return file.read(list(columns), use_threads=False).cast(projection(columns))

    def may_hold(self, number: int, **values: pa.Array | pa.ChunkedArray) -> bool:
        """False if the file's footer shows that none of these columns has any of its values."""
        with self.opened(number) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            for group, name in product(groups, values):
                span = group.column(SCHEMA.get_field_index(name)).statistics
                if not (span and span.has_min_max):
                    return True
                low, high = pa.scalar(span.min), pa.scalar(span.max)
                inside = pc.and_(
                    pc.less_equal(low, values[name]), pc.less_equal(values[name], high)
                )
                if pc.any(inside).as_py():
                    return True
        return False

    def scan(self, columns: Sequence[str], *, parts: bool = False) -> pa.RecordBatchReader:
        """All rows, as a stream that DuckDB can query once. `parts` adds each one's file number."""
        part = pa.field("part", pa.int64())

        def batches() -> Iterator[pa.RecordBatch]:
            for number in self.numbers():
                rows = self.read(number, columns)
                rows = rows.append_column(part, pa.repeat(number, len(rows))) if parts else rows
                yield from rows.to_batches()

        schema = projection(columns).append(part) if parts else projection(columns)
        return pa.RecordBatchReader.from_batches(schema, batches())


def projection(columns: Sequence[str]) -> pa.Schema:
    return pa.schema([SCHEMA.field(name) for name in columns], SCHEMA.metadata)
