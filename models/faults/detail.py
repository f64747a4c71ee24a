"""How much there is to see in a frame, and how sharp it is.

Both are read from the octaves of a Laplacian pyramid, less what sensor noise puts there.
"""

import cv2
import numpy as np

from .view import View

# What white noise of unit variance gives for each quantity.
_NOISE_CURVATURE = 6 * (2 / np.pi) ** 0.5
_NOISE_TEXTURE = 0.184
_NOISE_FINE = 0.156

_SPECK = np.ones((5, 5), np.uint8)
_SUBJECT = 3
"""How many times stronger than texture all over the frame a lone subject must be."""
_EMPTY = 0.1
"""The coarse gradient energy of a cell that shows next to nothing."""
_FAINT = 0.002
"""Gradient energy too small to judge by. A frame with no more counts as empty, not blurred."""


def noise_variance(view: View) -> float:
    """What is left at the view's scale of the noise that Immerkær's filter finds in quiet cells."""
    second = np.array([1, -2, 1], np.float32)
    curvature = cv2.sepFilter2D(view.source, cv2.CV_16S, second, second)[::4]
    quiet = np.quantile(view.cells(np.abs(curvature).astype(np.float32)), 0.1)
    averaged = max(1, view.source.size / view.grey.size)
    return float(quiet / _NOISE_CURVATURE) ** 2 / averaged


def texture(view: View, half: np.ndarray, quarter: np.ndarray, noise: float) -> np.ndarray:
    """Each cell's contrast, in grey levels, at about a hundredth of the frame's width."""
    contrast = view.grid(np.abs(_octave(half, quarter)))
    return np.sqrt(np.maximum(contrast**2 - noise * _NOISE_TEXTURE**2, 0))


def detail(view: View, half: np.ndarray, texture: np.ndarray) -> float:
    # Sand is faint but everywhere; a fish in open water is strong but alone. Marine snow is strong
    # too, but small, and opening removes it.
    bodies = cv2.pyrDown(cv2.morphologyEx(half, cv2.MORPH_OPEN, _SPECK))
    contrast = view.grid(np.abs(_octave(bodies, cv2.pyrDown(bodies))))
    # What shows only in the outermost cells is the vehicle or the rim of the port.
    inner = contrast[1:-1, 1:-1][view.seen[1:-1, 1:-1]]
    subject = np.quantile(inner, 0.98) if inner.size else 0
    return float(max(np.quantile(texture[view.seen], 0.6), subject / _SUBJECT))


def sharpness(view: View, pyramid: list[np.ndarray], noise: float) -> float:
    full, half, quarter, eighth = pyramid
    x, y = _gradient(_octave(quarter, eighth))
    coarse = view.cells(x * x + y * y) / 2
    # Every cell with something in it counts about the same, so that neither open water nor one
    # strong shadow decides.
    weights = (coarse + _FAINT) / (coarse + _EMPTY) ** 2
    x, y = _gradient(_octave(full, half))
    products = (view.cells(product) for product in (x * x, x * y, y * y))
    xx, xy, yy, coarse = (np.average(cells, weights=weights) for cells in (*products, coarse))
    # The structure tensor's smaller eigenvalue, since motion blurs one direction only.
    weakest = (xx + yy) / 2 - np.hypot((xx - yy) / 2, xy)
    fine = max(weakest - noise * _NOISE_FINE, 0)
    return float(np.sqrt((fine + _FAINT) / (coarse + _FAINT)))


def _octave(picture: np.ndarray, halved: np.ndarray) -> np.ndarray:
    return picture - cv2.pyrUp(halved)


def _gradient(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return cv2.Sobel(picture, -1, 1, 0, scale=1 / 8), cv2.Sobel(picture, -1, 0, 1, scale=1 / 8)
