"""The U-Net that estimates the terms of the imaging model."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from .attention import ChannelAttention


def block(
    layer: nn.Conv2d | nn.ConvTranspose2d, activation: nn.Module, attention: bool
) -> nn.Module:
    """The paper's CBLA (halving) and TBRA (doubling) modules."""
    layers = [layer, nn.BatchNorm2d(layer.out_channels), activation]
    return nn.Sequential(*layers, *([ChannelAttention(layer.out_channels)] if attention else []))


class UNet(nn.Module):
    """Halve the picture once for each of `widths`, then double it to 1/`stride` of its size."""

    def __init__(
        self, inputs: int, outputs: int, widths: Sequence[int], stride: int, attention: bool
    ) -> None:
        super().__init__()
        self.encoder = nn.ModuleList(
            block(nn.Conv2d(before, after, 4, 2, 1, bias=False), nn.LeakyReLU(0.2), attention)
            for before, after in pairwise([inputs, *widths])
        )
        self.decoder = nn.ModuleList()
        channels = widths[-1]
        for width in reversed(widths[max(stride.bit_length() - 2, 0) : -1]):
            layer = nn.ConvTranspose2d(channels, width, 4, 2, 1, bias=False)
            self.decoder.append(block(layer, nn.ReLU(), attention))
            channels = 2 * width
        self.head = (
            nn.ConvTranspose2d(channels, outputs, 4, 2, 1)
            if stride == 1
            else nn.Conv2d(channels, outputs, 3, padding=1, padding_mode="replicate")
        )

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """Maps (frames, outputs, height, width), and a summary (frames, widths[-1])."""
        features, skips = frames, []
        for halve in self.encoder:
            features = halve(features)
            skips.append(features)
        summary = skips.pop().mean((2, 3))
        for double in self.decoder:
            features = torch.cat([double(features), skips.pop()], 1)
        return self.head(features), summary
