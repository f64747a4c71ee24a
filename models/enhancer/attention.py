"""Channel attention for the U-Net."""

from torch import Tensor, nn


class ChannelAttention(nn.Module):
    """Rescale each channel by a weight learned from all the channels' means (eq. 1-3)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = max(channels // 16, 8)
        self.weigh = nn.Sequential(
            nn.Linear(channels, hidden), nn.ReLU(), nn.Linear(hidden, channels), nn.Sigmoid()
        )

    def forward(self, features: Tensor) -> Tensor:
        """The input and the result are (frames, channels, height, width)."""
        return features * self.weigh(features.mean((2, 3)))[..., None, None]
