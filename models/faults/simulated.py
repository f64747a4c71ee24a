"""Ruin a good frame as a camera would: in linear light, before the sensor adds its noise.

Sizes are shares of the frame, so a fault looks the same at any resolution.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from ..pixels import Pixels

Light = np.ndarray
"""Linear light, float32 (height, width, 3), where 1 fills the sensor."""

_GAMMA = 2.2
_TO_LIGHT = (np.arange(256, dtype=np.float32) / 255) ** _GAMMA


def _black(light: Light, rng: Generator) -> Light:
    """The strobe did not fire: what should be the highlights reach 3 to 16 of 255."""
    highlights = max(float(np.quantile(light[::4, ::4], 0.99)), 1e-6)
    return light * ((rng.uniform(3, 16) / 255) ** _GAMMA / highlights)


def _blown_out(light: Light, rng: Generator) -> Light:
    """The seabed came too near the strobe: 45% to 90% of the frame fills the sensor."""
    # Light scatters in the lens and spills between channels, so even pure blue ends as white.
    light = light + 0.1 * light.mean(axis=2, keepdims=True)
    white = np.quantile(light[::4, ::4].min(axis=2), 1 - rng.uniform(0.45, 0.9))
    return light / max(float(white), 1e-6)


def _part_lit(light: Light, rng: Generator) -> Light:
    """A shutter out of step with the strobe, or a shadow, leaves 50% to 75% of the frame unlit."""
    x, y = _coordinates(light)
    angle = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.15)
    across = x * float(np.cos(angle)) + y * float(np.sin(angle))
    edge = float(np.quantile(across[::4, ::4], rng.uniform(0.5, 0.75)))
    lit = np.clip((across - edge) / rng.uniform(0.03, 0.15), 0, 1) ** 2
    return light * (lit + rng.uniform(0, 0.004))


def _too_far(light: Light, rng: Generator) -> Light:
    """Metres more of water absorb the seabed's light, red first, and scatter the strobe's back."""
    x, y = _coordinates(light)
    water = np.array([0.1, rng.uniform(0.4, 1), rng.uniform(0.6, 1)], np.float32)
    beam = np.exp(-((x - rng.uniform(-0.2, 0.2)) ** 2 + (y - rng.uniform(-0.3, 0.1)) ** 2) / 0.2)
    backscatter = rng.uniform(0.02, 0.1)
    seabed = cv2.GaussianBlur(light, (0, 0), max(light.shape) / 1000) * water
    seabed *= rng.uniform(0.005, 0.05) * backscatter / max(float(light.mean()), 1e-6)
    return seabed + backscatter * (0.15 + beam) * water


def _defocus(light: Light, rng: Generator) -> Light:
    """Each point becomes a disc, 0.8% to 3% of the frame across."""
    radius = rng.uniform(0.004, 0.015) * max(light.shape)
    x, y = _kernel_coordinates(radius)
    return _spread(light, radius + 0.5 - np.hypot(x, y))


def _motion(light: Light, rng: Generator) -> Light:
    """Each point becomes a streak, 2% to 6% of the frame long."""
    reach = rng.uniform(0.01, 0.03) * max(light.shape)
    x, y = _kernel_coordinates(reach)
    angle = rng.uniform(0, np.pi)
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    return _spread(light, np.minimum(reach + 0.5 - abs(along), 1 - abs(across)))


_RUINS: dict[str, Callable[[Light, Generator], Light]] = {
    "black": _black,
    "blown_out": _blown_out,
    "part_lit": _part_lit,
    "too_far": _too_far,
    "defocus": _defocus,
    "motion": _motion,
}
RUINS = tuple(_RUINS)


def ruin(pixels: Pixels, fault: str, rng: Generator) -> Pixels:
    """The frame with one of `RUINS`, of a random severity that leaves it unusable."""
    if fault not in _RUINS:
        raise ValueError(f"Cannot simulate {fault!r}. Choose from {', '.join(RUINS)}.")
    grey = pixels.ndim == 2
    light = cv2.LUT(cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if grey else pixels, _TO_LIGHT)
    ruined = _photograph(_RUINS[fault](light, rng), rng)
    return cv2.cvtColor(ruined, cv2.COLOR_RGB2GRAY) if grey else ruined


def _photograph(light: Light, rng: Generator) -> Pixels:
    # Shot noise grows as the root of the light, so after the gamma curve it is nearly uniform.
    noise = rng.uniform(0.5, 2.5) * rng.standard_normal(light.shape, np.float32)
    return np.clip(255 * np.maximum(light, 0) ** (1 / _GAMMA) + noise + 0.5, 0, 255).astype(
        np.uint8
    )


def _coordinates(light: Light) -> tuple[np.ndarray, np.ndarray]:
    """x and y from -0.5 to 0.5, shaped to broadcast over the frame."""
    y, x = (np.linspace(-0.5, 0.5, length, dtype=np.float32) for length in light.shape[:2])
    return x[None, :, None], y[:, None, None]


def _kernel_coordinates(reach: float) -> tuple[np.ndarray, np.ndarray]:
    steps = np.arange(-int(reach) - 1, int(reach) + 2)
    return steps[None, :], steps[:, None]


def _spread(light: Light, coverage: np.ndarray) -> Light:
    kernel = np.clip(coverage, 0, 1).astype(np.float32)
    return cv2.filter2D(light, -1, kernel / kernel.sum())
