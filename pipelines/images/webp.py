"""WebP, through libwebp. Of an animation, the first picture."""

import struct

import imagecodecs

from ...models.pixels import Size
from . import exif
from .depth import to_picture
from .picture import Picture, check_size

SIGNATURE = b"RIFF"


def decode(content: bytes) -> Picture:
    chunks = _chunks(content)
    check_size(*_size(chunks))
    metadata = exif.read(bytes(chunks.get(b"EXIF", b"")), bytes(chunks.get(b"ICCP", b"")))
    return to_picture(imagecodecs.webp_decode(content, index=0), metadata, None)


def _chunks(content: bytes) -> dict[bytes, memoryview]:
    chunks, start = {}, 12
    while start + 8 <= len(content):
        name, size = struct.unpack_from("<4sI", content, start)
        chunks.setdefault(name, memoryview(content)[start + 8 : start + 8 + size])
        start += 8 + size + size % 2
    return chunks


def _size(chunks: dict[bytes, memoryview]) -> Size:
    """From the extended, the lossless or the lossy header."""
    if header := chunks.get(b"VP8X"):
        return int.from_bytes(header[4:7], "little") + 1, int.from_bytes(header[7:10], "little") + 1
    if header := chunks.get(b"VP8L"):
        both = int.from_bytes(header[1:5], "little")
        return both % 2**14 + 1, (both >> 14) % 2**14 + 1
    width, height = struct.unpack_from("<HH", chunks[b"VP8 "], 6)
    return width % 2**14, height % 2**14
