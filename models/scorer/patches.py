"""Patch partition and local contrast normalisation."""

import torch
from torch import Tensor

from ..tensors import blur

PATCH = 64


def shrunk(frames: Tensor, by: int) -> Tensor:
    """Reduce height and width `by` so many pixels. Each is the mean of the area that it covers."""

    def weights(length: int) -> Tensor:
        edges = torch.linspace(0, length, length - by + 1, device=frames.device)[:, None]
        covered = (edges - torch.arange(length, device=frames.device)).clamp(0, 1).diff(dim=0)
        return covered * (length - by) / length

    with torch.autocast(frames.device.type, enabled=False):
        return weights(frames.shape[2]) @ frames @ weights(frames.shape[3]).T


def partition(frames: Tensor) -> Tensor:
    """From (frames, channels, height, width) to (frames × patches, channels, 64, 64)."""
    tiles = frames.unfold(2, PATCH, PATCH).unfold(3, PATCH, PATCH)
    return tiles.permute(0, 2, 3, 1, 4, 5).reshape(-1, frames.shape[1], PATCH, PATCH)


def normalise(patches: Tensor) -> Tensor:
    """Take out the mean and deviation of a 7×7 Gaussian window around each pixel (eq. 1-3)."""
    with torch.autocast(patches.device.type, enabled=False):
        detail = patches - blur(patches, 7 / 6, radius=3)
        return detail / (blur(detail.square(), 7 / 6, radius=3).sqrt() + 0.02)
