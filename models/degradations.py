"""Ways to make a frame worse, which a scorer must notice.

Each takes frames (n, 3, height, width) with values 0 to 1, and a strength (n, 1, 1, 1) from 0 (just
visible) to 1 (ruinous). Sizes are relative to the frame, so the look is the same at any resolution.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

from .tensors import blur, luma, uniform


def blurred(frames: Tensor, strength: Tensor) -> Tensor:
    return blur(frames, (0.003 + 0.012 * strength) * max(frames.shape[2:]))


def noisy(frames: Tensor, strength: Tensor) -> Tensor:
    grain = torch.randn_like(frames[..., :256, :256])
    grain = grain.lerp(grain[:, :1], uniform(frames, 0, 1) ** 2)  # some sensors' is grey
    deviation = 0.012 + 0.14 * strength**2
    return (frames + deviation * F.interpolate(grain, frames.shape[2:])).clamp(0, 1)


def hazy(frames: Tensor, strength: Tensor) -> Tensor:
    veil = 0.7 * frames.mean((2, 3), keepdim=True) + 0.3 * frames.new_tensor(
        [[[0.5]], [[0.7]], [[0.7]]]
    )
    return torch.lerp(frames, veil, 0.25 + 0.5 * strength)


def oversaturated(frames: Tensor, strength: Tensor) -> Tensor:
    return torch.lerp(luma(frames), frames, 2 + 2.5 * strength).clamp(0, 1)


def red_shifted(frames: Tensor, strength: Tensor) -> Tensor:
    """Red pushed past the other channels, as by an enhancer that overshoots."""
    red, others = frames.split([1, 2], 1)
    lack = (others.mean((1, 2, 3), keepdim=True) - red.mean((2, 3), keepdim=True)).clamp(min=0)
    red = red + lack + 0.12 + 0.25 * strength
    return torch.cat([red, others * (1 - 0.15 * strength)], 1).clamp(0, 1)


def haloed(frames: Tensor, strength: Tensor) -> Tensor:
    grey = luma(frames)
    edges = grey - blur(grey, 0.015 * max(frames.shape[2:]))
    return (frames + (3 + 4 * strength) * edges).clamp(0, 1)


DEGRADATIONS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "blur": blurred,
    "noise": noisy,
    "haze": hazy,
    "over-saturation": oversaturated,
    "red shift": red_shifted,
    "halos": haloed,
}
