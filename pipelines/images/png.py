"""PNG, through libpng. Of an animation, the first picture."""

import struct
import zlib
from collections.abc import Iterator

import imagecodecs
import numpy as np

from ...models.pixels import Pixels
from . import exif
from .depth import to_picture
from .picture import Picture, check_size

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_AFTER_HEADER = 33
_LARGEST_INFLATED = 4 * 2**20


def decode(content: bytes, white: int | None) -> Picture:
    check_size(*struct.unpack_from(">II", content, 16))
    samples = imagecodecs.png_decode(content)
    chunks = {name: bytes(body) for name, body in _chunks(content) if name != b"IDAT"}
    profile = _inflate(chunks.get(b"iCCP", b"").partition(b"\0")[2][1:])
    metadata = exif.read(chunks.get(b"eXIf", b""), profile)
    return to_picture(samples, metadata, _stated_white(samples, chunks.get(b"sBIT")) or white)


def encode(pixels: Pixels, exif_block: bytes, icc_profile: bytes) -> bytes:
    # On noisy photographs a deeper search costs several times as much and saves under a tenth.
    plain = imagecodecs.png_encode(
        pixels, level=1, strategy=imagecodecs.PNG.STRATEGY.RLE, filter=imagecodecs.PNG.FILTER.SUB
    )
    chunks = [_chunk(b"eXIf", exif_block)] if exif_block else []
    if icc_profile:
        chunks.append(_chunk(b"iCCP", b"ICC profile\0\0" + zlib.compress(icc_profile)))
    return b"".join([plain[:_AFTER_HEADER], *chunks, memoryview(plain)[_AFTER_HEADER:]])


def _chunks(content: bytes) -> Iterator[tuple[bytes, memoryview]]:
    start = len(SIGNATURE)
    while start + 12 <= len(content):
        size, name = struct.unpack_from(">I4s", content, start)
        yield name, memoryview(content)[start + 8 : start + 8 + size]
        start += 12 + size


def _chunk(name: bytes, body: bytes) -> bytes:
    return len(body).to_bytes(4) + name + body + zlib.crc32(name + body).to_bytes(4)


def _inflate(packed: bytes) -> bytes:
    try:
        return zlib.decompressobj().decompress(packed, _LARGEST_INFLATED)
    except zlib.error:
        return b""


def _stated_white(samples: np.ndarray, significant_bits: bytes | None) -> int | None:
    depth = max(significant_bits[:3]) if significant_bits else 0
    if samples.dtype != np.uint16 or not 8 <= depth < 16:
        return None
    # PNG asks for the significant bits to be the high ones, but some cameras leave them low.
    left_low = samples.max() < 2**depth and (samples % 2 ** (16 - depth)).any()
    return 2**depth - 1 if left_low else 2**16 - 1
