"""What no normalised patch can show: the colour and contrast of the frame as a whole."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..tensors import luma

OCTAVES = 5
PLANES = 4


class Context(nn.Module):
    """Statistics of a frame's pixels, and of the branches' features over all its patches."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        inputs = PLANES * (3 * OCTAVES + 2) + 2 * channels
        self.layers = nn.Sequential(
            nn.BatchNorm1d(inputs, eps=0.01), nn.Linear(inputs, width), nn.SiLU()
        )

    def forward(self, frames: Tensor, stages: Sequence[Tensor]) -> Tensor:
        """From (frames, 3, height, width) and each stage's features, to (frames, width)."""
        statistics = contrasts(frames)
        for features in stages:
            places = (
                features.permute(0, 2, 3, 1).reshape(len(frames), -1, features.shape[1]).float()
            )
            mean = places.mean(1)
            statistics += [mean, (places.square().mean(1) - mean.square() + 0.01).log() / 2]
        return self.layers(torch.cat(statistics, 1))


def contrasts(frames: Tensor) -> list[Tensor]:
    """For each octave of brightness and colour: its mean, peak-weighted and typical contrast."""
    red, green, blue = frames.split(1, 1)
    planes = torch.cat([luma(frames), red, red - green, (red + green) / 2 - blue], 1).contiguous()
    statistics = []
    for _ in range(OCTAVES):
        corners = torch.stack([planes[..., y::2, x::2] for y in (0, 1) for x in (0, 1)])
        planes = corners.mean(0)
        energy = (corners - planes).square().sum(0)
        edges = (energy + 1e-5).sqrt()
        typical = F.adaptive_avg_pool2d(edges, min(12, edges.shape[2] // 2)).log().mean((2, 3))
        statistics += [edges.mean((2, 3)).log(), (energy.mean((2, 3)) + 1e-5).log() / 2, typical]
    return [*statistics, 5 * planes.mean((2, 3)), (planes.std((2, 3)) + 0.003).log()]
