"""Fold the journal into the table.

A key never moves between table files, each file is replaced at once, and a part is deleted only
after its rows are in. So a reader sees no key twice, and folding again after a crash is harmless.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.compute as pc

from ..database import database
from ..sources.frames import Entry
from ..sources.names import kind_of
from ..streams import grouped, prefetched
from .journal import Journal, committed_parts
from .schema import SCHEMA, to_parquet
from .table import ROWS_IN_FILE, Table

FOLD_ROWS = 40_000
"""Journal rows in memory at once, at about 2.5 kB each."""
FILES_AHEAD = 16
"""Each fold looks into every table file, and in a bucket that is nearly all waiting."""
DECIDING = ["key", "file", "fingerprint", "generation", "status", "retry", "enhanced"]

# `candidates` holds the published and the new rows of the files concerned. `part` is the table file
# that a row is in, null for a new one; `position` is its place there, or among the new rows.
CHANGES = """
WITH ranked AS (
    SELECT *, max(generation) OVER same_key AS newest, max(part) OVER same_key AS home,
        arg_max(fingerprint, (generation, fingerprint)) OVER same_key AS current
    FROM candidates WINDOW same_key AS (PARTITION BY key)
), winners AS (
    SELECT * FROM ranked WHERE fingerprint = current
    QUALIFY 1 = row_number() OVER (
        PARTITION BY key
        ORDER BY status = 'ok' DESC, enhanced IS NULL, generation DESC, retry, part NULLS LAST
    )
), versions AS (
    SELECT file, arg_max(fingerprint, (newest, fingerprint)) AS current
    FROM winners GROUP BY file
), survivors AS (
    -- Rows of an older version of a file go once the new version is all in. So does the error row
    -- of an archive that has since been read to its end.
    SELECT w.* FROM winners w JOIN versions v USING (file) LEFT JOIN whole USING (file)
    WHERE CASE
        WHEN whole.file IS NULL THEN true
        WHEN whole.generation IS NOT NULL THEN w.fingerprint = whole.fingerprint
            AND NOT (w.key = w.file AND w.newest < whole.generation)
        ELSE w.fingerprint = v.current
    END
)
SELECT c.part, c.position, s.home, s.newest, s.key IS NOT NULL AS stays,
    -- Where the disk ignores case, a name that differs only so is the survivor's own image.
    CASE WHEN c.part IS NOT NULL AND lower(c.enhanced) NOT IN (
        SELECT lower(enhanced) FROM survivors WHERE enhanced IS NOT NULL
    ) THEN c.enhanced END AS orphan
FROM candidates c
LEFT JOIN survivors s ON c.position = s.position AND c.part IS NOT DISTINCT FROM s.part
WHERE CASE WHEN c.part IS NULL THEN stays ELSE NOT stays OR s.newest > c.generation END
"""


def publish(journal: Journal, finished: Sequence[Entry] = ()) -> None:
    """`finished` are archives and videos whose every frame has been committed in this run."""
    parts = committed_parts(journal.out)
    for group in grouped(parts, FOLD_ROWS, lambda part: len(part[1]), FOLD_ROWS):
        fold(journal, pa.concat_tables(rows for _, rows in group).combine_chunks(), ())
        journal.delete([name for name, _ in group])
    if finished:
        fold(journal, SCHEMA.empty_table(), finished)


def fold(journal: Journal, new: pa.Table, finished: Sequence[Entry]) -> None:
    table = Table(journal.out)
    numbers = table.numbers()
    changes = decide(table, numbers, new, finished, journal.lease.generation)

    def promoted(rows: pa.Table, chosen: pa.Table) -> pa.Table:
        # A row that beats a newer error takes its generation, so that no older row can win later.
        rows = rows.take(chosen["position"])
        return rows.set_column(SCHEMA.names.index("generation"), "generation", chosen["newest"])

    # First, since once their rows have gone nothing would lead to these after a crash.
    journal.delete(changes["orphan"].drop_null().to_pylist())
    arriving = changes.filter(pc.field("part").is_null())
    for number in sorted(set(changes["part"].drop_null().to_pylist())):
        rows, changed = table.read(number), changes.filter(pc.field("part") == number)
        touched = pc.is_in(pa.arange(0, len(rows)), changed["position"])
        kept = [rows.filter(pc.invert(touched)), promoted(rows, changed.filter(pc.field("stays")))]
        kept.append(promoted(new, arriving.filter(pc.field("home") == number)))
        write(journal, number, pa.concat_tables(kept))
    append(journal, numbers, promoted(new, arriving.filter(pc.field("home").is_null())))


def decide(
    table: Table, numbers: Sequence[int], new: pa.Table, finished: Sequence[Entry], generation: int
) -> pa.Table:
    """The new rows that go in, and the published rows that go out or take a new generation."""
    files = pc.unique(new["file"]).to_pylist()
    # An image's rows, even of many pages, are committed together.
    whole = [{"file": file} for file in files if kind_of(file) == "image"]
    whole += [entry._asdict() | {"generation": generation} for entry in finished]
    concerned = pa.array([*files, *(entry.file for entry in finished)], pa.string())

    def rows_concerned(number: int) -> pa.Table | None:
        if not table.may_hold(number, file=concerned, key=new["key"]):
            return None
        names = table.read(number, ["key", "file"])
        hit = pc.or_(pc.is_in(names["file"], concerned), pc.is_in(names["key"], new["key"]))
        return numbered(table.read(number, DECIDING)).filter(hit) if pc.any(hit).as_py() else None

    with database() as db, ThreadPoolExecutor(FILES_AHEAD) as pool:
        columns = ["file", "fingerprint", "generation"]
        db.register("whole", pa.Table.from_pylist(whole, pa.schema(map(SCHEMA.field, columns))))
        db.register("rows", numbered(new.select(DECIDING)))
        db.execute("CREATE TABLE candidates AS SELECT *, NULL::INTEGER AS part FROM rows")
        found = prefetched(rows_concerned, numbers, pool, 0 if table.out.is_local else FILES_AHEAD)
        for number, rows in zip(numbers, found, strict=True):
            if rows is not None:
                db.register("rows", rows)
                db.execute("INSERT INTO candidates SELECT *, ? FROM rows", [number])
        return db.sql(CHANGES).to_arrow_table()


def append(journal: Journal, numbers: Sequence[int], rows: pa.Table) -> None:
    """New keys fill up the last file, so that nightly runs do not leave thousands of small ones."""
    if not len(rows):
        return
    table, number = Table(journal.out), max(numbers, default=0)
    rows = rows.sort_by("key")
    if numbers and len(table.read(number, ["present"])) < ROWS_IN_FILE:
        rows = pa.concat_tables([table.read(number), rows])
    elif numbers:
        number += 1
    for start in range(0, len(rows), ROWS_IN_FILE):
        write(journal, number + start // ROWS_IN_FILE, rows.slice(start, ROWS_IN_FILE))


def write(journal: Journal, number: int, rows: pa.Table) -> None:
    journal.write(Table(journal.out).name(number), to_parquet(rows.sort_by("key")))


def numbered(rows: pa.Table) -> pa.Table:
    return rows.append_column("position", pa.arange(0, len(rows)))
