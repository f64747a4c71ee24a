"""References for strobe-lit survey frames, for which people have made none.

A frame's light field is a smooth surface fitted to it, too stiff to follow an animal. Dividing by
it gives an evenly lit, neutral seabed. The generator learns from many such fits to make its own,
and to leave other kinds of picture alone.
"""

import cv2
import numpy as np
from numpy.polynomial.legendre import legvander2d

from ..pixels import Pixels, working_copy

SIZE = (384, 256)
GRID = (48, 32)
DEGREE = 5
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
MOST_GAIN = 5.0
SEABED = np.array([1.01, 1.0, 0.965], np.float32)
"""A trace of warmth. Exact grey looks mauve beside the blue-green original."""
OPEN_WATER = np.array([0.75, 1.04, 1.35], np.float32)
"""The tint left in water with no seabed behind it."""


def flattened(pixels: Pixels) -> Pixels:
    """The frame, at SIZE, as it would look under even white light."""
    frame = working_copy(pixels, SIZE).astype(np.float32) / 255
    light = smooth_fit(frame + 0.02) - 0.02
    brightness = np.maximum(light @ LUMA, 0.01)[..., None]
    green = (frame[..., 1:2] + 0.01) / (np.maximum(light[..., 1:2], 0) + 0.01)

    # Where the water has swallowed a channel, it borrows its texture from green.
    borrowed = 0.6 * np.maximum(brightness - light, 0) + 0.01
    reflectance = (frame + borrowed * green) / (np.maximum(light, 0) + borrowed)

    texture = np.abs(green[..., 0] - cv2.GaussianBlur(green[..., 0], (0, 0), 4))
    contrast = smooth_fit(texture[..., None] + 0.002)
    seabed = np.clip((contrast * np.sqrt(brightness) - 0.006) / 0.008, 0, 1)
    seabed = cv2.GaussianBlur(seabed, (0, 0), 12)[..., None]

    brightest = np.clip(np.percentile(brightness, 80), 0.56, 0.68)
    level = np.clip(0.95 / np.percentile(reflectance @ LUMA, 99), 0.4, brightest)
    lit = np.minimum(level, MOST_GAIN * brightness) * SEABED
    water = np.minimum(0.7 * level, 2.2 * brightness) * OPEN_WATER
    # Backscatter has veiled the seabed, the more the further it is: give back some contrast.
    unveiling = seabed * np.clip(np.sqrt(0.14 / contrast) - 1, 0, 0.8)
    scene = (seabed * lit + (1 - seabed) * water) * (1 + (reflectance - 1) * (1 + unveiling))
    return (255 * roll_off(scene)).round().astype(np.uint8)


def smooth_fit(planes: np.ndarray) -> np.ndarray:
    """A polynomial surface through the log of (height, width, channels), ignoring outliers."""
    cells = np.log(cv2.resize(planes, GRID, interpolation=cv2.INTER_AREA)).reshape(
        -1, planes.shape[2]
    )
    x, y = np.meshgrid(*(np.linspace(-1, 1, side) for side in GRID))
    orders = np.add.outer(range(DEGREE + 1), range(DEGREE + 1)).ravel()
    basis = legvander2d(x.ravel(), y.ravel(), [DEGREE, DEGREE])[:, orders <= DEGREE]
    fit = np.zeros_like(cells)
    weights = np.ones((len(cells), 1))
    for _ in range(4):
        fit = basis @ np.linalg.lstsq(basis * weights, cells * weights)[0]
        misfit = np.linalg.norm(cells - fit, axis=1, keepdims=True)
        weights = 1 / np.hypot(1, misfit / (2 * np.median(misfit) + 1e-6))
    surface = np.exp(fit).astype(np.float32).reshape(GRID[1], GRID[0], -1)
    return cv2.resize(surface, SIZE).reshape(planes.shape)


def roll_off(scene: np.ndarray) -> np.ndarray:
    """Bend highlights and shadows so that they approach white and black without clipping."""
    high = 0.25 * np.tanh(np.maximum(scene - 0.72, 0) / 0.25)
    low = 0.1 * np.tanh(np.minimum(scene - 0.12, 0) / 0.1)
    return np.clip(scene, 0.12, 0.72) + high + low
