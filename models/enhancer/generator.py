"""The generator: a U-Net whose output is put through the underwater imaging model."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from .correction import Correction
from .unet import UNet


@dataclass(frozen=True)
class GeneratorConfig:
    """The defaults are the paper's."""

    size: tuple[int, int] = (256, 256)
    widths: tuple[int, ...] = (32, 128, 256, 256, 256)
    stride: int = 1
    """Pixels of the working copy to one of the maps. Coarse maps cannot invent texture."""
    attention: bool = True
    imaging: Literal["k", "gain_offset", "none"] = "k"

    def __post_init__(self) -> None:
        scale = 2 ** len(self.widths)
        if any(side % scale or side < 2 * scale for side in self.size):
            raise ValueError(f"size must be multiples of {scale}, from {2 * scale} up")
        if self.stride.bit_count() != 1 or not 1 <= self.stride <= scale:
            raise ValueError(f"stride must be a power of two, at most {scale}")


class KModel(nn.Module):
    """J = K·I − K + b, where the U-Net estimates K (eq. 9)."""

    def __init__(self, config: GeneratorConfig) -> None:
        super().__init__()
        self.unet = UNet(3, 3, config.widths, config.stride, config.attention)
        self.b = nn.Parameter(torch.ones(()))

    def forward(self, frames: Tensor) -> Correction:
        k = 1 + self.unet(2 * frames - 1)[0].float()
        return Correction.local(gain=k, offset=self.b - k)


class NoModel(nn.Module):
    """The ablation: the U-Net paints J itself. At other sizes its change is added to the frame."""

    def __init__(self, config: GeneratorConfig) -> None:
        super().__init__()
        self.unet = UNet(3, 3, config.widths, config.stride, config.attention)

    def forward(self, frames: Tensor) -> Correction:
        painted = self.unet(2 * frames - 1)[0].float().sigmoid()
        seen = nn.functional.adaptive_avg_pool2d(frames, (painted.shape[2], painted.shape[3]))
        return Correction.local(gain=torch.ones_like(painted), offset=painted - seen)


class GainOffsetModel(nn.Module):
    """1/t and B are estimated apart, since smooth maps of those hold at any size, and K does not.

    A channel's range over the frame is a first estimate of both. The U-Net refines it.
    """

    NARROWEST_RANGE = 0.2  # any narrower, and stretching a channel would only show its noise

    def __init__(self, config: GeneratorConfig) -> None:
        super().__init__()
        self.unet = UNet(6, 8, config.widths, config.stride, config.attention)
        self.whole_frame = nn.Sequential(
            nn.Linear(config.widths[-1] + 30, 128), nn.SiLU(), nn.Linear(128, 26)
        )
        for parameter in [*self.unet.head.parameters(), *self.whole_frame[-1].parameters()]:
            nn.init.zeros_(parameter)

    def forward(self, frames: Tensor) -> Correction:
        ordered = frames[..., ::2, ::2].flatten(2).sort().values
        ranks = [round(q * (ordered.shape[2] - 1)) for q in (0.002, 0.1, 0.5, 0.9, 0.998)]
        quantiles = ordered[..., ranks]
        low = quantiles[..., :1]
        scale = 1 / (quantiles[..., -1:] - low).clamp(min=self.NARROWEST_RANGE)
        stretched = (frames - low[..., None]) * scale[..., None]

        maps, summary = self.unet(torch.cat([frames, stretched], 1) - 0.5)
        with torch.autocast(frames.device.type, enabled=False):
            ranges = torch.cat([quantiles, (quantiles - low) * scale], 1).flatten(1)
            whole = self.whole_frame(torch.cat([summary.float(), 4 * ranges - 2], 1)) / 2
            mix, unmix, level, tone = whole.split([9, 9, 6, 2], 1)
            identity = torch.eye(3, device=frames.device)
            mix = identity + mix.view(-1, 3, 3)
            # Light and haze change all channels alike, so each has a map of its own.
            colour, light, haze = (maps.float() / 2).split([6, 1, 1], 1)
            log_gain, veil = (colour / 2 + level[..., None, None]).chunk(2, 1)
            gain = torch.exp(2.5 * torch.tanh((log_gain + light) / 2.5))
            offset = (veil + haze) / 2 - gain * (mix @ (low * scale))[..., None]
            return Correction(
                terms=torch.cat([gain, offset], 1),
                mix=mix * scale.mT,
                unmix=identity + unmix.view(-1, 3, 3),
                tone=torch.sigmoid(2 * tone + tone.new_tensor([1 / 3, 2 / 3]).logit()),
            )


class Generator(nn.Module):
    """Estimate what undoes the water, from frames (n, 3, height, width) with values 0 to 1."""

    def __init__(self, config: GeneratorConfig) -> None:
        super().__init__()
        self.config = config
        models = {"k": KModel, "gain_offset": GainOffsetModel, "none": NoModel}
        self.imaging = models[config.imaging](config)

    def forward(self, frames: Tensor) -> Correction:
        return self.imaging(frames)
