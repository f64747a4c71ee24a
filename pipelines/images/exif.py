"""Metadata from EXIF and back. A tag that makes no sense reads as absent."""

import re
from datetime import datetime

from . import directories
from .directories import Directories, Directory, Kind, Tag
from .metadata import Metadata, Tags

PREFIX = b"Exif\0\0"

_PHOTO, _GPS = 0x8769, 0x8825
_ORIENTATION, _MODIFIED, _DNG_SERIAL = 0x0112, 0x0132, 0xC62F
_VERSION, _ORIGINAL, _DIGITIZED, _SERIAL = 0x9000, 0x9003, 0x9004, 0xA431
_GPS_VERSION, _LATITUDE, _LONGITUDE = 0, 2, 4
# Each clock, best first, with the tags of its sub-seconds and of its offset.
_CLOCKS = {_ORIGINAL: (0x9291, 0x9011), _DIGITIZED: (0x9292, 0x9012), _MODIFIED: (0x9290, 0x9010)}

# Most of the main directory tells how the original's pixels are stored. These tags do not:
# description, make, model, resolution, software, artist, copyright and Windows' captions.
_CARRIED = {0x010E, 0x010F, 0x0110, 0x011A, 0x011B, 0x0128, 0x0131, 0x013B, 0x8298}
_CARRIED |= {*range(0x9C9B, 0x9CA0), _ORIENTATION, _MODIFIED, _DNG_SERIAL}
# Maker notes hold previews and, like the interoperability tag, offsets into the original. The
# other two describe its compression.
_DROPPED = {0x927C, 0xA005, 0x9101, 0x9102}
_MOST_BYTES = 20_000  # For each directory, so that all three fit in one JPEG segment.

_TIME = re.compile(r"(\d{4})\D(\d\d)\D(\d\d)\D(\d\d)\D(\d\d)\D(\d\d)(?:\.(\d+))?(.*)", re.ASCII)
_FRACTION = re.compile(r"(?:0?\.)?(\d+)", re.ASCII)
_OFFSET = re.compile(r"[+-](?:0\d|1[0-4]):[0-5]\d", re.ASCII)


def read(block: bytes, icc_profile: bytes = b"", offset: int | None = None) -> Metadata:
    """The metadata of an EXIF block, or of the page at `offset` in a TIFF file."""
    source = Directories(block.removeprefix(PREFIX))
    main = source.read(offset or source.first)
    # Some TIFF writers put the camera's tags in the main directory.
    photo = {code: main[code] for code in (_ORIGINAL, _SERIAL) if code in main}
    photo |= source.follow(main.get(_PHOTO))
    tags = Tags(
        source.order,
        {code: tag for code, tag in main.items() if code in _CARRIED},
        {code: tag for code, tag in photo.items() if code not in _DROPPED},
        source.follow(main.get(_GPS)),
    )
    taken_at, utc_offset = _time(tags)
    latitude, longitude = _position(tags)
    return Metadata(
        taken_at=taken_at,
        utc_offset=utc_offset,
        latitude=latitude,
        longitude=longitude,
        camera_serial=_serial(tags),
        orientation=_orientation(tags),
        tags=tags,
        icc_profile=icc_profile,
    )


def write(metadata: Metadata) -> bytes:
    """An EXIF block without its prefix, or nothing if there is nothing to say.

    Where a field is as it was read, the camera's own tags are kept to the byte.
    """
    order = metadata.tags.order
    tags = Tags(order, *map(_fitting, (metadata.tags.main, metadata.tags.photo, metadata.tags.gps)))
    if _time(tags) != (metadata.taken_at, metadata.utc_offset):
        _set_time(tags, metadata.taken_at, metadata.utc_offset)
    if _position(tags) != (metadata.latitude, metadata.longitude):
        _set_position(tags, metadata.latitude, metadata.longitude)
    if _serial(tags) != metadata.camera_serial:
        tags.main.pop(_DNG_SERIAL, None)
        _set_text(tags.photo, _SERIAL, metadata.camera_serial)
    if _orientation(tags) != metadata.orientation:
        tags.main[_ORIENTATION] = Tag.of_numbers(Kind.SHORT, order, metadata.orientation)
    if tags.photo:
        tags.photo.setdefault(_VERSION, Tag(Kind.UNDEFINED, b"0232"))
    if not (tags.main or tags.photo or tags.gps):
        return b""
    return directories.write(order, tags.main, {_PHOTO: tags.photo, _GPS: tags.gps})


