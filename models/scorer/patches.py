"""Local contrast normalisation and patch partition.

They work on cells: squares of `stride` × `stride` pixels, held as (frames, channels, pixels of a
cell, rows, columns). What varies slowly is then worked out once for a cell and not for each of its
pixels, and the first convolution finds the many channels that make it efficient.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from ..tensors import blur

PATCH, CELL = 64, 8


def to_cells(frames: Tensor, stride: int) -> Tensor:
    """From (frames, channels, height, width)."""
    squares = frames.unfold(2, stride, stride).unfold(3, stride, stride)
    return squares.permute(0, 1, 4, 5, 2, 3).flatten(2, 3).contiguous()


def from_cells(cells: Tensor, stride: int) -> Tensor:
    """A cell with a single value has it all over."""
    return F.pixel_shuffle(cells.expand(-1, -1, stride**2, -1, -1).flatten(1, 2), stride)


def normalise(cells: Tensor, context: bool) -> Tensor:
    """Take out the mean and deviation of a 7×7 Gaussian window (eq. 1-3), or of a whole cell.

    The result is (frames, channels × pixels of a cell, rows, columns). With `context`, the means
    and deviations follow as further channels.
    """

    def local_mean(values: Tensor) -> Tensor:
        if values.shape[2] > 1:
            return values.mean(2, keepdim=True)
        return blur(values[:, :, 0], 7 / 6, radius=3)[:, :, None]

    with torch.autocast(cells.device.type, enabled=False):
        mean = local_mean(cells)
        detail = cells - mean
        deviation = local_mean(detail * detail).sqrt() + 0.02
        removed = [4 * mean - 2, 2 * deviation.log() + 6] if context else []
        return torch.cat([view.flatten(1, 2) for view in (detail / deviation, *removed)], 1)


def partition(maps: Tensor, side: int) -> Tensor:
    """From (frames, channels, rows, columns) to (frames × patches, channels, side, side)."""
    tiles = maps.unfold(2, side, side).unfold(3, side, side)
    return tiles.permute(0, 2, 3, 4, 5, 1).flatten(0, 2).permute(0, 3, 1, 2)
