"""Frames as arrays, and the small working copies that the networks and checks look at."""

import cv2
import numpy as np

Pixels = np.ndarray
"""An 8-bit picture: (height, width, 3) in RGB order, or (height, width) if grey."""

Size = tuple[int, int]
"""Width and height."""


def halve(pixels: Pixels, at_least: Size) -> Pixels:
    """Halve a picture for as long as it stays `at_least` that size.

    OpenCV averages 2×2 blocks many times faster than any other ratio. Stopping here and going on
    later gives the same pixels, so that every stage can start from one shared copy.
    """
    while True:
        height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
        if width < at_least[0] or height < at_least[1]:
            return pixels
        even = pixels[: 2 * height, : 2 * width]
        pixels = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)


def headroom(size: Size) -> Size:
    """How far a frame is halved on its way to `size`. More would blur sizes unequally."""
    return 2 * size[0], 2 * size[1]


def working_copy(pixels: Pixels, size: Size) -> Pixels:
    """The picture in RGB at exactly `size`, whatever its own shape."""
    if pixels.dtype != np.uint8 or pixels.shape[2:] not in ((), (3,)) or pixels.ndim < 2:
        raise ValueError(
            "A frame is a uint8 array, (height, width, 3) in RGB order or (height, width) if "
            f"grey. This one is {pixels.dtype}, {pixels.shape}."
        )
    if pixels.size == 0:
        raise ValueError(f"The frame has no pixels: its shape is {pixels.shape}.")
    if pixels.shape[1::-1] != size:
        # Averaging by any other ratio than 2 is slow, and blurs some sizes more than others.
        doubled = headroom(size)
        pixels = cv2.resize(halve(pixels, doubled), doubled, interpolation=cv2.INTER_CUBIC)
        pixels = halve(pixels, size)
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if pixels.ndim == 2 else pixels.copy()
