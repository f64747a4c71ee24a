"""Batches of frames as torch sees them: (frames, 3, height, width), with values 0 to 1."""

import numpy as np
import torch
from torch import Tensor


def to_frames(pixels: np.ndarray | Tensor, device: torch.device | str = "cpu") -> Tensor:
    """From uint8 (frames, height, width, 3)."""
    return torch.asarray(pixels, device=device).permute(0, 3, 1, 2) / 255


def to_pixels(frames: Tensor) -> np.ndarray:
    """To uint8 (frames, height, width, 3)."""
    return (255 * frames.clamp(0, 1)).round().byte().permute(0, 2, 3, 1).contiguous().cpu().numpy()


def luma(frames: Tensor) -> Tensor:
    """(frames, 1, height, width)"""
    red, green, blue = frames.split(1, 1)
    return 0.299 * red + 0.587 * green + 0.114 * blue


def blur(frames: Tensor, sigma: Tensor | float, radius: int | None = None) -> Tensor:
    """A Gaussian blur, by one `sigma` or by one (frames, 1, 1, 1) for each frame.

    At these sizes two matrix products beat a convolution, and need no padding at the edges.
    """

    def weights(length: int) -> Tensor:
        position = torch.arange(length, device=frames.device)
        distance = (position[:, None] - position).abs()
        exponent = -0.5 * (distance / sigma) ** 2
        # Weights too small to matter would be denormal, which CPUs multiply very slowly.
        outside = exponent < -20 if radius is None else distance > radius
        return exponent.masked_fill(outside, -torch.inf).softmax(-1)

    return weights(frames.shape[2]) @ frames @ weights(frames.shape[3]).mT


def uniform(frames: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    """A random number (frames, channels, 1, 1) for each frame, from torch's own generator."""
    return frames.new_empty(len(frames), channels, 1, 1).uniform_(low, high)
