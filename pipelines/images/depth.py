"""Samples of any depth, scaled to 8 bits."""

import cv2
import numpy as np

from .metadata import Metadata
from .picture import Picture

_USUAL_DEPTHS = (10, 12, 14, 16, 32, 64)


def to_picture(samples: np.ndarray, metadata: Metadata, white: int | None) -> Picture:
    """Grey or RGB `samples`, with or without alpha, as a picture.

    `white` is the full-scale value according to the file or the user. It is ignored for 8-bit
    samples, and wherever it would clip.
    """
    if samples.ndim == 3:
        samples = samples[..., :3] if samples.shape[2] >= 3 else samples[..., 0]
    samples = np.require(samples, samples.dtype.newbyteorder("="), ["C", "W"])
    height, width = samples.shape[:2]
    if samples.dtype == np.uint8:
        return Picture(samples, width, height, metadata)
    if samples.dtype.kind == "f":
        samples = np.nan_to_num(samples, copy=False, posinf=0)
        peak = float(samples.max())
        full_scale, depth, guessed = max(peak, 1), 8 * samples.itemsize, peak > 1
    else:
        full_scale, guessed = _full_scale(samples, white)
        depth = full_scale.bit_length()
    if samples.dtype != np.uint16:
        samples = samples.clip(0, None).astype(np.float32)
    pixels = cv2.convertScaleAbs(samples, alpha=255 / full_scale)
    return Picture(pixels, width, height, metadata, bit_depth=depth, depth_guessed=guessed)


def _full_scale(samples: np.ndarray, white: int | None) -> tuple[int, bool]:
    """The value that stands for white, and whether that is a guess."""
    peak, most = int(samples.max()), int(np.iinfo(samples.dtype).max)
    if white and peak <= white:
        return white, False
    if peak <= 0:
        return most, False
    # A dim 16-bit frame and a bright 12-bit one hold the same numbers.
    fitting = min(most, next(2**depth - 1 for depth in _USUAL_DEPTHS if peak < 2**depth))
    return fitting, fitting < most
