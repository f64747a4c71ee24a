"""Times as logs spell them, in microseconds of UTC."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from ...errors import UsageError
from ...tables import place
from .options import Navigation, zone_name

NO_TIME = np.iinfo(np.int64).min
"""As NumPy stores NaT."""

_CLOCK = re.compile(
    r"(?P<day>.+?)(?:T|[ ,_]+)(?P<hour>\d\d?)[:.](?P<minute>\d\d)"
    r"(?:[:.](?P<rest>\d\d(?:[.,]\d+)?))?"
    r" *(?P<half>[AP]M)? *(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})\D?(\d\d?)\D?(\d\d?)")
_COUNTS = [
    (2e4, 8e4, datetime(1899, 12, 30), timedelta(days=1)),  # a spreadsheet's
    (3e8, 5e9, datetime(1970, 1, 1, tzinfo=UTC), timedelta(seconds=1)),
    (3e11, 5e12, datetime(1970, 1, 1, tzinfo=UTC), timedelta(milliseconds=1)),
]
_WAY_OUT = (
    "Write it like 2024-02-01 13:45:00, give --time-format, like '%d/%m/%Y %H:%M:%S', or join by "
    "file name alone with --column time="
)


def read_times(
    table: pa.Table, cells: list[str | None], options: Navigation, zone: str
) -> np.ndarray:
    """`zone` is that of the times which state none. An empty cell gives `NO_TIME`."""
    readings: list[list[datetime | None]] = []
    failed_at = 0
    for day_first in (True, False):
        moments = []
        with suppress(ValueError, OverflowError):
            for cell in cells:
                moments.append(moment(cell, options.time_format, day_first) if cell else None)
            readings.append(moments)
        failed_at = max(failed_at, len(moments))
    if not readings:
        cell = cells[failed_at]
        raise UsageError(f"{place(table, failed_at)}: {cell!r} is not a date and time. {_WAY_OUT}")
    for row, (one, other) in enumerate(zip(readings[0], readings[-1], strict=True)):
        if one != other:
            raise UsageError(
                f"{place(table, row)}: {cells[row]!r} could start with the day or the month. "
                + _WAY_OUT
            )
    stated = [found is not None and found.tzinfo is not None for found in readings[0]]
    times = pa.array(readings[0], pa.timestamp("us"))  # those with a zone become UTC
    return np.where(stated, microseconds(times), in_utc(times, zone))


def moment(text: str, time_format: str | None, day_first: bool) -> datetime:
    if time_format:
        return datetime.strptime(text, time_format)
    with suppress(ValueError):
        count = float(text.replace(",", "."))
        for least, most, start, unit in _COUNTS:
            # Whole days are dates, or seconds of a day that is not given.
            if least < count < most and (unit.days == 0 or not text.isdigit()):
                return start + count * unit
    if len(text) > len("2024-02-01"):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    if not (parts := _CLOCK.fullmatch(text)):
        raise ValueError(text)
    hour, zone = int(parts["hour"]), parts["zone"] or ""
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].upper() == "PM")
    clock = f"{hour:02}:{parts['minute']}:{parts['rest'] or '00'}{'Z' if zone.isalpha() else zone}"
    return datetime.combine(day_of(parts["day"], day_first), time.fromisoformat(clock))


@cache
def day_of(text: str, day_first: bool) -> date:
    if parts := _YEAR_FIRST.fullmatch(text):
        return date(*map(int, parts.groups()))
    if parts := re.fullmatch(r"(\d\d?)\D(\d\d?)\D(\d{4})", text):
        first, second, year = map(int, parts.groups())
        return date(year, second, first) if day_first else date(year, first, second)
    # dateutil fills in from a default what the text leaves out, so two defaults show that up.
    one, other = (parser.parse(text, default=datetime(2000 + n, n, n)) for n in (1, 2))
    if one != other or not re.search("[a-zA-Z]{3}", text):
        raise ValueError(text)
    return one.date()


def camera_in_utc(rows: pa.Table, options: Navigation) -> np.ndarray:
    """When each frame was taken, by its `taken_at` and `utc_offset` and the user's corrections."""
    clock = rows["taken_at"]
    times = in_utc(clock, options.time_zone or "UTC")
    if not options.time_zone:
        for offset in pc.unique(rows["utc_offset"]).drop_null().to_pylist():
            stating = pc.equal(rows["utc_offset"], offset).fill_null(False).to_numpy()
            times = np.where(stating, in_utc(clock, offset), times)
    return np.where(times == NO_TIME, NO_TIME, times + round(options.clock_offset * 1e6))


def in_utc(times: pa.Array | pa.ChunkedArray, zone: str) -> np.ndarray:
    zoned = pc.assume_timezone(times, zone_name(zone), ambiguous="earliest", nonexistent="latest")
    return microseconds(zoned)


def microseconds(times: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return np.asarray(times.cast(pa.int64()).fill_null(NO_TIME))
