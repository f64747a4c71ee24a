"""Variations that leave a training example true."""

import torch
from torch import Tensor
from torch.nn import functional as F

from ..pixels import Size
from ..tensors import uniform


def chance(frames: Tensor, probability: float) -> Tensor:
    """True for about that share of the frames, as (frames, 1, 1, 1)."""
    return uniform(frames, 0, 1) < probability


def reframe(frames: Tensor, size: Size, smallest: float, turned: float = 0) -> Tensor:
    """Random crops, down to `smallest` of each side, mirrored at random and resized to `size`.

    A share `turned` is also put on its side, or upside down. Channels stay aligned, so pictures
    that belong together are passed as one.
    """
    scale = uniform(frames, smallest, 1, channels=2)
    shift = (1 - scale) * uniform(frames, -1, 1, channels=2)
    flips = torch.cat([chance(frames, 0.5), chance(frames, turned / 2)], 1)
    scale = torch.diag_embed(torch.where(flips, -scale, scale).flatten(1))
    scale = torch.where(chance(frames, turned / 2)[:, 0], scale.flip(2), scale)
    shape = [len(frames), frames.shape[1], size[1], size[0]]
    grid = F.affine_grid(torch.cat([scale, shift[..., 0]], 2), shape, align_corners=False)
    return F.grid_sample(frames, grid, padding_mode="border", align_corners=False)


def crop(frames: Tensor, size: Size) -> Tensor:
    """One random window of `size`, at the frames' own scale."""
    left, top = (int(torch.randint(frames.shape[3 - i] - size[i] + 1, ())) for i in (0, 1))
    return frames[..., top : top + size[1], left : left + size[0]]
