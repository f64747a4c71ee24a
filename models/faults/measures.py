"""The few numbers from which a frame's faults are judged."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..pixels import Pixels, Size, working_copy

WORKING_SIZE: Size = (640, 480)


@dataclass(frozen=True)
class Measures:
    brightness: float
    clipped: float
    detail: float


def measure(pixels: Pixels, mask: np.ndarray | None = None) -> Measures:
    """`mask` is a 2-D bool array of any size, True where the frame is to be ignored."""
    grey = cv2.cvtColor(working_copy(pixels, WORKING_SIZE), cv2.COLOR_RGB2GRAY)
    seen = np.ones(grey.shape, bool)
    if mask is not None:
        seen = cv2.resize(mask.astype(np.uint8), WORKING_SIZE) == 0
    return Measures(
        brightness=float(np.quantile(grey[seen][::7], 0.95)),
        clipped=float(np.mean(grey[seen] >= 250)),
        detail=float(cv2.Laplacian(grey, cv2.CV_32F)[seen].std()),
    )
