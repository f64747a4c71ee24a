"""Photograph clear scenes through water. Randomness comes from torch's own generator."""

import torch
from torch import Tensor

from ..tensors import luma, uniform

GAMMA = 2.2


def strobe_lit(scenes: Tensor) -> Tensor:
    """As a towed camera in the dark sees scenes (n, 3, height, width): a fading pool of light."""
    x, y = coordinates(scenes)
    tilt = uniform(scenes, -0.1, 0.45) * y + uniform(scenes, -0.08, 0.08) * x
    distance = (1 + uniform(scenes, 0.05, 0.3) * (x * x + y * y)).sqrt() / (1 + tilt)
    aim_x, aim_y = uniform(scenes, -0.25, 0.25), uniform(scenes, -0.2, 0.4)
    off_axis = (x - aim_x) ** 2 + uniform(scenes, 0.5, 1.2) * (y - aim_y) ** 2
    beam = 0.03 + torch.exp(-uniform(scenes, 0.3, 2.2) * off_axis)

    # The light crosses the water twice, and the camera's white balance undoes part of the loss.
    path = 2 * uniform(scenes, 0.5, 3) * distance
    colour = torch.exp(-attenuation(scenes) * (path - uniform(scenes, 0.5, 1.5)))
    light = beam * colour / distance**2
    light = light / luma(light).amax((2, 3), keepdim=True)
    scattered = (1 - torch.exp(-0.2 * path)) * (0.4 + 0.6 * beam)
    backscatter = uniform(scenes, 0, 0.1) * water_colour(scenes) * scattered
    exposure = uniform(scenes, -2.3, 0.7).exp()
    return record(exposure * (scenes.clamp(min=0) ** GAMMA * light + backscatter))


def sunlit(scenes: Tensor) -> Tensor:
    """As a diver sees them by daylight: evenly lit, tinted, and veiled more in the distance."""
    x, y = coordinates(scenes)
    slope = uniform(scenes, -0.1, 0.4) * y + uniform(scenes, -0.1, 0.1) * x
    distance = uniform(scenes, 0.5, 4) * (1 - slope)
    daylight = torch.exp(-attenuation(scenes) * (distance + uniform(scenes, 0, 2)))
    transmission = torch.exp(-uniform(scenes, 0.02, 0.3) * distance)
    direct = scenes.clamp(min=0) ** GAMMA * daylight / daylight.amax((1, 2, 3), keepdim=True)
    veil = uniform(scenes, 0.08, 0.4) * water_colour(scenes)
    return record(uniform(scenes, 0.5, 1.1) * torch.lerp(veil, direct, transmission))


def coordinates(scenes: Tensor) -> tuple[Tensor, Tensor]:
    """From −1 to 1, rightwards (width,) and downwards (height, 1)."""
    y, x = (torch.linspace(-1, 1, side, device=scenes.device) for side in scenes.shape[2:])
    return x, y[:, None]


def attenuation(scenes: Tensor) -> Tensor:
    """Per metre, (n, 3, 1, 1), from clear ocean to coastal water, which swallows blue as well."""
    ranges = [(0.15, 0.45), (0.04, 0.08), (0.02, 0.14)]
    return torch.cat([uniform(scenes, *bounds) for bounds in ranges], 1)


def water_colour(scenes: Tensor) -> Tensor:
    """The linear colour (n, 3, 1, 1) of the light that water scatters back: blue to green."""
    colour = torch.cat([uniform(scenes, *bounds) for bounds in [(0, 0.3), (0.4, 1), (0.4, 1)]], 1)
    return colour / colour.amax(1, keepdim=True)


def record(radiance: Tensor) -> Tensor:
    """The sensor: shot noise, read noise, a black level, clipping and the gamma curve."""
    noise = uniform(radiance, 0, 0.004) * (radiance + 0.002).sqrt() * torch.randn_like(radiance)
    black = uniform(radiance, 0, 0.03)
    return (((radiance + noise).clamp(1e-6, 1) ** (1 / GAMMA) - black) / (1 - black)).clamp(min=0)
