"""The enhancer, for plain arrays."""

from collections.abc import Sequence
from importlib import import_module

import cv2
import numpy as np

from ..pixels import Pixels
from ..runtime import Runtime
from ..weights import Weights, WeightsSource
from .correction import Correction


class Enhancer:
    """Even out the light and take the water's colour out of frames.

    `weights` is a safetensors file or its bytes; the default is the packaged enhancer.
    """

    def __init__(
        self, weights: WeightsSource = None, device: str = "cpu", *, float32: bool = False
    ) -> None:
        self.weights = Weights.open(weights, "enhancer")
        self.runtime = Runtime(self.weights.network(), device, float32)
        import_module(".rendering", __package__)  # now, so that no frame waits for the compiler

    def __call__(self, pixels: Pixels) -> Pixels:
        """A new array of the same shape: uint8, (height, width, 3) in RGB order or else grey."""
        return self.apply(self.estimate([pixels]), 0, pixels)

    def estimate(self, frames: Sequence[Pixels]) -> Correction:
        """The corrections for one or more frames of any sizes."""
        # Rounding depends on the batch. On a CPU it costs little for a frame to go alone, and so
        # not depend on its neighbours.
        batches = [[frame] for frame in frames] if self.runtime.device.type == "cpu" else [frames]
        return Correction.gathered([self.runtime(batch) for batch in batches])

    @staticmethod
    def apply(
        correction: Correction, index: int, pixels: Pixels, *, in_place: bool = False
    ) -> Pixels:
        """Enhance frame `index` of an estimate, at any size. Grey frames stay grey."""
        if pixels.ndim == 3 and not is_grey(pixels):
            return correction.apply(index, pixels, in_place=in_place)
        colour = pixels.copy() if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
        grey = cv2.cvtColor(correction.apply(index, colour, in_place=True), cv2.COLOR_RGB2GRAY)
        return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB, colour) if pixels.ndim == 3 else grey


def is_grey(rgb: Pixels) -> bool:
    """Whether the channels are equal, as in a monochrome camera's frames saved as colour."""
    sample = rgb[:: max(len(rgb) // 16, 1), :: max(rgb.shape[1] // 16, 1)]
    return all(np.array_equal(p[..., 1], p[..., c]) for p in (sample, rgb) for c in (0, 2))
