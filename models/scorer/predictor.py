"""The scorer, for plain arrays."""

from collections.abc import Sequence

import numpy as np

from ..pixels import Pixels
from ..runtime import Runtime
from ..weights import Weights, WeightsSource

BATCH = 8
"""Frames that the network sees at once on a CPU. More would no longer fit its cache."""


class Scorer:
    """Predict people's opinion of frames, from 0 (worst) to 1.

    `weights` is a safetensors file or its bytes; the default is the packaged scorer.
    """

    def __init__(
        self, weights: WeightsSource = None, device: str = "cpu", *, float32: bool = False
    ) -> None:
        self.weights = Weights.open(weights, "scorer")
        self.runtime = Runtime(self.weights.network(), device, float32)

    def __call__(self, pixels: Pixels) -> float:
        """The quality of a uint8 array, (height, width, 3) in RGB order or else grey."""
        return float(self.batch([pixels])[0])

    def batch(self, frames: Sequence[Pixels]) -> np.ndarray:
        """The qualities (frames,) of frames of any sizes."""
        return self.assess(frames)[0] if len(frames) else np.empty(0, np.float32)

    def assess(self, frames: Sequence[Pixels]) -> tuple[np.ndarray, np.ndarray]:
        """The qualities (frames,) and embeddings (frames, features) of one or more frames."""
        step = BATCH if self.runtime.device.type == "cpu" else 32 * BATCH
        found = [self.runtime(frames[i : i + step]) for i in range(0, len(frames), step)]
        return (
            np.concatenate([assessment.quality.cpu() for assessment in found]),
            np.concatenate([assessment.embedding.cpu() for assessment in found]),
        )
