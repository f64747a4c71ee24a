"""The feature fusion module."""

from torch import Tensor, nn


def bottleneck(channels: int) -> nn.Module:
    """Two point-wise layers with a ReLU between them, for pooled features (patches, channels)."""
    hidden = max(channels // 4, 4)
    return nn.Sequential(nn.Linear(channels, hidden), nn.ReLU(), nn.Linear(hidden, channels))


def global_max(features: Tensor) -> Tensor:
    """(patches, channels). On channels-last features, pooling is far quicker than `amax`."""
    return nn.functional.adaptive_max_pool2d(features, 1).flatten(1)


class FeatureFusion(nn.Module):
    """Weigh reflectance against illumination features, channel by channel (eq. 4-7)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.from_mean = bottleneck(channels)
        self.from_max = bottleneck(channels)

    def forward(self, reflectance: Tensor, illumination: Tensor) -> Tensor:
        """Both inputs and the result are (patches, channels, height, width)."""
        both = reflectance + illumination
        first = self.from_mean(both.mean((2, 3))).sigmoid()
        second = self.from_max(global_max(both)).sigmoid()
        return reflectance * first[..., None, None] + illumination * second[..., None, None]
