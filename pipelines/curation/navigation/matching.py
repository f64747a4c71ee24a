"""The row of one log that belongs to each frame."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .log import Log, serial_of
from .times import NO_TIME

BY_NAME = -1
"""The distance of a row that names its frame: nearer than any time."""


@dataclass(frozen=True, eq=False)
class Frames:
    """A batch of the table."""

    keys: pa.ChunkedArray
    serials: pa.ChunkedArray
    clock: np.ndarray
    utc: np.ndarray

    @cached_property
    def cameras(self) -> list[tuple[str, np.ndarray]]:
        """Each serial number, and which frames bear it."""
        coded = self.serials.fill_null("").combine_chunks().dictionary_encode()
        codes = coded.indices.to_numpy()
        return [
            (serial_of(s), codes == code) for code, s in enumerate(coded.dictionary.to_pylist())
        ]

    @cached_property
    def key_range(self) -> tuple[str, str]:
        ends = pc.min_max(self.keys).as_py()
        return ends["min"] or "", ends["max"] or ""


@dataclass(frozen=True, eq=False)
class Matcher:
    log: Log
    folder: str
    """The start of every key that the log can serve."""
    named_keys: pa.Array
    named_rows: np.ndarray
    timelines: dict[tuple[str, str], tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    @staticmethod
    def of(log: Log, folder: str, named: dict[str, int]) -> Matcher:
        rows = np.array([*named.values()], np.int64)
        return Matcher(log, folder, pa.array([*named], pa.string()), rows)

    def may_cover(self, frames: Frames, tolerance: int) -> bool:
        """A quick test, since an archive has thousands of logs and a batch needs few of them."""
        first, last = (key[: len(self.folder)] for key in frames.key_range)
        if not first <= self.folder <= last:
            return False
        logged, times = self.timeline("navigation", "")[0], self.times_of(frames)
        return bool(self.named_rows.size) or bool(
            logged.size
            and ((times >= logged[0] - tolerance) & (times <= logged[-1] + tolerance)).any()
        )

    def match(self, frames: Frames, column: str, tolerance: int) -> tuple[np.ndarray, np.ndarray]:
        """Each frame's row with a value in this column, and its distance: infinite if none."""
        times = self.times_of(frames)
        rows, distance = np.zeros(len(times), np.int64), np.full(len(times), np.inf)
        served = times != NO_TIME
        if self.folder:
            served &= pc.starts_with(frames.keys, self.folder).to_numpy()
        for serial, own in frames.cameras:
            logged, logged_rows = self.timeline(column, serial if serial in self.cameras else "")
            if logged.size and (which := np.flatnonzero(own & served)).size:
                after = np.searchsorted(logged, times[which]).clip(max=len(logged) - 1)
                before = (after - 1).clip(min=0)
                early, late = (np.abs(logged[side] - times[which]) for side in (before, after))
                rows[which] = logged_rows[np.where(early <= late, before, after)]
                distance[which] = np.minimum(early, late)
        distance[distance > tolerance] = np.inf
        distance += 0 if self.folder else tolerance + 1  # a folder's own log comes first
        if self.named_rows.size:
            index = np.asarray(pc.index_in(frames.keys, self.named_keys).fill_null(-1))
            named = (index >= 0) & self.filled(column)[self.named_rows[index]]
            rows[named], distance[named] = self.named_rows[index[named]], BY_NAME
        return rows, distance

    def times_of(self, frames: Frames) -> np.ndarray:
        return frames.clock if self.log.on_camera_clock else frames.utc

    @cached_property
    def cameras(self) -> set[str]:
        """A serial number that is not among these says nothing: the log's may be a sensor's."""
        return set(self.log.serials.tolist())

    def filled(self, column: str) -> np.ndarray:
        if column not in self.log.values:
            return np.ones(len(self.log.times), bool)
        return self.log.values[column].is_valid().to_numpy(zero_copy_only=False)

    def timeline(self, column: str, serial: str) -> tuple[np.ndarray, np.ndarray]:
        """The distinct times of this camera's rows, or of all, in order, and the row of each."""
        if (column, serial) not in self.timelines:
            usable = self.filled(column) & (self.log.times != NO_TIME)
            rows = np.flatnonzero(usable & (np.isin(self.log.serials, [serial, ""]) | (not serial)))
            times, first = np.unique(self.log.times[rows], return_index=True)
            self.timelines[column, serial] = times, rows[first]
        return self.timelines[column, serial]
