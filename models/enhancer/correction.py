"""The inverted imaging model: estimated on a small copy of a frame, applied at any size."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ..pixels import Pixels

Array = TypeVar("Array", Tensor, np.ndarray)

BAND_PIXELS = 70_000
"""Frames are corrected in bands this small, so that float copies never leave the CPU's cache."""
STEPS_IN_CELL = 11
"""From one coarse row of the maps to the next. Where a frame has more rows, neighbours share."""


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
        toned = bezier(shown, self.tone[:, :1, None], self.tone[:, 1:, None])
        # Part of any overshoot is kept, so that clipped pixels still have a gradient.
        return toned.add(scene - shown, alpha=0.25).view_as(frames)

    def apply(self, index: int, pixels: Pixels, out: Pixels | None = None) -> Pixels:
        """Correct an RGB picture of frame `index`, of any size. `out` may be `pixels` itself."""
        height, width = pixels.shape[:2]
        terms = self.terms[index].permute(1, 2, 0).numpy()
        hold = max(height // (STEPS_IN_CELL * len(terms)), 1)
        coarse = widen(np.stack([terms[..., :3], 255 * terms[..., 3:]], 1), width)
        # A row of the maps is a blend of their coarse rows: two for most, and few more in a band.
        blend = cv2.resize(np.eye(len(terms), dtype=np.float32), (len(terms), -(-height // hold)))
        first, last = (blend > 0).argmax(1), len(terms) - (blend > 0)[:, ::-1].argmax(1)
        mix, unmix = self.mix[index].numpy(), self.unmix[index].numpy()
        curve = pairwise_table(255 * bezier(np.linspace(0, 1, 256), *self.tone[index].numpy()))

        out = np.empty(pixels.shape, np.uint8) if out is None else out
        step = min(max(BAND_PIXELS // (hold * width), 1), len(blend))
        # Every band goes through the same three buffers. Two have a second view.
        rgb, mixed = np.zeros((2, step * hold, width, 3), np.float32)
        by_map_row = mixed.reshape(step, hold, -1)
        byte_pairs = np.zeros((1, -(-rgb.size // 2)), np.uint16)
        shown = byte_pairs.view(np.uint8)[0, : rgb.size].reshape(rgb.shape)
        for top in range(0, len(blend), step):
            band, near = slice(top, top + step), slice(first[top], last[top : top + step][-1])
            rows = slice(top * hold, min((top + step) * hold, height))
            maps = (blend[band, near] @ coarse[near]).reshape(-1, 2, 1, 3 * width)
            rgb[: rows.stop - rows.start] = pixels[rows]
            cv2.transform(rgb, mix, mixed)
            by_map_row[: len(maps)] *= maps[:, 0]
            by_map_row[: len(maps)] += maps[:, 1]
            cv2.transform(mixed, unmix, rgb)
            cv2.threshold(rgb, 0, 0, cv2.THRESH_TOZERO, rgb)
            cv2.convertScaleAbs(rgb, shown)
            cv2.LUT(byte_pairs, curve, byte_pairs)
            out[rows] = shown[: rows.stop - rows.start]
        return out


def widen(coarse: np.ndarray, width: int) -> np.ndarray:
    """Interpolate (rows, maps, columns, 3) along its rows only, to (rows, maps × width × 3)."""
    lines = coarse.reshape(-1, *coarse.shape[2:])
    return cv2.resize(lines, (width, len(lines))).reshape(len(coarse), -1)


def pairwise_table(curve: np.ndarray) -> np.ndarray:
    """A look-up table that takes two bytes at once through `curve`, in the time of one."""
    levels = curve.round().astype(np.uint16)
    return (levels[:, None] << 8 | levels).ravel()


def bezier(x: Array, low: Array, high: Array) -> Array:
    """The cubic from (0, 0) to (1, 1). It never falls while both control points are in 0 to 1."""
    return x * (3 * low + x * (3 * (high - 2 * low) + x * (1 + 3 * (low - high))))
