"""A clear, evenly lit seabed: sand, stones and a few animals."""

import cv2
import numpy as np
from numpy.random import Generator

from ..pixels import Pixels, Size

SAND = np.array([0.62, 0.59, 0.53], np.float32)
STONE = np.array([0.4, 0.39, 0.38])
ANIMALS = np.array([[0.9, 0.42, 0.22], [0.88, 0.74, 0.3], [0.86, 0.5, 0.56], [0.9, 0.88, 0.82]])


def seabed(size: Size, rng: Generator) -> Pixels:
    """About 300 pixels to the metre. Stones and animals gather in patches of reef."""
    width, height = size
    colour = SAND * (1 + 0.05 * mottling(size, 120, rng) + 0.04 * mottling(size, 2, rng))[..., None]
    raised = np.zeros((height, width), np.float32)
    reef = mottling(size, 500, rng)
    for x, y in rng.integers(0, size, (width * height // 500, 2)):
        richness = max(float(reef[y, x]), 0)
        radius = 1.2 + min(rng.pareto(2.2), 6) * (1.2 + 7 * richness)
        alive = radius > 6 and rng.random() < 0.35
        outline = blob(radius, rng.choice([0, 5, 9]) if alive else 0, rng) + np.array([x, y])
        tint = (rng.choice(ANIMALS) if alive else STONE) * rng.uniform(0.7, 1.15)
        points = [outline.round().astype(np.int32)]
        cv2.fillPoly(colour, points, tint.tolist())
        cv2.fillPoly(raised, points, [float(radius**0.7)])

    ground = cv2.GaussianBlur(raised, (0, 0), 2.5) + 2 * mottling(size, 40, rng)
    ground += (0.12 + 0.04 * raised) * mottling(size, 3, rng)
    shading = 1 - 0.4 * np.tanh(np.gradient(ground, axis=0))
    scene = cv2.GaussianBlur(colour * shading[..., None], (0, 0), 0.6)
    return (255 * scene.clip(0, 1)).astype(np.uint8)


def mottling(size: Size, grain: int, rng: Generator) -> np.ndarray:
    """Smooth noise (height, width), of deviation about 1, that changes over `grain` pixels."""
    coarse = rng.standard_normal((size[1] // grain + 2, size[0] // grain + 2), np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def blob(radius: float, arms: int, rng: Generator) -> np.ndarray:
    """The outline (points, 2) of a stone, or with `arms` of a star."""
    angle = np.linspace(0, 2 * np.pi, 60)
    waves = [(2, 0.2), (3, 0.12), (7, 0.04), (arms, 0.45 if arms else 0)]
    reach = 1 + sum(depth * np.sin(count * angle + rng.uniform(0, 7)) for count, depth in waves)
    return radius * np.stack([reach * np.cos(angle), reach * np.sin(angle)], 1)
