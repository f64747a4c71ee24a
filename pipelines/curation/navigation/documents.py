"""GPX and iFDO files, as the tables of text that a CSV log would give."""

import json
from datetime import datetime
from typing import Any
from xml.etree import ElementTree

import pyarrow as pa
import yaml

from ...errors import UsageError
from ...storage import Location
from ...tables import LINE

IFDO_SUFFIXES = (".json", ".yaml", ".yml", ".ifdo")
HEADER, ITEMS = "image-set-header", "image-set-items"
_FROM_IFDO = {
    "latitude": "image-latitude",
    "longitude": "image-longitude",
    "altitude": "image-meters-above-ground",
    "depth": "image-depth",
    "heading": "image-camera-yaw-degrees",
    "area": "image-area-square-meters",
}

Fields = dict[str, Any]


def gpx_table(file: Location) -> pa.Table:
    """The points that have a time. Their elevation is the receiver's, so it is left out."""
    try:
        root = ElementTree.fromstring(content_of(file))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise UsageError(f"{file} is not valid GPX: {error}.") from error
    points = root.findall(".//{*}trkpt") or root.findall(".//{*}wpt")
    rows = [
        {"time": time, "latitude": point.get("lat"), "longitude": point.get("lon")}
        for point in points
        if (time := point.findtext("{*}time", "").strip())
    ]
    if not rows:
        raise UsageError(f"{file} has no point with a time. Export the track with its times.")
    # GPX is in UTC, whether or not it says so.
    for row in rows:
        row["time"] += "" if row["time"][-1] == "Z" or row["time"][-6:-5] in ("+", "-") else "Z"
    return as_table(rows, f"{file}, timed point")


def read_ifdo(file: Location) -> tuple[Fields, dict[str, list[Fields]]]:
    """The header, and each item's entries. The file may be a header alone."""
    content = content_of(file)
    try:
        is_yaml = file.name.lower().endswith((".yaml", ".yml"))
        document = yaml.safe_load(content) if is_yaml else json.loads(content)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise UsageError(f"{file} is not a valid iFDO: {error}") from error
    header = document.get(HEADER, document) if isinstance(document, dict) else None
    items = (document.get(ITEMS) or {}) if isinstance(header, dict) else None
    if isinstance(header, dict) and isinstance(items, dict):
        listed = {str(k): item if isinstance(item, list) else [item] for k, item in items.items()}
        if all(isinstance(entry, dict) for entries in listed.values() for entry in entries):
            return {name: value for name, value in header.items() if name != ITEMS}, listed
    raise UsageError(f"{file} is not an iFDO: it needs {HEADER} and {ITEMS}, each an object.")


def ifdo_table(file: Location) -> pa.Table:
    """A row for each image, and for each moment of a video."""
    header, items = read_ifdo(file)
    rows = []
    for name, entries in items.items():
        for entry in entries:
            # The header's time is that of the set: as an item's, it would draw frames to it.
            fields = header | {"image-datetime": None} | entries[0] | entry
            row = {ours: fields.get(theirs) for ours, theirs in _FROM_IFDO.items()}
            height = (entries[0] | entry).get("image-altitude-meters")
            if height is None and row["depth"] is None:
                height = header.get("image-altitude-meters")
            if isinstance(height, int | float):
                row["depth"] = -height
            rows.append(row | {"name": name, "time": ifdo_time(fields)})
    if not rows:
        raise UsageError(f"{file} has no {ITEMS}, so it says nothing of any frame.")
    return as_table(rows, f"{file}, entry")


def ifdo_time(fields: Fields) -> str | None:
    if not (text := fields["image-datetime"]):
        return None
    try:
        time = datetime.strptime(text, fields["image-datetime-format"])
    except (KeyError, TypeError, ValueError):
        try:
            time = datetime.fromisoformat(str(text))
        except ValueError:
            return str(text)
    return time.isoformat() + ("" if time.tzinfo else "Z")


def content_of(file: Location) -> bytes:
    try:
        return file.read()
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror or 'no such file'}.") from error


def as_table(rows: list[Fields], place: str) -> pa.Table:
    columns = {
        name: pa.array([None if row[name] is None else str(row[name]) for row in rows], pa.string())
        for name in rows[0]
    }
    return pa.table({LINE: range(1, len(rows) + 1)} | columns, metadata={"place": place})
