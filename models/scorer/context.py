"""What no normalised patch can show: colour and contrast, place by place and over the frame."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..tensors import luma
from .patches import CELL

FLOOR = 3e-6
"""About the energy that rounding to 8 bits leaves in a band."""


class Spectrum(nn.Module):
    """Each cell's mean and contrast, band by band of its cosine transform.

    Sharpness, haze and noise are all ratios between bands, and so differences between these
    logarithms. A network that is left to find them in the pixels learns far slower.
    """

    cosines: Tensor
    grey_bands: Tensor
    colour_bands: Tensor

    def __init__(self) -> None:
        super().__init__()
        frequency = torch.arange(CELL)
        cosines = F.normalize(torch.cos(frequency[:, None] * (frequency + 0.5) * torch.pi / CELL))
        band = torch.bucketize(frequency, torch.tensor([1, 2, 3, 5]), right=True)
        octave = torch.bucketize(frequency, torch.tensor([1, 2, 4]), right=True)
        for name, constant in {
            "cosines": torch.kron(cosines, cosines) / CELL,
            "grey_bands": bands(CELL * band[:, None] + band),
            "colour_bands": bands(torch.maximum(octave[:, None], octave)),
        }.items():
            self.register_buffer(name, constant, persistent=False)
        means, peaks, margins = 4, 2, 2
        self.channels = means + len(self.grey_bands) + 3 * len(self.colour_bands) + peaks + margins

    def forward(self, cells: Tensor) -> Tensor:
        """From the frames' cells, to (frames, channels, rows, columns)."""
        grey = luma(cells)
        with torch.autocast(cells.device.type, enabled=False):
            # Red, which water takes first, and the two opponent colours.
            red, green, blue = cells.flatten(3).unbind(1)
            colours = torch.stack([red, red - green, red.lerp(green, 0.5) - blue], 1)
            means, energies = [], []
            for planes, chosen in (grey.flatten(3), self.grey_bands), (colours, self.colour_bands):
                waves = self.cosines @ planes
                means.append(3 * waves[:, :, 0] - 1)
                energies.append((chosen @ waves.square_()).flatten(1, 2))
            mean = grey.mean(2)
            energies += [(peak - mean).square().flatten(2) for peak in (grey.amax(2), grey.amin(2))]
            # How near a channel comes to clipping.
            values = cells.flatten(1, 2).flatten(2)
            energies += [values.amin(1, True).square(), (1 - values.amax(1, True)).square()]
            contrasts = (torch.cat(energies, 1) + FLOOR).log() / 3 + 3
            return torch.cat([*means, contrasts], 1).unflatten(2, cells.shape[3:])


def bands(labels: Tensor) -> Tensor:
    """A row of ones and zeros for each label but the lowest, which is the cell's mean."""
    return (labels.unique()[1:, None] == labels.flatten()).float()


class Context(nn.Module):
    """The mean and deviation of every map over the whole frame."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.BatchNorm1d(2 * channels, eps=0.01), nn.Linear(2 * channels, width), nn.SiLU()
        )

    def forward(self, maps: Sequence[Tensor], frames: int) -> Tensor:
        """From several (frames × patches, channels, height, width), to (frames, width)."""
        statistics = []
        for features in maps:
            places = features.permute(0, 2, 3, 1).reshape(frames, -1, features.shape[1]).float()
            mean = places.mean(1)
            statistics += [mean, (places.square().mean(1) - mean.square() + 0.01).log() / 2]
        return self.layers(torch.cat(statistics, 1))
