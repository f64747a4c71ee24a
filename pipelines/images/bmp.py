"""BMP, through Pillow."""

import io

import numpy as np
from PIL.BmpImagePlugin import BmpImageFile

from .depth import to_picture
from .metadata import Metadata
from .picture import Picture, check_size

SIGNATURE = b"BM"


def decode(content: bytes) -> Picture:
    # Image.open would apply Pillow's own pixel limit, which can only be changed for everyone.
    image = BmpImageFile(io.BytesIO(content))
    check_size(*image.size)
    samples = np.array(image.convert("L" if image.mode in ("1", "L") else "RGB"))
    return to_picture(samples, Metadata(), None)
