"""The PGM and PPM files of machine-vision cameras.

Pillow reads deep ones value by value in Python, and OpenCV does not tell the stated maximum.
"""

import re

import numpy as np

from .depth import to_picture
from .metadata import Metadata
from .picture import Picture, UnreadableError, check_size

SIGNATURES = (b"P2", b"P3", b"P5", b"P6")
_NUMBER = rb"(?:\s|#[^\r\n]*+)++(\d+)"
_HEADER = re.compile(rb"P([2356])" + 3 * _NUMBER + rb"\s")


def decode(content: bytes, white: int | None) -> Picture:
    if not (header := _HEADER.match(content)):
        raise UnreadableError("the PGM or PPM file has a damaged header")
    kind, width, height, most = map(int, header.groups())
    check_size(width, height)
    channels = 3 if kind in (3, 6) else 1
    if kind in (2, 3):
        samples = np.array(content[header.end() :].split(), np.uint16)
    else:
        stored = ">u2" if most > 255 else "u1"
        samples = np.frombuffer(content, stored, height * width * channels, header.end())
    samples = samples.reshape(height, width, channels).astype("u1" if most == 255 else "u2")
    return to_picture(samples, Metadata(), most if most < 2**16 - 1 else white)
