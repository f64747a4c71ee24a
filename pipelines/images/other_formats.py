"""WebP, BMP and the PGM and PPM of machine-vision cameras."""

import io
import re

import numpy as np
from PIL.BmpImagePlugin import BmpImageFile
from PIL.ImageFile import ImageFile
from PIL.WebPImagePlugin import WebPImageFile

from . import exif
from .depth import to_picture
from .picture import Picture, UnreadableError, check_size

_GAP = rb"(?:\s|#[^\r\n]*+)++"
_NETPBM = re.compile(rb"P([2356])%b(\d+)%b(\d+)%b(\d+)\s" % (_GAP, _GAP, _GAP))


def decode_webp(content: bytes) -> Picture:
    """Of an animation, the first picture."""
    return _from_pillow(WebPImageFile(io.BytesIO(content)))


def decode_bmp(content: bytes) -> Picture:
    return _from_pillow(BmpImageFile(io.BytesIO(content)))


def decode_netpbm(content: bytes, white: int | None) -> Picture:
    """Pillow reads 16-bit colour in Python, and neither it nor OpenCV tells the stated maximum."""
    if not (header := _NETPBM.match(content)):
        raise UnreadableError("the PGM or PPM file has a damaged header")
    kind, width, height, most = map(int, header.groups())
    check_size(width, height)
    shape = (height, width, 3 if kind in (3, 6) else 1)
    count = width * height * shape[2]
    if kind in (2, 3):
        samples = np.fromstring(content[header.end() :], np.uint16, sep=" ")
    else:
        samples = np.frombuffer(content, ">u2" if most > 255 else "u1", count, header.end())
    samples = samples[:count].reshape(shape).astype(np.uint8 if most == 255 else np.uint16)
    return to_picture(samples, exif.read(b""), most if most < 2**16 - 1 else white)


def _from_pillow(image: ImageFile) -> Picture:
    # Image.open would apply Pillow's own pixel limit, which can only be changed for everyone.
    check_size(*image.size)
    metadata = exif.read(image.info.get("exif", b""), image.info.get("icc_profile", b""))
    samples = np.array(image.convert("L" if image.mode in ("1", "L") else "RGB"))
    return to_picture(samples, metadata, None)
