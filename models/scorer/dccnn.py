"""The dual-channel convolutional network."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from .attention import Attention
from .branch import POOLED_STAGES, branch
from .context import Context
from .decomposer import Decomposer, DecomposerConfig
from .fusion import FeatureFusion
from .patches import PATCH, normalise, partition, shrunk
from .regression import Pooling

EMBEDDING = 32
"""The length of a frame's embedding, where the network has `context`."""

# The channels that each branch takes, of reflectance (0-2) and illumination (3), or of the frame.
BRANCH_CHANNELS = {
    "both": [slice(0, 3), slice(3, 4)],
    "reflectance": [slice(0, 3)],
    "illumination": [slice(3, 4)],
    "rgb": [slice(0, 3)],
}


@dataclass(frozen=True)
class DCCNNConfig:
    """The defaults are the paper's. It gives neither the size of a frame nor the widths."""

    size: tuple[int, int] = (256, 256)
    shrink: int = 0
    """Pixels by which the working copy is reduced again. How sharp one resampling leaves it depends
    on the frame's own size, and a second, always the same, evens that out."""
    widths: tuple[int, int, int, int, int] = (16, 32, 32, 64, 64)
    depth: int = 2
    """Convolutions in a stage. A residual module has twice as many."""
    stride: Literal[1, 2] = 1
    batch_norm: bool = False
    inputs: Literal["both", "reflectance", "illumination", "rgb"] = "both"
    fusion: bool = True
    attention: bool = True
    context: bool = False
    """Give back what local normalisation removes: each patch as it was, and the whole frame."""
    decomposer: DecomposerConfig = field(default_factory=DecomposerConfig)

    def __post_init__(self) -> None:
        sides = [side - self.shrink for side in self.size]
        if self.shrink < 0 or any(side % PATCH or side < PATCH for side in sides):
            raise ValueError(f"size, less shrink, must be multiples of the patch's {PATCH}")


class Assessment(NamedTuple):
    patches: Tensor
    """(frames, patches): the quality of each, 0 to 1."""
    embedding: Tensor
    """(frames, features): what the last layer saw, as a mean over the patches."""

    @property
    def quality(self) -> Tensor:
        return self.patches.mean(1)


class DCCNN(nn.Module):
    """Predict people's opinion of frames (n, 3, height, width) with values 0 to 1."""

    def __init__(self, config: DCCNNConfig) -> None:
        super().__init__()
        self.config = config
        self.decomposer = Decomposer(config.decomposer).requires_grad_(False)
        self.channels = BRANCH_CHANNELS[config.inputs]
        inputs = [(part.stop - part.start) * (2 if config.context else 1) for part in self.channels]
        self.branches = nn.ModuleList(
            branch(count, config.widths, config.depth, config.batch_norm, config.stride)
            for count in inputs
        )
        fused = POOLED_STAGES if config.fusion and config.inputs == "both" else ()
        self.fusions = nn.ModuleDict({str(i): FeatureFusion(config.widths[i]) for i in fused})
        width = config.widths[-1]
        self.attention = Attention(width * len(inputs)) if config.attention else nn.Identity()
        self.pooling = Pooling(width * len(inputs), width, config.batch_norm)
        if config.context:
            self.context = Context(len(inputs) * sum(config.widths), 2 * width)
            self.embed = nn.Sequential(
                nn.Linear(6 * width, 128), nn.SiLU(), nn.Linear(128, EMBEDDING), nn.SiLU()
            )
        self.regression = nn.Linear(EMBEDDING if config.context else 2 * width, 1)

    def forward(self, frames: Tensor) -> Assessment:
        frames = shrunk(frames, self.config.shrink) if self.config.shrink else frames
        stages = self.extract(frames)
        features = self.pooling(self.attention(torch.cat(stages[-len(self.branches) :], 1)))
        with torch.autocast(frames.device.type, enabled=False):
            features = features.float().unflatten(0, (len(frames), -1))
            if self.config.context:
                whole = torch.cat([features.mean(1), self.context(frames, stages)], 1)
                whole = whole[:, None].expand(-1, features.shape[1], -1)
                features = self.embed(torch.cat([features, whole], 2))
            return Assessment(self.regression(features).squeeze(2).sigmoid(), features.mean(1))

    def extract(self, frames: Tensor) -> list[Tensor]:
        """(frames × patches, channels, height, width) from each branch, stage by stage."""
        patches = partition(frames if self.config.inputs == "rgb" else self.decomposer(frames))
        views = [normalise(patches), *([4 * patches - 2] if self.config.context else [])]
        features = [
            torch.cat([view[:, part] for view in views], 1).to(memory_format=torch.channels_last)
            for part in self.channels
        ]
        extracted = []
        for index, stages in enumerate(zip(*self.branches, strict=True)):
            features = [stage(inputs) for stage, inputs in zip(stages, features, strict=True)]
            if str(index) in self.fusions:
                features[0] = self.fusions[str(index)](*features)
            extracted += features
        return extracted