def _fitting(directory: Directory) -> Directory:
    """A copy without BigTIFF's own kinds and, if room is short, without the largest tags."""
    kept, room = {}, _MOST_BYTES
    for code, tag in sorted(directory.items(), key=lambda entry: len(entry[1].value)):
        room -= 13 + len(tag.value)
        if room >= 0 and tag.kind <= 12:
            kept[code] = tag
    return kept


def _text(directory: Directory, code: int) -> str:
    return directory[code].text() if code in directory else ""


def _set_text(directory: Directory, code: int, text: str | None) -> None:
    directory.pop(code, None)
    if text:
        directory[code] = Tag.of_text(text)


def _time(tags: Tags) -> tuple[datetime | None, str | None]:
    both = tags.main | tags.photo
    for clock in _CLOCKS:
        if not (match := _TIME.match(stamp := _text(both, clock))):
            continue
        # Cameras often give the sub-seconds or offset for only one of several equal clocks.
        same = [extra for code, extra in _CLOCKS.items() if _text(both, code) in (stamp, "")]
        fractions = [match[7] or "", *(_text(both, code) for code, _ in same)]
        offsets = [match[8], *(_text(both, code) for _, code in same)]
        digits = next((found[1] for found in map(_FRACTION.fullmatch, fractions) if found), "")
        year, month, day, hour, minute, second = map(int, match.groups()[:6])
        try:
            taken_at = datetime(year, month, day, hour, minute, second, int(f"{digits:0<6.6}"))
        except ValueError:  # An unset clock is all zeros.
            continue
        return taken_at, next(filter(_OFFSET.fullmatch, offsets), None)
    return None, None


def _set_time(tags: Tags, taken_at: datetime | None, utc_offset: str | None) -> None:
    tags.main.pop(_MODIFIED, None)
    for clock, extras in _CLOCKS.items():
        for code in (clock, *extras):
            tags.photo.pop(code, None)
    if taken_at:
        fraction, offset = _CLOCKS[_ORIGINAL]
        _set_text(tags.photo, _ORIGINAL, f"{taken_at.year:04}:{taken_at:%m:%d %H:%M:%S}")
        _set_text(tags.photo, fraction, f"{taken_at:%f}".rstrip("0"))
        _set_text(tags.photo, offset, utc_offset)


def _position(tags: Tags) -> tuple[float, float] | tuple[None, None]:
    latitude, longitude = _angle(tags, _LATITUDE, "S"), _angle(tags, _LONGITUDE, "W")
    # A receiver with no fix, as under water, writes zeros.
    if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
        return latitude, longitude
    return None, None


def _angle(tags: Tags, code: int, negative: str) -> float:
    tag = tags.gps.get(code)
    if tag is None or tag.kind == Kind.TEXT:
        return float("nan")
    parts = tag.numbers(tags.order)
    degrees = sum(abs(part) / unit for part, unit in zip(parts, (1, 60, 3600), strict=False))
    hemisphere = _text(tags.gps, code - 1).upper()
    return -degrees if hemisphere.startswith(negative) or parts[0] < 0 else degrees


def _set_position(tags: Tags, latitude: float | None, longitude: float | None) -> None:
    for code in range(_LATITUDE - 1, _LONGITUDE + 1):
        tags.gps.pop(code, None)
    if latitude is None or longitude is None:
        return
    tags.gps.setdefault(_GPS_VERSION, Tag(Kind.BYTE, bytes([2, 3, 0, 0])))
    for code, angle, hemispheres in (_LATITUDE, latitude, "NS"), (_LONGITUDE, longitude, "EW"):
        minutes, microseconds = divmod(round(abs(angle) * 3600e6), 60 * 10**6)
        parts = minutes // 60, 1, minutes % 60, 1, microseconds, 10**6
        tags.gps[code] = Tag.of_numbers(Kind.RATIONAL, tags.order, *parts)
        tags.gps[code - 1] = Tag.of_text(hemispheres[int(angle < 0)])


def _serial(tags: Tags) -> str | None:
    return _text(tags.photo, _SERIAL) or _text(tags.main, _DNG_SERIAL) or None


def _orientation(tags: Tags) -> int:
    stored = tags.main[_ORIENTATION].numbers(tags.order)[0] if _ORIENTATION in tags.main else 1
    return int(stored) if stored in range(9) else 1
