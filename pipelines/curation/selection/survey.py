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

CONTENT = r"hash(sha256, if(contains(key, '/page'), regexp_extract(key, '/page\d+$'), ''))"
"""The pages of a TIFF share their file's digest."""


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
        columns = {"fate": f"(CASE {cases} ELSE 0 END)::UTINYINT", "key": "key", "dive": "dive"}
        listed = ", ".join(f"{sql} AS {name}" for name, sql in (columns | carried).items())
        query = f"SELECT {listed} FROM scanned WHERE present ORDER BY dive, scanned.taken_at, key"
        mentioned = words(query) | {sql[1:-1].replace('""', '"') for sql in carried.values()}
        db.register("scanned", track.scan([n for n in track.schema.names if n in mentioned]))
        db.execute(f"CREATE TEMPORARY TABLE survey AS {query}")
        spans = db.sql("SELECT dive, min(rowid), max(rowid) FROM survey GROUP BY dive ORDER BY 2")
        dives = {dive: slice(first, last + 1) for dive, first, last in spans.fetchall()}
        return Survey(db, track, dives, db.sql("SELECT fate FROM survey").fetchnumpy()["fate"])  # pyright: ignore[reportArgumentType]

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
        return "(SELECT rowid AS place, * FROM survey) POSITIONAL JOIN marks"

    def selected(self, columns: Sequence[str], batch: int = BATCH) -> Iterator[pa.RecordBatch]:
        """The frames that are left, in order, with any of the track's columns, or `place`."""
        query = f"SELECT key, place FROM {self.marked()} WHERE selected"
        listed = ", ".join(map(quoted, columns))
        if others := [name for name in columns if name not in ("key", "place")]:
            self.db.register("scanned", self.track.scan(["key", *others]))
            query = f"SELECT {listed} FROM scanned JOIN ({query}) USING (key) ORDER BY place"
        else:
            query = f"SELECT {listed} FROM ({query})"
        batches = self.db.sql(query).to_arrow_reader(batch)
        yield next(batches, pa.RecordBatch.from_pylist([], batches.schema))
        yield from batches


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
