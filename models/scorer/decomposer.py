"""The Decom-Net."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class DecomposerConfig:
    """The defaults are the paper's."""

    size: tuple[int, int] = (96, 96)
    """Of the crops that it learns from. It decomposes frames of any size."""
    width: int = 64
    depth: int = 5


class Decomposer(nn.Module):
    """Retinex decomposition: a frame is its reflectance times its illumination."""

    def __init__(self, config: DecomposerConfig) -> None:
        super().__init__()
        self.config = config
        self.layers = nn.Sequential(nn.Conv2d(4, config.width, 3, padding=1))
        for _ in range(config.depth):
            self.layers.extend([nn.Conv2d(config.width, config.width, 3, padding=1), nn.ReLU(True)])
        self.layers.append(nn.Conv2d(config.width, 4, 3, padding=1))

    def forward(self, frames: Tensor) -> Tensor:
        """From (n, 3, height, width), three channels of reflectance and one of illumination."""
        red, green, blue = frames.unbind(1)
        brightest = torch.maximum(torch.maximum(red, green), blue)
        inputs = torch.stack([red, green, blue, brightest], 3).permute(0, 3, 1, 2)
        return self.layers(inputs).float().sigmoid()
