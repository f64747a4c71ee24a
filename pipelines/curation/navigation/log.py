"""One log, read and checked."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ...errors import UsageError
from ...storage import Location
from ...tables import LINE, numbers, place, read_table
from .columns import CAMERA_CLOCK, USUAL_NAMES, plain, usual_column
from .documents import IFDO_SUFFIXES, gpx_table, ifdo_table
from .options import Navigation
from .times import NO_TIME, read_times

RANGES = {
    "latitude": (-90, 90),
    "longitude": (-180, 360),
    "altitude": (-12_000, 12_000),
    "depth": (-12_000, 12_000),
    "heading": (-360, 360),
    "area": (0, 1e9),
}
"""The measurements that a log can give, in degrees, metres and square metres."""

POSITION = ("latitude", "longitude")
NO_READING = [-99999, -9999, -999, -999.9, -999.99, -9999.9, -9999.99, 99999]


@dataclass(frozen=True, eq=False)
class Log:
    file: Location
    columns: dict[str, str]
    """The column that was read for each field."""
    names: list[str | None]
    times: np.ndarray
    """Microseconds of UTC, or of the camera's own clock, or `NO_TIME`."""
    on_camera_clock: bool
    serials: np.ndarray
    """As `serial_of` spells them."""
    values: dict[str, pa.Array]
    notes: list[str]


def log_files(options: Navigation) -> list[Location]:
    """Each once. A `*` in a name that no file bears stands for any part of a name."""
    files = {}
    for given in map(Location.of, options.files):
        is_pattern = "*" in given.path and not given.exists()
        files |= {str(file): file for file in (matching(given) if is_pattern else [given])}
    return list(files.values())


def matching(pattern: Location) -> list[Location]:
    only_stars = re.sub(r"[\[?]", r"[\g<0>]", pattern.path)
    paths = sorted(map(str, pattern.ask(lambda: pattern.fs.glob(only_stars))))
    # macOS leaves a `._` file beside each file on a memory card.
    if files := [replace(pattern, path=path) for path in paths if "/._" not in path]:
        return files
    raise UsageError(f"No log matches {pattern}. Check the pattern, and its letter case.")


def read_log(file: Location, options: Navigation, wanted: Collection[str] = ()) -> Log:
    """Of the log's further columns, it keeps those that are `wanted`."""
    table, found, options = read_columns(file, options)

    def cells(field: str) -> list[str | None]:
        return table[found[field]].to_pylist() if field in found else [None] * len(table)

    if "name" not in found and "time" not in found:
        raise UsageError(
            f"{file} has no column of file names or of times (its columns: {listed(table)}). "
            "Give it a header row, or name one with --column time=NAME or --column name=NAME."
        )
    if ("latitude" in found) != ("longitude" in found):
        raise UsageError(
            f"{file} has only one of latitude and longitude (its columns: {listed(table)}). "
            "Name the other with --column."
        )
    # A clock with no date beside it is completed from the date column.
    moments = [
        f"{day} {time}" if day and time and re.match(r"\d\d?:", time) else time
        for day, time in zip(cells("date"), cells("time"), strict=True)
    ]
    copied = plain(found.get("time", "")) in CAMERA_CLOCK
    if copied:
        moments = [time and re.sub(r"(Z|[+-]\d\d:\d\d)$", "", time) for time in moments]
    times = read_times(table, moments, options, (not copied and options.log_time_zone) or "UTC")
    if not any(cells("name")) and (times == NO_TIME).all():
        raise UsageError(f"{file} has no row with a file name or a time.")

    values, notes = measurements(table, found)
    for name in table.column_names:
        if name in wanted and name not in RANGES:
            values[name] = further(table, name)
    if not values:
        notes.append(
            f"there is no position, altitude or depth (the columns: {listed(table)}). "
            "Name them with --column."
        )
    serials = np.array([serial_of(cell) for cell in cells("serial")])
    return Log(file, found, cells("name"), times, copied, serials, values, notes)


def read_columns(
    file: Location, options: Navigation
) -> tuple[pa.Table, dict[str, str], Navigation]:
    """The log as text, the column of each field that it has, and the options that hold for it."""
    if file.name.lower().endswith((".gpx", *IFDO_SUFFIXES)):
        table = gpx_table(file) if file.name.lower().endswith(".gpx") else ifdo_table(file)
        found = {name: name for name in table.column_names if options.columns.get(name) != ""}
        return table, found, replace(options, time_format=None)
    chosen = {field: name.strip().lower() for field, name in options.columns.items()}
    likely = {*filter(None, chosen.values()), "time", "filename", "latitude", "lat", "depth"}
    table = read_table(file, [], sorted(likely), others=True)
    if not len(table):
        raise UsageError(f"{file} has no rows. A log needs a header row, and rows below it.")
    lacking = [name for name in likely if table[name].null_count == len(table)]
    table = table.drop_columns(lacking)
    filled = [name for name in table.column_names if table[name].null_count < len(table)]
    found = {}
    for field in USUAL_NAMES:
        if chosen.get(field) in filled:
            found[field] = chosen[field]
        elif chosen.get(field) != "" and (usual := usual_column(field, filled)):
            found[field] = usual
    dated = "date" in found and "time" not in found.keys() | chosen.keys()
    if dated and re.search(r"\d:\d\d", table[found["date"]].drop_null()[0].as_py()):
        found["time"] = found.pop("date")
    return table, found, options


def measurements(table: pa.Table, found: dict[str, str]) -> tuple[dict[str, pa.Array], list[str]]:
    values, notes = {}, []
    for field in (field for field in RANGES if field in found):
        column = np.array(numbers(table, found[field], gaps=True))
        column[np.isin(column, NO_READING)] = np.nan
        least, most = RANGES[field]
        if (outside := np.flatnonzero((column < least) | (column > most))).size:
            raise UsageError(
                f"{place(table, outside[0])}: {found[field]} is {column[outside[0]]}, but {field} "
                f"runs from {least} to {most}. Correct it, or choose another with --column."
            )
        values[field] = column
    if "latitude" in values:
        latitude, longitude = values["latitude"], values["longitude"]
        no_fix = np.isnan(latitude + longitude) | ((latitude == 0) & (longitude == 0))
        longitude[longitude > 180] -= 360
        latitude[no_fix] = longitude[no_fix] = np.nan
    if "depth" in values and (values["depth"] < 0).sum() > (values["depth"] > 0).sum():
        values["depth"] *= -1
        notes.append(f"{found['depth']} is negative, and was read as metres down.")
    for field, column in list(values.items()):
        if field in ("altitude", "area"):
            column[column <= 0] = np.nan  # an altimeter that has lost the bottom
        if not np.nan_to_num(column).any() and (np.isnan(column).all() or field not in POSITION):
            del values[field]
            notes.append(f"{found[field]} is always 0 or invalid, so it counts as not recorded.")
        elif field == "heading":
            column %= 360
    return {field: pa.array(column, from_pandas=True) for field, column in values.items()}, notes


def further(table: pa.Table, name: str) -> pa.Array:
    """Numbers if it holds nothing else, or text."""
    try:
        return pa.array(numbers(table, name, gaps=True), pa.float64(), from_pandas=True)
    except UsageError:
        return table[name].combine_chunks()


def serial_of(text: str | None) -> str:
    """The same before and after a spreadsheet has taken the serial number for a quantity."""
    return re.sub(r"^0+(?=.)|[.,]0+$", "", (text or "").strip().lower())


def listed(table: pa.Table) -> str:
    return ", ".join(name for name in table.column_names if name != LINE)[:300] or "none"
