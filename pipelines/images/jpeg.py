"""JPEG, and the main picture of MPO, through libjpeg-turbo."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import simplejpeg

from ...models.pixels import Pixels, Size
from . import exif
from .metadata import Subsampling
from .picture import Picture, UnreadableError, check_size

JPEG_QUALITY = 95

SIGNATURE, _END = b"\xff\xd8", b"\xff\xd9"
_JFIF, _EXIF, _ICC, _ADOBE, _SCAN = 0xE0, 0xE1, 0xE2, 0xEE, 0xDA
_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_SEQUENTIAL, _PROGRESSIVE = {0xC0, 0xC1}, 0xC2
_ICC_PREFIX, _ICC_PART = b"ICC_PROFILE\0", 65_000
_MARKER = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])")
_LEFT_OVER = re.compile(r"(\d+) extraneous bytes before marker 0x(\w\w)")
_FEW_BYTES = 16
# By the sampling factors of the three components.
_SUBSAMPLING: dict[bytes, Subsampling] = {b"\x22\x11\x11": "420", b"\x21\x11\x11": "422"}


class _Segment(NamedTuple):
    marker: int
    body: bytes
    end: int


def decode(content: bytes, at_least: Size | None) -> Picture:
    header = list(_header(content))
    frame = next((segment for segment in header if segment.marker in _FRAMES), None)
    if frame is None or header[-1].marker != _SCAN:
        raise UnreadableError("the JPEG file is cut short or damaged before its picture starts")
    height, width = int.from_bytes(frame.body[1:3]), int.from_bytes(frame.body[3:5])
    check_size(width, height)
    if frame.body[0] != 8:
        raise UnreadableError(f"the file is a {frame.body[0]}-bit JPEG; only 8-bit JPEG is read")
    grey = frame.body[5] == 1
    # Asked to reduce a lossless JPEG, simplejpeg writes past the end of its buffer.
    reducible = frame.marker in _SEQUENTIAL or frame.marker == _PROGRESSIVE
    least = _reduced((width, height), at_least if reducible else None)
    damaged = False
    try:
        pixels = _pixels(content, grey, least, strict=True)
    except ValueError:
        # libjpeg reports only its first complaint, so a harmless one could hide real damage.
        content = _without_quirks(content, header, frame)
        try:
            pixels = _pixels(content, grey, least, strict=True)
        except ValueError as complaint:
            pixels = _pixels(content, grey, least, strict=False)
            damaged = not _is_padding(str(complaint), content)
    block = next(iter(_bodies(header, _EXIF, exif.PREFIX)), b"")
    profile = b"".join(part[2:] for part in sorted(_bodies(header, _ICC, _ICC_PREFIX)))
    subsampling = _SUBSAMPLING.get(frame.body[7::3], "444")
    metadata = replace(exif.read(block, profile), subsampling=subsampling)
    return Picture(pixels, width, height, metadata, damaged)


def encode(
    pixels: Pixels, exif_block: bytes, icc_profile: bytes, subsampling: Subsampling
) -> bytes:
    if pixels.ndim == 2:
        plain = simplejpeg.encode_jpeg(pixels[..., None], JPEG_QUALITY, "GRAY", "Gray")
    else:
        plain = simplejpeg.encode_jpeg(pixels, JPEG_QUALITY, "RGB", subsampling)
    segments = [_segment(_EXIF, exif.PREFIX + exif_block)] if exif_block else []
    starts = range(0, len(icc_profile), _ICC_PART)
    for number, start in enumerate(starts, 1):
        part = icc_profile[start : start + _ICC_PART]
        segments.append(_segment(_ICC, _ICC_PREFIX + bytes([number, len(starts)]) + part))
    after_jfif = next(_header(plain)).end
    return b"".join([plain[:after_jfif], *segments, memoryview(plain)[after_jfif:]])


def _header(content: bytes) -> Iterator[_Segment]:
    """The segments up to the first scan, passing over stray bytes between them."""
    end = len(SIGNATURE)
    while found := _MARKER.search(content, end):
        start, marker = found.end(), found[1][0]
        end = start + int.from_bytes(content[start : start + 2])
        if not start + 2 <= end <= len(content):
            return
        yield _Segment(marker, content[start + 2 : end], end)
        if marker == _SCAN:
            return


def _bodies(header: list[_Segment], marker: int, prefix: bytes) -> list[bytes]:
    return [
        segment.body.removeprefix(prefix)
        for segment in header
        if segment.marker == marker and segment.body.startswith(prefix)
    ]


def _segment(marker: int, body: bytes) -> bytes:
    return bytes([0xFF, marker]) + (len(body) + 2).to_bytes(2) + body


def _reduced(size: Size, at_least: Size | None) -> Size:
    """The smallest of 1/8, 1/4 and 1/2 that will do. The scales between them are slower than 1."""
    for factor in (8, 4, 2):
        width, height = -(-size[0] // factor), -(-size[1] // factor)
        if at_least and width >= at_least[0] and height >= at_least[1]:
            return width, height
    return 0, 0


def _pixels(content: bytes, grey: bool, least: Size, *, strict: bool) -> Pixels:
    pixels = simplejpeg.decode_jpeg(
        content, "GRAY" if grey else "RGB", min_width=least[0], min_height=least[1], strict=strict
    )
    return pixels[..., 0] if grey else pixels


def _without_quirks(content: bytes, header: list[_Segment], frame: _Segment) -> bytes:
    """The same picture without what libjpeg warns of in the sound files of real cameras."""
    *tables, scan = header
    kept = [
        _segment(marker, body) for marker, body, _ in tables if marker < _JFIF or marker == _ADOBE
    ]
    # A sequential scan has no use for its last three parameters, and some cameras zero them.
    parameters = scan.body[:-3] + b"\0\x3f\0" if frame.marker in _SEQUENTIAL else scan.body
    return b"".join([SIGNATURE, *kept, _segment(_SCAN, parameters), content[scan.end :]])


def _is_padding(complaint: str, content: bytes) -> bool:
    """Whether bytes that libjpeg found left over are a camera's padding: a few, or only zeros.

    Damage can leave bytes over too, by putting the decoder out of step, but those are picture data.
    """
    if not (found := _LEFT_OVER.search(complaint)) or _END not in content:
        return False
    count, marker = int(found[1]), bytes.fromhex("ff" + found[2])
    # Zeros that began well before the picture ended have overwritten some of it.
    zeros = bytes(count) + marker in content and bytes(count + _FEW_BYTES) + marker not in content
    return zeros or count <= _FEW_BYTES
