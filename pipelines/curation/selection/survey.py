"""Every frame in the survey's order: by dive, then time, then key.

DuckDB holds the text, out of core. NumPy holds a few numbers for each frame.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ...database import Database
from ..navigation.track import Track
from .conditions import words
from .rules import Fate

BATCH = 50_000
PLACE = "#place"
DIVE = '"#dive"'
"""A frame's index in the survey and its dive's, under names that no log's column has."""

CONTENT = r"hash(sha256, if(contains(key, '/page'), regexp_extract(key, '/page\d+$'), ''))"
"""The pages of a TIFF share their file's digest."""

CLOCK = r"coalesce(taken_at, epoch_ms(try_cast(regexp_extract(key, '/(\d{9})ms$', 1) AS BIGINT)))"
"""A video that does not say when it began still times its own frames."""


@dataclass(frozen=True, eq=False)
class Survey:
    db: Database
    track: Track
    dives: dict[str, slice]
    fates: np.ndarray

    @staticmethod
    def read(db: Database, track: Track, needs: dict[Fate, str], carried: dict[str, str]) -> Survey:
        """Judge each frame by `needs`. `carried` are further columns: a name, and its SQL."""
        cases = " ".join(f"WHEN ({need}) IS NOT TRUE THEN {fate:d}" for fate, need in needs.items())
        columns = {"fate": f"(CASE {cases} ELSE 0 END)::UTINYINT", "key": "key"} | carried
        listed = ", ".join(f"{sql} AS {name}" for name, sql in columns.items())
        mentioned = words(listed) | {sql[1:-1].replace('""', '"') for sql in carried.values()}
        mentioned |= {"present", "dive", "taken_at"}

        # Sorting by a dive's number is far quicker than by its name.
        names = {
            name for rows in track.scan(["dive"]) for name in rows["dive"].unique().to_pylist()
        }
        names = sorted(names)
        numbers = pa.array(range(len(names)), pa.int32())
        db.register("dives", pa.table({"dive": pa.array(names, pa.string()), "#dive": numbers}))
        db.register("scanned", track.scan([n for n in track.schema.names if n in mentioned]))
        db.execute(
            f"CREATE TEMPORARY TABLE survey AS SELECT {DIVE}, {listed} "
            "FROM scanned JOIN dives USING (dive) WHERE present "
            f"ORDER BY {DIVE}, scanned.taken_at, key"
        )
        spans = db.sql(f"SELECT {DIVE}, min(rowid), max(rowid) FROM survey GROUP BY 1 ORDER BY 1")
        dives = {names[number]: slice(first, last + 1) for number, first, last in spans.fetchall()}
        fates = np.asarray(db.sql("SELECT fate FROM survey").fetchnumpy()["fate"])
        return Survey(db, track, dives, fates)

    def numbers(self, sql: str) -> np.ndarray:
        """One for each frame. The expression must never be null."""
        return np.asarray(self.db.sql(f"SELECT {sql} AS found FROM survey").fetchnumpy()["found"])

    def left(self, dive: slice) -> np.ndarray:
        """The places in a dive of the frames that no rule has removed."""
        return np.flatnonzero(self.fates[dive] == Fate.SELECTED)

    def keep_only(self, dive: slice, places: np.ndarray, fate: Fate) -> None:
        fates = self.fates[dive]
        fates[fates == Fate.SELECTED] = fate
        fates[places] = Fate.SELECTED

    def marked(self) -> str:
        """SQL for the table, with whether each frame is `selected` as things stand."""
        self.db.register("marks", pa.table({"selected": self.fates == Fate.SELECTED}))
        return f"(SELECT rowid AS {quoted(PLACE)}, * FROM survey) POSITIONAL JOIN marks"

    def selected(self, columns: Sequence[str], batch: int = BATCH) -> Iterator[pa.RecordBatch]:
        """The frames that are left, in order, with any of the track's columns, or `PLACE`."""
        query = f"SELECT key, {quoted(PLACE)} FROM {self.marked()} WHERE selected"
        listed = ", ".join(map(quoted, columns))
        if others := [name for name in columns if name not in ("key", PLACE)]:
            self.db.register("scanned", self.track.scan(["key", *others]))
            joined = f"scanned JOIN ({query}) USING (key)"
            query = f"SELECT {listed} FROM {joined} ORDER BY {quoted(PLACE)}"
        else:
            query = f"SELECT {listed} FROM ({query})"
        batches = self.db.sql(query).to_arrow_reader(batch)
        yield next(batches, pa.RecordBatch.from_pylist([], batches.schema))
        yield from batches


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
