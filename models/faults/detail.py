"""How much there is to see in a frame, and how sharp it is.

Both are read from the octaves of a Laplacian pyramid, less what sensor noise puts there.
"""

import cv2
import numpy as np

from .view import View

# What white noise of unit variance gives for each quantity.
_NOISE_CURVATURE = 6 * (2 / np.pi) ** 0.5
_NOISE_TEXTURE = 0.184
_NOISE_GRADIENT = 0.156
_NOISE_LOST = 2
"""Shrinking and JPEG take about half of the variance from the scale at which it is estimated."""

_SPECK = np.ones((5, 5), np.uint8)
_SUBJECT = 3
"""How many times stronger than texture all over the frame a lone subject must be."""
_FAINT = 0.002
"""Gradient energy too small to judge by. A frame with no more counts as empty, not blurred."""


def noise_variance(view: View, full: np.ndarray) -> float:
    """By Immerkær's filter, in the quietest cells."""
    second = np.array([1, -2, 1], np.float32)
    curvature = view.cells(np.abs(cv2.sepFilter2D(full, -1, second, second)))
    return _NOISE_LOST * float(np.quantile(curvature, 0.1) / _NOISE_CURVATURE) ** 2


def texture(view: View, half: np.ndarray, quarter: np.ndarray, noise: float) -> np.ndarray:
    """Each seen cell's contrast, in grey levels, at about a hundredth of the frame's width."""
    contrast = view.cells(np.abs(_octave(half, quarter)))
    return np.sqrt(np.maximum(contrast**2 - noise * _NOISE_TEXTURE**2, 0))


def detail(view: View, half: np.ndarray, texture: np.ndarray) -> float:
    # Sand is faint but everywhere; a fish in open water is strong but alone. Marine snow and the
    # strokes of burnt-in text are strong too, but thin, and opening removes them.
    bodies = cv2.pyrDown(cv2.morphologyEx(half, cv2.MORPH_OPEN, _SPECK))
    subject = np.quantile(view.cells(np.abs(_octave(bodies, cv2.pyrDown(bodies)))), 0.98)
    return float(max(np.quantile(texture, 0.6), subject / _SUBJECT))


def sharpness(view: View, pyramid: list[np.ndarray], noise: float) -> float:
    full, half, quarter, eighth = pyramid
    # Only where there is something to be sharp: open water and unlit corners say nothing.
    coarse = view.cells(sum(slope**2 for slope in _gradient(_octave(quarter, eighth)))) / 2
    best = coarse >= np.quantile(coarse, 0.75)
    x, y = _gradient(_octave(full, half))
    xx, xy, yy = (view.cells(a * b)[best].mean() for a, b in ((x, x), (x, y), (y, y)))
    # The structure tensor's smaller eigenvalue, since motion blurs one direction only.
    weakest = (xx + yy) / 2 - np.hypot((xx - yy) / 2, xy)
    fine = max(weakest - noise * _NOISE_GRADIENT, 0)
    return float(np.sqrt((fine + _FAINT) / (coarse[best].mean() + _FAINT)))


def _octave(picture: np.ndarray, halved: np.ndarray) -> np.ndarray:
    return picture - cv2.pyrUp(halved)


def _gradient(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return cv2.Sobel(picture, -1, 1, 0, scale=1 / 8), cv2.Sobel(picture, -1, 0, 1, scale=1 / 8)
