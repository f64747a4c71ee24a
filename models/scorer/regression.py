"""The quality regression module."""

import torch
from torch import Tensor, nn

from .branch import convolutions
from .fusion import global_max


class Pooling(nn.Module):
    """Reduce (patches, channels, height, width) to `2 × width` features for each patch.

    One path keeps maxima throughout, and the other means.
    """

    def __init__(self, channels: int, width: int, norm: bool) -> None:
        super().__init__()
        self.peaks = nn.Sequential(
            nn.MaxPool2d(2, ceil_mode=True),
            convolutions(channels, width, 1, norm),
            nn.MaxPool2d(2, ceil_mode=True),
        )
        self.means = nn.Sequential(
            nn.AvgPool2d(2, ceil_mode=True),
            convolutions(channels, width, 1, norm),
            nn.AvgPool2d(2, ceil_mode=True),
        )

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([global_max(self.peaks(features)), self.means(features).mean((2, 3))], 1)
