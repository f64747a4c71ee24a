"""PNG, through libpng. Of an animation, the first picture."""

import struct
import zlib

import imagecodecs
import numpy as np

from ...models.pixels import Pixels
from . import exif
from .depth import to_picture
from .picture import Picture, UnreadableError, check_size

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_AFTER_HEADER = 33
LARGEST_PROFILE = 4 * 2**20


def decode(content: bytes, white: int | None) -> Picture:
    check_size(*struct.unpack_from(">II", content, 16))
    chunks = _chunks(content)
    block, profile, bits = (bytes(chunks.get(name, b"")) for name in (b"eXIf", b"iCCP", b"sBIT"))
    metadata = exif.read(block, _inflate(profile.partition(b"\0")[2][1:]))
    samples = imagecodecs.png_decode(content)
    return to_picture(samples, metadata, _stated_white(samples, bits) or white)


def encode(pixels: Pixels, exif_block: bytes, icc_profile: bytes) -> bytes:
    # On noisy photographs a deeper search costs much time and saves little space.
    plain = imagecodecs.png_encode(
        pixels, level=1, strategy=imagecodecs.PNG.STRATEGY.RLE, filter=imagecodecs.PNG.FILTER.SUB
    )
    chunks = [_chunk(b"eXIf", exif_block)] if exif_block else []
    if icc_profile:
        chunks.append(_chunk(b"iCCP", b"ICC profile\0\0" + zlib.compress(icc_profile)))
    return b"".join([plain[:_AFTER_HEADER], *chunks, memoryview(plain)[_AFTER_HEADER:]])


def _chunks(content: bytes) -> dict[bytes, memoryview]:
    """The sound chunks by name. Damage is found here since imagecodecs leaks a frame on failing."""
    chunks, start, view = {}, len(SIGNATURE), memoryview(content)
    while b"IEND" not in chunks:
        name, end = content[start + 4 : start + 8], start + 8 + int.from_bytes(view[start:][:4])
        if end + 4 > len(content):
            raise UnreadableError("the PNG file is cut short")
        if zlib.crc32(view[start + 4 : end]) == int.from_bytes(view[end : end + 4]):
            chunks[name] = view[start + 8 : end]
        elif not (name.isalpha() and name[:1].islower()):  # Lower case marks an optional chunk.
            raise UnreadableError("the PNG file is damaged: a checksum is wrong")
        start = end + 4
    return chunks


def _chunk(name: bytes, body: bytes) -> bytes:
    return len(body).to_bytes(4) + name + body + zlib.crc32(name + body).to_bytes(4)


def _inflate(packed: bytes) -> bytes:
    try:
        return zlib.decompressobj().decompress(packed, LARGEST_PROFILE)
    except zlib.error:
        return b""


def _stated_white(samples: np.ndarray, significant_bits: bytes) -> int | None:
    depth = max(significant_bits[:3], default=0)
    if samples.dtype != np.uint16 or not 8 <= depth < 16:
        return None
    # PNG asks for the significant bits to be the high ones, but some cameras leave them low.
    left_low = samples.max() < 2**depth and (samples % 2 ** (16 - depth)).any()
    return 2**depth - 1 if left_low else 2**16 - 1
