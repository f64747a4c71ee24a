"""The Markovian discriminator (PatchGAN)."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from .unet import block


class Discriminator(nn.Module):
    """Judge, patch by patch, whether a picture is the reference for an input (eq. 10)."""

    def __init__(self) -> None:
        super().__init__()
        halvings = [
            block(nn.Conv2d(before, after, 4, 2, 1, bias=False), nn.LeakyReLU(0.2), attention=False)
            for before, after in pairwise([6, 32, 64, 128, 256])
        ]
        self.layers = nn.Sequential(*halvings, nn.Conv2d(256, 1, 3, padding=1))

    def forward(self, inputs: Tensor, candidates: Tensor) -> Tensor:
        """From two (n, 3, 256, 256) batches, logits (n, 1, 16, 16)."""
        return self.layers(2 * torch.cat([inputs, candidates], 1) - 1).float()
