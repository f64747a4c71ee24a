"""The attention module."""

import torch
from torch import Tensor, nn

from .fusion import bottleneck, global_max


class Attention(nn.Module):
    """Weigh the channels (eq. 8-11), then the places (eq. 12-15)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.channel = bottleneck(channels)
        self.spatial = nn.Conv2d(2, 1, 3, padding=1)

    def forward(self, features: Tensor) -> Tensor:
        """The input and the result are (patches, channels, height, width)."""
        channels = self.channel(global_max(features)) + self.channel(features.mean((2, 3)))
        features = features * channels.sigmoid()[..., None, None]
        places = torch.stack([features.amax(1), features.mean(1)], 1)
        return features * self.spatial(places).sigmoid()
