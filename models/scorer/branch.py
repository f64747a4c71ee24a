"""The sub-network that learns from reflectance, and again from illumination."""

from collections.abc import Sequence

from torch import Tensor, nn

POOLED_STAGES = (0, 2)
"""The stages that end in a pooling, and in the reflectance branch a fusion."""


def convolutions(inputs: int, outputs: int, count: int, norm: bool, side: int = 3) -> nn.Module:
    """`count` convolutions, each with its ReLU. Without padding a patch would not survive."""
    layers = nn.Sequential()
    for _ in range(count):
        convolution = nn.Conv2d(inputs, outputs, side, padding=side // 2, bias=not norm)
        nn.init.kaiming_uniform_(convolution.weight, a=1 if norm else 0.5)
        layers.extend([convolution, *([nn.BatchNorm2d(outputs)] if norm else []), nn.ReLU(True)])
        inputs = outputs
    return layers


class Residual(nn.Module):
    def __init__(self, body: nn.Module) -> None:
        super().__init__()
        self.body = body

    def forward(self, features: Tensor) -> Tensor:
        return features + self.body(features)


def branch(inputs: int, widths: Sequence[int], depth: int, norm: bool) -> nn.ModuleList:
    """Five stages of `depth` convolutions. Two end in a pooling, and three in a residual module."""
    stages = nn.ModuleList()
    for index, width in enumerate(widths):
        start = convolutions(inputs, width, depth, norm)
        if index in POOLED_STAGES:
            stages.append(nn.Sequential(start, nn.MaxPool2d(2)))
        else:
            stages.append(
                nn.Sequential(start, Residual(convolutions(width, width, 2 * depth, norm)))
            )
        inputs = width
    return stages
