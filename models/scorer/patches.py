"""Patch partition and local contrast normalisation."""

import torch
from torch import Tensor

from ..tensors import blur

PATCH = 64


def partition(frames: Tensor) -> Tensor:
    """From (frames, channels, height, width) to (frames × patches, channels, 64, 64)."""
    tiles = frames.unfold(2, PATCH, PATCH).unfold(3, PATCH, PATCH)
    return tiles.permute(0, 2, 3, 1, 4, 5).reshape(-1, frames.shape[1], PATCH, PATCH)


def normalise(patches: Tensor) -> Tensor:
    """Take out the mean and deviation of a 7×7 Gaussian window around each pixel (eq. 1-3)."""
    with torch.autocast(patches.device.type, enabled=False):
        detail = patches - blur(patches, 7 / 6, radius=3)
        return detail / (blur(detail.square(), 7 / 6, radius=3).sqrt() + 0.02)
