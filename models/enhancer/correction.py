"""The inverted imaging model: estimated on a small copy of a frame, applied at any size."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ..pixels import Pixels


@dataclass(frozen=True)
class Correction:
    """J = tone(unmix · (gain × (mix · I) + offset)), for a batch of frames with values 0 to 1.

    Water turns a scene J into I = J·t + B·(1 − t), so the gain is 1/t and the offset B·(1 − 1/t).
    The other terms are the same all over a frame. `mix` lets a channel that the water has
    swallowed borrow texture from the others, and `unmix` gives back the saturation that this costs.
    """

    terms: Tensor
    """(frames, 6, height, width): the gain of red, green and blue, then their offsets."""
    mix: Tensor
    """(frames, 3, 3)"""
    unmix: Tensor
    """(frames, 3, 3)"""
    tone: Tensor
    """(frames, 2): the inner control points of a Bézier curve from black to white."""

    @staticmethod
    def local(gain: Tensor, offset: Tensor) -> Correction:
        """A gain and an offset alone."""
        identity = torch.eye(3, device=gain.device).expand(len(gain), 3, 3)
        straight = gain.new_tensor([1 / 3, 2 / 3]).expand(len(gain), 2)
        return Correction(torch.cat([gain, offset], 1), identity, identity, straight)

    @staticmethod
    def gathered(batches: list[Correction]) -> Correction:
        """As one batch, on the CPU."""
        parts = zip(*(vars(batch).values() for batch in batches), strict=True)
        return Correction(*(torch.cat(part).cpu() for part in parts))

    def __call__(self, frames: Tensor) -> Tensor:
        """Correct (frames, 3, height, width) differentiably, for training."""
        gain, offset = F.interpolate(self.terms, frames.shape[2:], mode="bilinear").chunk(2, 1)
        mixed = (self.mix @ frames.flatten(2)).view_as(frames)
        scene = self.unmix @ torch.addcmul(offset, gain, mixed).flatten(2)
        shown = scene.clamp(0, 1)
        linear, square, cube = bezier(self.tone)[..., None, None]
        toned = shown * (linear + shown * (square + shown * cube))
        # Part of any overshoot is kept, so that clipped pixels still have a gradient.
        return toned.add(scene - shown, alpha=0.25).view_as(frames)

    def apply(self, index: int, pixels: Pixels, *, in_place: bool = False) -> Pixels:
        """Correct an RGB picture of frame `index`, of any size. `in_place` may spare a copy."""
        from .rendering import render  # slow to import, and training has no use for it

        if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,):  # the pass checks no bounds
            raise ValueError(f"The frame is {pixels.dtype}, {pixels.shape}, and not 8-bit RGB.")
        # Colours run from 0 to 255 here, which scales the offsets and the curve.
        gain, offset = self.terms[index].chunk(2)
        coarse = torch.cat([gain, 255 * offset]).transpose(0, 1).numpy()
        lines = coarse.reshape(-1, coarse.shape[2])
        maps = cv2.resize(lines, (pixels.shape[1], len(lines))).reshape(len(coarse), 6, -1)
        mix, unmix = (tuple(map(tuple, matrix[index].numpy())) for matrix in (self.mix, self.unmix))
        tone = (bezier(self.tone[index]) / 255 ** torch.arange(3)).numpy()
        pixels = np.require(pixels, requirements=["C", "W"]) if in_place else pixels.copy()
        render(pixels, maps, mix, unmix, tuple(tone))
        return pixels


def bezier(tone: Tensor) -> Tensor:
    """From two control points, to the coefficients of x, x² and x³ along a new first axis.

    The curve runs from (0, 0) to (1, 1), and never falls while both points are in 0 to 1.
    """
    low, high = tone.unbind(-1)
    return torch.stack([3 * low, 3 * (high - 2 * low), 1 + 3 * (low - high)])
