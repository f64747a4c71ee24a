"""What enhancement does to a survey frame, which has no reference to be compared with."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..pixels import Pixels, Size, working_copy

SIZE = (810, 540)


@dataclass(frozen=True)
class SurveyMeasures:
    """Blurring a frame flat would win on the first two. The other three show what was lost."""

    evenness: float
    """Lightness of the dim parts over that of the bright parts. 1 is even."""
    cast: float
    """Mean chroma of the frame's regions. 0 is grey."""
    detail: float
    """Correlation with the original's fine texture."""
    pattern: float
    """Correlation with the original's large light and dark shapes."""
    clipped: float
    """Share of pixels with a channel at 255, or all at 0, where the original had neither."""


def survey_measures(original: Pixels, enhanced: Pixels) -> SurveyMeasures:
    """Measure `enhanced`, which has the size of `original`."""
    before, after = _lab(original), _lab(enhanced)
    lightness, a, b = cv2.split(_grid(after, (12, 8)))
    dim, bright = np.percentile(lightness, (10, 90))
    return SurveyMeasures(
        evenness=float(dim / bright) if bright else 1.0,
        cast=float(np.hypot(a, b).mean()),
        detail=_correlation(_texture(before[..., 0]), _texture(after[..., 0])),
        pattern=_correlation(_grid(before[..., 0], (24, 16)), _grid(after[..., 0], (24, 16))),
        clipped=float((_clipped(enhanced) & ~_clipped(original)).mean()),
    )


def _lab(pixels: Pixels) -> np.ndarray:
    rgb = working_copy(_grid(pixels, SIZE), SIZE)
    return cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def _grid(values: np.ndarray, cells: Size) -> np.ndarray:
    return cv2.resize(values, cells, interpolation=cv2.INTER_AREA)


def _texture(lightness: np.ndarray) -> np.ndarray:
    fine = lightness - cv2.GaussianBlur(lightness, (0, 0), 3)
    return fine / (np.sqrt(cv2.GaussianBlur(fine**2, (0, 0), 12)) + 1e-3)


def _correlation(before: np.ndarray, after: np.ndarray) -> float:
    """1 if there was nothing to keep, and 0 if nothing is left."""
    if before.std() < 1e-3:
        return 1.0
    if after.std() < 1e-3:
        return 0.0
    return float(np.corrcoef(before.ravel(), after.ravel())[0, 1])


def _clipped(pixels: Pixels) -> np.ndarray:
    brightest = np.maximum.reduce(cv2.split(pixels))
    return (brightest == 255) | (brightest == 0)
