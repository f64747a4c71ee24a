"""Records of the archives and videos that have been read to their end.

Rows alone cannot show that none is missing. Losing a record costs only a second look at the file.
"""

import json
from collections import Counter
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from ..database import database
from ..sources.frames import Entry
from ..sources.names import Filter
from ..storage import Location
from .journal import Journal
from .layout import CONTAINERS
from .schema import from_parquet, to_parquet
from .table import Table

RECORD = pa.schema(
    [
        ("file", pa.string()),
        ("fingerprint", pa.string()),
        ("filter", pa.string()),
        ("skipped", pa.string()),
        ("frames", pa.int64()),
    ]
)


def read_records(out: Location) -> pa.Table:
    return from_parquet(out / CONTAINERS, RECORD)


def write_records(journal: Journal, records: pa.Table) -> None:
    journal.write(CONTAINERS, to_parquet(records.cast(RECORD)))


def record(journal: Journal, finished: Mapping[Entry, Counter[str]], filter: Filter) -> None:
    """Note these files, with what was skipped in each. Their rows must be published first."""
    if not finished:
        return
    files = pa.array([entry.file for entry in finished])
    with database() as db:
        db.register("frames", Table(journal.out).scan(["file"]))
        db.register("finished", pa.table({"file": files}))
        query = "SELECT file, count(*) FROM frames SEMI JOIN finished USING (file) GROUP BY file"
        frames = dict(db.execute(query).fetchall())
    new = [
        entry._asdict()
        | {
            "filter": str(filter),
            "skipped": json.dumps(skipped),
            "frames": frames.get(entry.file, 0),
        }
        for entry, skipped in finished.items()
    ]
    others = read_records(journal.out).filter(~pc.field("file").isin(files))
    write_records(journal, pa.concat_tables([others, pa.Table.from_pylist(new, RECORD)]))


def skipped_inside(out: Location) -> Counter[str]:
    total: Counter[str] = Counter()
    for counts in read_records(out)["skipped"].to_pylist():
        total.update(json.loads(counts))
    return total
