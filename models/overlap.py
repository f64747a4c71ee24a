"""How much of one frame another shows again, judged from a 2 KB sketch of each."""

import cv2
import numpy as np

from .pixels import Pixels, Size, halve

SKETCH_SIZE: Size = (96, 64)
_LEVELS = np.array([1, 5, 25], np.uint8)
"""A pixel of a sketch has five levels, so three fit in a byte."""


def sketch(pixels: Pixels, mask: np.ndarray | None = None) -> bytes:
    """The frame's texture, without its lighting. `mask` is True where it is to be ignored."""
    small = halve(pixels, (3 * SKETCH_SIZE[0] // 2, 3 * SKETCH_SIZE[1] // 2))
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY) if small.ndim == 3 else small
    grey = cv2.resize(grey.astype(np.float32), SKETCH_SIZE, interpolation=cv2.INTER_AREA)
    texture = grey - cv2.GaussianBlur(grey, (0, 0), 2)
    texture -= cv2.GaussianBlur(texture, (0, 0), 3)
    texture /= np.sqrt(cv2.GaussianBlur(texture * texture, (0, 0), 3) + 0.25)
    if mask is not None:
        texture[
            cv2.resize(mask.view(np.uint8), SKETCH_SIZE, interpolation=cv2.INTER_NEAREST) > 0
        ] = 0
    levels = (np.rint(1.3 * texture).clip(-2, 2) + 2).astype(np.uint8)
    return (levels.reshape(-1, 3) @ _LEVELS).tobytes()
