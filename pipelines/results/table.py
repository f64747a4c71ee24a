"""Reading the published table, a file at a time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq

from ..storage import Location
from .layout import TABLE
from .schema import SCHEMA

ROWS_IN_FILE = 50_000
"""A changed row costs a rewrite of its file, so files are kept small."""


@dataclass(frozen=True)
class Table:
    out: Location

    def numbers(self) -> list[int]:
        names = (re.fullmatch(r"part-(\d+)\.parquet", name) for name in (self.out / TABLE).files())
        return sorted(int(name[1]) for name in names if name)

    def name(self, number: int) -> str:
        return f"{TABLE}/part-{number:06}.parquet"

    def read(self, number: int, columns: Sequence[str] = SCHEMA.names) -> pa.Table:
        file = self.out / self.name(number)
        with file.open(file.info()["size"], read_ahead=1 << 16) as stream:
            rows = pq.ParquetFile(stream, pre_buffer=False).read(list(columns), use_threads=False)
        return rows.cast(projection(columns))

    def scan(self, columns: Sequence[str]) -> pa.RecordBatchReader:
        """All rows, as a stream that DuckDB can query once."""

        def batches() -> Iterator[pa.RecordBatch]:
            for number in self.numbers():
                yield from self.read(number, columns).to_batches()

        return pa.RecordBatchReader.from_batches(projection(columns), batches())


def projection(columns: Sequence[str]) -> pa.Schema:
    return pa.schema([SCHEMA.field(name) for name in columns], SCHEMA.metadata)
