"""The journal: rows that workers have committed, in immutable parts, until they are published."""

import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pyarrow as pa

from ..storage import Location
from ..streams import prefetched
from .layout import ENHANCED, IN_HAND, JOURNAL, STAGING
from .lease import Lease
from .schema import SCHEMA, Row, from_parquet, to_parquet


@dataclass(frozen=True)
class Journal:
    """The only way into OUT: every write is atomic, and is made under the lease."""

    lease: Lease

    @property
    def out(self) -> Location:
        return self.lease.out

    def write(self, name: str, content: bytes | memoryview) -> None:
        self.lease.check()
        # Syncing what workers write would hold them up; the rest stands for days of their work.
        durable = not name.startswith((ENHANCED, JOURNAL, IN_HAND))
        (self.out / name).write(content, self.out / STAGING, durable=durable)

    def delete(self, names: Sequence[str]) -> None:
        def delete(name: str) -> None:
            self.lease.check()
            (self.out / name).delete()

        with ThreadPoolExecutor(1 if self.out.is_local else 16) as pool:
            list(pool.map(delete, names))

    def clear(self, folder: str) -> None:
        self.delete([f"{folder}/{name}" for name in (self.out / folder).files()])

    def commit(self, rows: Sequence[Row]) -> None:
        """Call this only once the rows' images are written."""
        generation = self.lease.generation
        table = pa.Table.from_pylist([row | {"generation": generation} for row in rows], SCHEMA)
        self.write(f"{JOURNAL}/{generation:08}-{uuid.uuid4().hex}.parquet", to_parquet(table))


def committed_parts(out: Location, schema: pa.Schema = SCHEMA) -> Iterator[tuple[str, pa.Table]]:
    """Each part's name and rows. One that is published meanwhile comes as empty."""

    def read(name: str) -> tuple[str, pa.Table]:
        return name, from_parquet(out / name, schema)

    names = [f"{JOURNAL}/{name}" for name in (out / JOURNAL).files() if name.endswith(".parquet")]
    with ThreadPoolExecutor(16) as pool:
        yield from prefetched(read, names, pool, ahead=0 if out.is_local else 32)
