"""The quality regression module."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..tensors import luma
from .branch import convolutions
from .fusion import global_max


class Pooling(nn.Module):
    """Reduce (patches, channels, height, width) to `2 × width` features for each patch.

    One path keeps maxima throughout, and the other means.
    """

    def __init__(self, channels: int, width: int, norm: bool) -> None:
        super().__init__()
        self.peaks = nn.Sequential(
            nn.MaxPool2d(2), convolutions(channels, width, 1, norm), nn.MaxPool2d(2)
        )
        self.means = nn.Sequential(
            nn.AvgPool2d(2), convolutions(channels, width, 1, norm), nn.AvgPool2d(2)
        )

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([global_max(self.peaks(features)), self.means(features).mean((2, 3))], 1)


class Context(nn.Module):
    """What no normalised patch can show: the colour and contrast of the frame as a whole."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.BatchNorm1d(56), nn.Linear(56, width), nn.SiLU())

    def forward(self, frames: Tensor) -> Tensor:
        """From (frames, 3, height, width) to (frames, width)."""
        small = F.adaptive_avg_pool2d(frames, 48)
        red, green, blue = small.split(1, 1)
        chroma = small.amax(1, keepdim=True) - small.amin(1, keepdim=True)
        opponents = [luma(small), red - green, (red + green) / 2 - blue, chroma]
        planes = torch.cat([small, *opponents], 1).contiguous()
        statistics = [planes.mean((2, 3))]
        for side in (48, 12, 4):
            planes = F.adaptive_avg_pool2d(planes, side)
            contrast = planes.diff(dim=2).abs().mean((2, 3)) + planes.diff(dim=3).abs().mean((2, 3))
            statistics += [(planes.std((2, 3)) + 0.003).log(), (contrast + 0.003).log()]
        statistics.append(planes.flatten(2).amin(2))
        return self.layers(torch.cat(statistics, 1))
