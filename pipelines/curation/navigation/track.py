"""The table's rows, with what the logs say of each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import UsageError
from ...results.manifest import Manifest
from ...results.schema import SCHEMA
from ...results.table import Table
from ...storage import Location
from ...streams import prefetched
from .claims import believed
from .log import RANGES, Log, log_files, read_log
from .matching import Frames, Matcher
from .names import Names
from .options import Navigation
from .times import NO_TIME, camera_in_utc, microseconds

ADDED = pa.schema(
    [
        ("utc", pa.timestamp("us")),
        *[(name, pa.float64()) for name in RANGES if name not in SCHEMA.names],
        ("navigation", pa.string()),
    ]
)
"""`navigation` is how the frame found its row: `name`, `time`, or null if it did not."""


@dataclass(frozen=True)
class Track:
    table: Table
    options: Navigation
    matchers: list[Matcher]
    schema: pa.Schema
    """All that can be scanned. Logged positions take the place of the files' own."""

    @staticmethod
    def load(options: Navigation, out: Location, wanted: Collection[str] = ()) -> Track:
        """`wanted` are further columns to take from the logs that have them, in lower case."""
        table, source = Table(out), Manifest.of(out).source
        further = set(wanted) - {*SCHEMA.names, *ADDED.names}
        logs = [read_log(file, options, further) for file in log_files(options)]
        for ours, theirs in options.columns.items():
            if theirs and not any(log.columns.get(ours) == theirs.strip().lower() for log in logs):
                raise UsageError(f"--column {ours}={theirs}: no log has values under that name.")
        matchers = []
        if logs:
            names = Names(table, (name for log in logs for name in log.names))
            folders = [folder_of(log, source, names) for log in logs]
            matchers = list(map(Matcher.of, logs, folders, believed(logs, folders, names, options)))
        types: dict[str, pa.DataType] = {}
        for name, column in (item for log in logs for item in log.values.items()):
            types[name] = (
                column.type if types.get(name, column.type) == column.type else pa.string()
            )
        schema = pa.schema([*SCHEMA, *ADDED, *(t for t in types.items() if t[0] in further)])
        return Track(table, options, matchers, schema)

    @property
    def notes(self) -> list[str]:
        """What is true of many logs is said once."""
        files = defaultdict(list)
        for log in (matcher.log for matcher in self.matchers):
            for note in log.notes:
                files[note].append(log.file)
        return [
            f"{first}{f' and {len(others):,} more' if others else ''}: {note}"
            for note, (first, *others) in files.items()
        ]

    @property
    def logged(self) -> set[str]:
        return {name for matcher in self.matchers for name in matcher.log.values}

    def scan(self, columns: Sequence[str]) -> pa.RecordBatchReader:
        """As `Table.scan`, for any of `schema`."""
        schema = pa.schema([self.schema.field(name) for name in columns])
        joined = [name for name in columns if name in self.logged or name == "navigation"]
        joined = joined if self.matchers else []
        timed = bool(joined) or "utc" in columns
        needed = {*columns, *(["taken_at", "utc_offset"] if timed else [])}
        needed |= {"key", "camera_serial"} if joined else set()

        def read(number: int) -> pa.Table:
            rows = self.table.read(number, [name for name in SCHEMA.names if name in needed])
            found = dict(zip(rows.column_names, rows.columns, strict=True))
            if timed:
                utc = camera_in_utc(rows, self.options)
                found["utc"] = pa.array(utc, pa.timestamp("us"), mask=utc == NO_TIME)
                found |= self.join(rows, utc, joined) if joined else {}
            blank = {c.name: pa.nulls(len(rows), c.type) for c in schema if c.name not in found}
            return pa.table(found | blank).select(columns).cast(schema)

        def batches() -> Iterator[pa.RecordBatch]:
            ahead = 2 if self.table.out.is_local else 6
            with ThreadPoolExecutor(ahead) as pool:
                for rows in prefetched(read, self.table.numbers(), pool, ahead):
                    yield from rows.to_batches()

        return pa.RecordBatchReader.from_batches(schema, batches())

    def join(self, rows: pa.Table, utc: np.ndarray, columns: list[str]) -> dict[str, pa.Array]:
        """Each column from the best row, of any log, that has a value for it."""
        frames = Frames(rows["key"], rows["camera_serial"], microseconds(rows["taken_at"]), utc)
        tolerance = round(self.options.tolerance * 1e6)
        near = [matcher for matcher in self.matchers if matcher.may_cover(frames, tolerance)]
        found = {}
        for name in columns:
            kind = self.schema.field(name).type
            own = rows[name].combine_chunks() if name in rows.column_names else None
            values = pa.nulls(len(rows), kind) if own is None else own
            best = np.full(len(rows), np.inf)
            for matcher in near:
                if name == "navigation" or name in matcher.log.values:
                    row, distance = matcher.match(frames, name, tolerance)
                    if name == "navigation":
                        offered = pa.array(["time", "name"]).take((distance < 0).astype(np.int8))
                    else:
                        offered = matcher.log.values[name].take(row).cast(kind)
                    values = pc.if_else(distance < best, offered, values)
                    best = np.minimum(best, distance)
            found[name] = values
        return found

    def unmatched_hint(self) -> str:
        """What to try, from the times of the frames that found no row."""
        times = []
        for rows in self.scan(["utc", "navigation", "status"]):
            lost = rows.filter(pc.field("navigation").is_null() & (pc.field("status") == "ok"))
            times += filter(None, pc.min_max(lost["utc"]).as_py().values())
        logged = np.concatenate([matcher.log.times for matcher in self.matchers])
        logged = logged[logged != NO_TIME].astype("datetime64[us]")
        if not times or not logged.size:
            return "No log names them, and they cannot be matched by time."
        first, last = logged.min().item(), logged.max().item()
        scoped = any(matcher.folder for matcher in self.matchers)
        return (
            f"They run from {min(times):%F %T} to {max(times):%F %T} UTC, and the logs from "
            f"{first:%F %T} to {last:%F %T}. Check --time-zone, --clock-offset and --tolerance."
            + " A log that lies in a folder of frames serves that folder only."
            * scoped
        )


def folder_of(log: Log, source: str, names: Names) -> str:
    """A log that lies among frames is theirs, whatever else was in the water at the time."""
    folder = f"{log.file.parent}/"
    inside = folder.removeprefix(f"{source}/")
    return inside if inside != folder and inside.lower() in names.folders else ""
