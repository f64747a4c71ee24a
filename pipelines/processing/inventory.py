"""The listing beside the table: which files are new, changed, unfinished or gone."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice

import pyarrow as pa

from ..database import Database
from ..results.containers import read_records
from ..results.layout import FOLDED_MACRO, MANIFEST, MARK, REPORT, TABLE
from ..results.table import Table
from ..settings import Settings
from ..sources.frames import Entry, Piece
from ..sources.listing import MISSING
from ..sources.names import KINDS, Filter, kind_of
from ..sources.source import Source
from ..storage import Location
from .upkeep import Changes

BATCH = 50_000
ENTRY = pa.schema([("file", pa.string()), ("size", pa.int64()), ("fingerprint", pa.string())])
PLANNING = ["key", "file", "fingerprint", "present", "status", "verdict", "enhanced", "retry"]
ANY_KIND = "|".join(suffix[1:] for suffix in KINDS)
CONTAINER_KIND = "|".join(suffix[1:] for suffix, kind in KINDS.items() if kind != "image")


@dataclass(frozen=True)
class Backlog:
    """How much is left to do."""

    images: int
    containers: int
    weight: int


class Inventory:
    """All of it lives in the database, so memory does not grow with the archive."""

    def __init__(self, db: Database, source: Source, out: Location, settings: Settings) -> None:
        self.db, self.source, self.out, self.settings = db, source, out, settings
        self.filter = Filter(tuple(settings.include), tuple(settings.exclude))
        self.unlisted: list[str] = []
        self.skipped: Counter[str] = Counter()
        self.probes: list[Entry] = []
        """After `compare`, a few files from all over the source."""
        db.from_arrow(ENTRY.empty_table()).create("listing")
        entries = source.entries(self.unlisted)
        while batch := columns_of(islice(entries, BATCH)):
            db.from_arrow(batch).insert_into("listing")
        if (inside := f"{out}/".removeprefix(f"{source.location}/")) != f"{out}/":
            # Every run rewrites these, so the source would never seem unchanged.
            own = [inside + MANIFEST, inside + REPORT]
            db.execute("DELETE FROM listing WHERE file IN (?, ?)", own)
        self.listed = db.sql(
            "SELECT count(*), sum(hash(file, fingerprint)) FROM listing"
        ).fetchall()

    def holds_frames(self) -> bool:
        """Whether there is any file to read, wanted or not."""
        files = self.rows(f"SELECT file FROM listing WHERE fingerprint != '{MISSING}'")
        return any(not self.source.why_skipped(file) for (file,) in files)

    def digest(self) -> str:
        """Changes with anything that could give a finished run more to do."""
        state = (self.listed, str(self.filter), self.settings.images, (self.out / TABLE).files())
        return hashlib.sha256(repr(state).encode()).hexdigest()[:16]

    def moves(self) -> Changes:
        """The old and new fingerprints of files that still have their size."""
        self.db.register("frames", Table(self.out).scan(["file", "fingerprint"], parts=True))
        self.db.execute("""
            CREATE TABLE moves AS SELECT part, file, f.fingerprint, l.fingerprint AS moved
            FROM frames f JOIN listing l USING (file)
            WHERE f.fingerprint != l.fingerprint AND split_part(f.fingerprint, ':', 1) = size::TEXT
        """)
        return self.by_part("moves")

    def presence_changes(self) -> Changes:
        """The files that have left the source or come back, and whether each is now `present`."""
        return self.by_part("presence")

    def by_part(self, name: str) -> Changes:
        for (part,) in self.db.sql(f"SELECT DISTINCT part FROM {name} ORDER BY 1").fetchall():
            yield part, self.db.sql(f"FROM {name} WHERE part = {part}").to_arrow_table()
        self.db.execute(f"DROP TABLE {name}")

    def compare(self) -> Backlog:
        """Work out what `pieces` and `presence_changes` will give."""
        wants_image = {"all": "true", "kept": "verdict != 'reject'", "none": "false"}
        self.db.register("frames", Table(self.out).scan(PLANNING, parts=True))
        self.db.register("records", read_records(self.out))
        self.db.execute(f"""
            CREATE TABLE known AS
            SELECT file, nullif(key, file) AS member, fingerprint, present, part,
                coalesce(NOT regexp_matches(enhanced, '{MARK}'), false) AS plainly_named,
                CASE WHEN status = 'ok'
                    THEN enhanced IS NULL AND {wants_image[self.settings.images]}
                    ELSE retry OR {self.settings.retry_errors} END AS wanting
            FROM frames;

            -- A listed path that has since gone has left the source. It is not a new error.
            DELETE FROM listing WHERE fingerprint = '{MISSING}'
                AND file IN (SELECT file FROM known WHERE fingerprint != '{MISSING}');

            -- Hashes stand for names, so that the joins of millions of files stay small.
            CREATE MACRO id(file) AS md5_number(file);
            CREATE TABLE presence AS SELECT part, file, NOT present AS present FROM known
            WHERE present != (id(file) IN (SELECT id(file) FROM listing))
                AND (NOT present OR {not self.unlisted});
        """)
        self.collect_backlog()
        self.find_clashes()
        self.probes = [
            Entry(*row)
            for row in self.rows(rf"""
                FROM listing WHERE size > 0 AND regexp_matches(file, '(?i)\.({ANY_KIND})$')
                ORDER BY hash(file) LIMIT 10
            """)
        ]
        self.db.execute(r"""
            CREATE TABLE done AS
            SELECT file, regexp_replace(member, '/page\d+$', '') AS key
            FROM known SEMI JOIN (FROM backlog WHERE container) USING (file, fingerprint)
            WHERE member IS NOT NULL GROUP BY ALL HAVING NOT bool_or(wanting);

            -- The rest is held for as long as the run lasts.
            DROP TABLE known; DROP TABLE listing; DROP TABLE unfinished; DROP TABLE claims;
        """)
        totals = "count_if(NOT container), count_if(container), sum(greatest(size, 1))"
        (row,) = self.rows(f"SELECT {totals} FROM backlog")
        return Backlog(*(int(total or 0) for total in row))

    def collect_backlog(self) -> None:
        """An archive or video is done if all its rows are of this version, as many as recorded."""
        self.db.execute(
            rf"""
            CREATE TABLE unfinished AS
            WITH files AS (
                SELECT id(file) AS id, count(*) AS frames, bool_or(wanting) AS wanting,
                    min(hash(fingerprint)) AS lowest, max(hash(fingerprint)) AS highest
                FROM known GROUP BY 1
            )
            SELECT l.*, regexp_matches(l.file, '(?i)\.({CONTAINER_KIND})$') AS container
            FROM listing l
            LEFT JOIN files f ON f.id = id(l.file)
            LEFT JOIN (FROM records WHERE filter IN ('', ?)) r
                ON r.file = l.file AND r.fingerprint = l.fingerprint
            WHERE f.wanting OR f.lowest != f.highest OR f.lowest != hash(l.fingerprint)
                OR if(container, r.frames IS DISTINCT FROM coalesce(f.frames, 0), f.id IS NULL)
            """,
            [str(self.filter)],
        )
        self.db.execute("CREATE TABLE backlog AS FROM unfinished LIMIT 0")
        for batch in self.db.cursor().sql("FROM unfinished").to_arrow_reader(BATCH):
            wanted = batch.filter([self.wants(file) for file in batch["file"].to_pylist()])
            self.db.from_arrow(pa.table(wanted)).insert_into("backlog")

    def wants(self, file: str) -> bool:
        if reason := self.source.why_skipped(file):
            self.skipped[reason] += 1
            return False
        if kind_of(file) == "image":
            return self.filter.wants(file)
        return self.filter.may_want_part_of(file)

    def find_clashes(self) -> None:
        """Files whose enhanced images could take another's name. One that has it keeps it."""
        self.db.execute(rf"""
            {FOLDED_MACRO};
            -- The frames of `a.tar` could also meet those of a folder called `a.tar/`.
            CREATE MACRO holder(name) AS regexp_extract(name, '^(.*?\.({ANY_KIND}))/', 1);
            CREATE TABLE claims AS
                SELECT file, folded(file) AS name FROM backlog
                UNION SELECT file, holder(folded(file)) AS name FROM backlog WHERE name != '';
            CREATE TABLE clashes AS
                SELECT claims.file FROM claims
                JOIN (
                    SELECT file FROM listing
                    UNION ALL SELECT DISTINCT file FROM known WHERE NOT present
                    UNION ALL SELECT DISTINCT file FROM presence
                ) other
                    ON claims.name = folded(other.file) AND claims.file != other.file
                GROUP BY 1;
            DELETE FROM clashes WHERE file IN (
                SELECT file FROM known SEMI JOIN clashes USING (file) WHERE plainly_named);
        """)

    def pieces(self) -> Iterator[Piece]:
        """Each file of the backlog, whole, in order: the images, and then the others."""
        rows = self.rows("""
            SELECT file, size, fingerprint, file IN (FROM clashes), key
            FROM backlog LEFT JOIN done USING (file) ORDER BY container, file
        """)
        for (file, size, fingerprint, clash), alike in groupby(rows, lambda row: row[:-1]):
            done = frozenset(row[-1] for row in alike if row[-1] is not None)
            yield Piece(Entry(file, size, fingerprint), max(size, 1), clash, done=done)

    def rows(self, query: str) -> Iterator[tuple]:
        with self.db.cursor() as cursor:
            cursor.execute(query)
            while batch := cursor.fetchmany(1000):
                yield from batch


def columns_of(entries: Iterator[Entry]) -> pa.Table:
    # Not by `zip`: holding on to so many tuples keeps Python's garbage collector busy.
    files, sizes, fingerprints = [], [], []
    for file, size, fingerprint in entries:
        files.append(file)
        sizes.append(size)
        fingerprints.append(fingerprint)
    return pa.table([files, sizes, fingerprints], schema=ENTRY)
