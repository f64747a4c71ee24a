"""The listing beside the table: which files are new, changed, unfinished or gone."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa

from ..database import Database
from ..results.containers import read_records
from ..results.layout import ADDED_EXTENSIONS, MARK, TABLE
from ..results.table import Table
from ..settings import Settings
from ..sources.frames import Entry, Piece
from ..sources.listing import MISSING
from ..sources.names import KINDS, Filter, kind_of, why_skipped
from ..sources.source import Source
from ..storage import Location

BATCH = 50_000
ENTRY = pa.schema([("file", pa.string()), ("size", pa.int64()), ("fingerprint", pa.string())])
PLANNING = ["key", "file", "fingerprint", "present", "status", "verdict", "enhanced", "retry"]


@dataclass(frozen=True)
class Backlog:
    """How much is left to do."""

    images: int
    containers: int
    weight: int


class Inventory:
    """All of it lives in the database, so memory does not grow with the archive."""

    def __init__(self, db: Database, source: Source, out: Location, settings: Settings) -> None:
        self.db, self.out, self.settings = db, out, settings
        self.filter = Filter(tuple(settings.include), tuple(settings.exclude))
        self.unlisted: list[str] = []
        self.skipped: Counter[str] = Counter()
        db.from_arrow(ENTRY.empty_table()).create("listing")
        entries = source.entries(self.unlisted)
        while batch := list(islice(entries, BATCH)):
            columns = [list(column) for column in zip(*batch, strict=True)]
            db.from_arrow(pa.table(columns, schema=ENTRY)).insert_into("listing")

    def holds_frames(self) -> bool:
        """Whether there is any file to read, wanted or not."""
        return any(not why_skipped(file) for (file,) in self.rows("SELECT file FROM listing"))

    def spread(self, count: int) -> list[Entry]:
        query = f"FROM listing WHERE size > 0 ORDER BY hash(file) LIMIT {count}"
        return [Entry(*row) for row in self.rows(query)]

    def digest(self) -> str:
        """Changes with anything that could give a finished run more to do."""
        listing = self.db.sql(
            "SELECT count(*), sum(hash(file, fingerprint)) FROM listing"
        ).fetchall()
        state = (listing, str(self.filter), self.settings.images, (self.out / TABLE).files())
        return hashlib.sha256(repr(state).encode()).hexdigest()[:16]

    def moves(self) -> pa.Table:
        """The old and new fingerprints of files that still have their size."""
        self.db.register("frames", Table(self.out).scan(["file", "fingerprint"]))
        return self.db.sql("""
            SELECT DISTINCT file, f.fingerprint, l.fingerprint AS moved
            FROM frames f JOIN listing l USING (file)
            WHERE f.fingerprint != l.fingerprint AND split_part(f.fingerprint, ':', 1) = size::TEXT
        """).to_arrow_table()

    def compare(self) -> Backlog:
        """Work out what `pieces` and `presence_changes` will give."""
        wants_image = {"all": "true", "kept": "verdict != 'reject'", "none": "false"}
        self.db.register("frames", Table(self.out).scan(PLANNING))
        self.db.register("records", read_records(self.out))
        self.db.execute(f"""
            CREATE TABLE known AS
            SELECT file, nullif(key, file) AS member, fingerprint, present, status = 'ok' AS ok,
                coalesce(NOT regexp_matches(enhanced, '{MARK}'), false) AS plainly_named,
                CASE WHEN ok THEN enhanced IS NULL AND {wants_image[self.settings.images]}
                    ELSE retry OR {self.settings.retry_errors} END AS wanting
            FROM frames;

            -- A listed path that has since gone has left the source. It is not a new error.
            DELETE FROM listing WHERE fingerprint = '{MISSING}'
                AND file IN (SELECT file FROM known WHERE fingerprint != '{MISSING}');

            -- Hashes stand for names, so that the joins of millions of files stay small.
            CREATE MACRO id(file) AS md5_number(file);
            CREATE TABLE versions AS
            SELECT id(file || '/' || fingerprint) AS id, count(*) AS frames,
                bool_or(wanting) AS wanting
            FROM known GROUP BY 1;
        """)
        self.collect_backlog()
        self.find_clashes()
        self.db.execute(r"""
            CREATE TABLE done AS
            SELECT file, list(member) AS keys FROM (
                SELECT file, regexp_replace(member, '/page\d+$', '') AS member
                FROM known SEMI JOIN (FROM backlog WHERE container) USING (file, fingerprint)
                WHERE member IS NOT NULL GROUP BY ALL HAVING NOT bool_or(wanting)
            ) GROUP BY file
        """)
        totals = "count_if(NOT container), count_if(container), sum(greatest(size, 1))"
        (row,) = self.rows(f"SELECT {totals} FROM backlog")
        return Backlog(*(int(total or 0) for total in row))

    def collect_backlog(self) -> None:
        containers = "|".join(suffix[1:] for suffix, kind in KINDS.items() if kind != "image")
        self.db.execute(
            rf"""
            CREATE TABLE unfinished AS
            SELECT l.*, regexp_matches(l.file, '(?i)\.({containers})$') AS container
            FROM listing l
            LEFT JOIN versions v ON v.id = id(l.file || '/' || l.fingerprint)
            LEFT JOIN records r ON r.file = l.file AND r.fingerprint = l.fingerprint
                AND r.filter IN ('', ?)
            WHERE v.wanting OR CASE WHEN container
                THEN r.frames IS DISTINCT FROM coalesce(v.frames, 0) ELSE v.id IS NULL END
            """,
            [str(self.filter)],
        )
        self.db.execute("CREATE TABLE backlog AS FROM unfinished LIMIT 0")
        for batch in self.db.cursor().sql("FROM unfinished").to_arrow_reader(BATCH):
            wanted = batch.filter([self.wants(file) for file in batch["file"].to_pylist()])
            self.db.from_arrow(pa.table(wanted)).insert_into("backlog")

    def wants(self, file: str) -> bool:
        if reason := why_skipped(file):
            self.skipped[reason] += 1
            return False
        if kind_of(file) == "image":
            return self.filter.wants(file)
        return self.filter.may_want_part_of(file)

    def find_clashes(self) -> None:
        """Files whose enhanced images could take another's name. One that has it keeps it."""
        folders = "|".join(suffix[1:] for suffix in KINDS)
        self.db.execute(rf"""
            CREATE MACRO folded(file) AS
                regexp_replace(lower(nfc_normalize(file)), '{ADDED_EXTENSIONS}', '\1');
            -- The frames of `a.tar` could also meet those of a folder called `a.tar/`.
            CREATE MACRO holder(name) AS regexp_extract(name, '^(.*?\.({folders}))/', 1);
            CREATE TABLE claims AS
                SELECT file, folded(file) AS name FROM backlog
                UNION SELECT file, holder(folded(file)) AS name FROM backlog WHERE name != '';
            CREATE TABLE clashes AS
                SELECT claims.file FROM claims
                JOIN (SELECT file FROM listing UNION ALL SELECT file FROM known) other
                    ON claims.name = folded(other.file) AND claims.file != other.file
                GROUP BY 1;
            DELETE FROM clashes WHERE file IN (
                SELECT file FROM known SEMI JOIN clashes USING (file) WHERE plainly_named);
        """)

    def pieces(self) -> Iterator[Piece]:
        """Each file of the backlog, whole, in order."""
        for file, size, fingerprint, clash, done in self.rows("""
            SELECT file, size, fingerprint, file IN (FROM clashes), keys
            FROM backlog LEFT JOIN done USING (file) ORDER BY file
        """):
            entry = Entry(file, size, fingerprint)
            yield Piece(entry, max(size, 1), clash, done=frozenset(done or ()))

    def presence_changes(self) -> pa.Table:
        """The files that have left the source or come back, and whether each is now `present`."""
        return self.db.sql(f"""
            SELECT DISTINCT file, NOT present AS present FROM known
            WHERE present != (id(file) IN (SELECT id(file) FROM listing))
                AND (NOT present OR {not self.unlisted})
        """).to_arrow_table()

    def rows(self, query: str) -> Iterator[tuple]:
        with self.db.cursor() as cursor:
            cursor.execute(query)
            while batch := cursor.fetchmany(1000):
                yield from batch
