"""The Decom-Net."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .patches import CELL, from_cells, to_cells


@dataclass(frozen=True)
class DecomposerConfig:
    """The defaults are the paper's."""

    size: tuple[int, int] = (96, 96)
    """Of the crops that it learns from. It decomposes frames of any whole number of cells."""
    width: int = 64
    depth: int = 5
    stride: int = 1
    """The side of a cell. Above 1, the network estimates only the illumination, which is smooth,
    once for each cell. The reflectance is then the frame divided by it."""

    def __post_init__(self) -> None:
        if self.stride not in (1, CELL) or any(side % self.stride for side in self.size):
            raise ValueError(f"stride must be 1 or {CELL}, and size multiples of it")


class Decomposer(nn.Module):
    """Retinex decomposition: a frame is its reflectance times its illumination."""

    def __init__(self, config: DecomposerConfig) -> None:
        super().__init__()
        self.config = config
        self.layers = nn.Sequential(nn.Conv2d(4, config.width, 3, padding=1))
        for _ in range(config.depth):
            self.layers.extend([nn.Conv2d(config.width, config.width, 3, padding=1), nn.ReLU(True)])
        self.layers.append(nn.Conv2d(config.width, 4 if config.stride == 1 else 1, 3, padding=1))

    def forward(self, frames: Tensor) -> Tensor:
        """From (n, 3, height, width), three channels of reflectance and one of illumination."""
        stride = self.config.stride
        return torch.cat([from_cells(p, stride) for p in self.parts(to_cells(frames, stride))], 1)

    def parts(self, cells: Tensor) -> tuple[Tensor, Tensor]:
        """The reflectance and the illumination, as cells."""
        brightest = cells.flatten(1, 2).amax(1)
        inputs = torch.stack([*cells.mean(2).unbind(1), brightest], 3).permute(0, 3, 1, 2)
        estimate = self.layers(inputs).float().sigmoid()[:, :, None]
        if self.config.stride == 1:
            return estimate[:, :3], estimate[:, 3:]
        # Nothing reflects more light than falls on it, so that is at least the brightest value.
        # The floor keeps a black cell from dividing by zero.
        illumination = brightest[:, None, None].clamp(min=0.01) ** estimate
        return cells / illumination, illumination
