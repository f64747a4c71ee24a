"""The few numbers from which a frame's faults are judged."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..pixels import Pixels
from . import detail, lighting
from .view import View


@dataclass(frozen=True)
class Measures:
    """All are finite, and none depends on colour. Grey levels run from 0 to 255."""

    brightness: float
    """The grey level of the brightest regions."""
    clipped: float
    """The share of the frame that is pure white."""
    unlit: float
    """The share of the frame that is featureless and far darker than its brightest side."""
    shadow_edge: float
    """The share of the grey level lost across a straight line from one side to the other."""
    detail: float
    """The contrast, in grey levels, of texture over much of the frame or of one clear subject."""
    sharpness: float
    """Fine contrast in its weakest direction, over coarse contrast. About 1 in a crisp frame."""


def measure(pixels: Pixels, mask: np.ndarray | None = None) -> Measures:
    """`mask` is a 2-D bool array of any size, True where the frame is to be ignored."""
    view = View.of(pixels, mask)
    scene = view.without_graphics()
    pyramid: list[np.ndarray] = [view.grey.astype(np.float32)]
    for _ in range(3):
        pyramid.append(cv2.pyrDown(pyramid[-1]))
    _, half, quarter, eighth = pyramid
    level = view.grid(quarter)
    noise = detail.noise_variance(view)
    texture = detail.texture(view, half, quarter, noise)
    return Measures(
        brightness=lighting.brightness(scene, level),
        clipped=lighting.clipped(view),
        unlit=lighting.unlit(view, level, texture),
        shadow_edge=lighting.shadow_edge(view, eighth),
        detail=detail.detail(scene, half, texture),
        sharpness=detail.sharpness(scene, pyramid, noise),
    )
