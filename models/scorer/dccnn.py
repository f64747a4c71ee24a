"""The dual-channel convolutional network."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn

from ..tensors import luma
from .attention import Attention
from .branch import POOLED_STAGES, branch, convolutions
from .context import Context, Spectrum
from .decomposer import Decomposer, DecomposerConfig
from .fusion import FeatureFusion
from .patches import CELL, PATCH, from_cells, normalise, partition, to_cells
from .regression import Pooling

EMBEDDING = 32
"""The length of a frame's embedding, where the network has `context`."""
MOST_PENALTY = 0.5
"""The share of its score that a frame loses if it surely has artefacts."""

BRANCHES = {
    "both": ("reflectance", "illumination"),
    "reflectance": ("reflectance",),
    "illumination": ("illumination",),
    "rgb": ("rgb",),
}


@dataclass(frozen=True)
class DCCNNConfig:
    """The defaults are the paper's. It gives neither the size of a frame nor the widths."""

    size: tuple[int, int] = (256, 256)
    widths: tuple[int, int, int, int, int] = (16, 32, 32, 64, 64)
    depth: int = 2
    """Convolutions in a stage. A residual module has twice as many."""
    batch_norm: bool = False
    inputs: Literal["both", "reflectance", "illumination", "rgb"] = "both"
    fusion: bool = True
    attention: bool = True
    context: bool = False
    """Work on cells of 8×8 pixels, and give back what normalising them removes: their spectrum.
    Statistics of the whole frame then join each patch's features, and judge its artefacts."""
    decomposer: DecomposerConfig = field(default_factory=DecomposerConfig)

    def __post_init__(self) -> None:
        if any(side % PATCH or side < PATCH for side in self.size):
            raise ValueError(f"size must be multiples of the patch's {PATCH}")


class Assessment(NamedTuple):
    patches: Tensor
    """(frames, patches): people's opinion of each, 0 to 1."""
    artefacts: Tensor
    """(frames,): the log odds that the frame is over-enhanced or noisy."""
    embedding: Tensor
    """(frames, features): what the last layer saw, as a mean over the patches."""

    @property
    def quality(self) -> Tensor:
        """People reward contrast and colour, so too much of either needs a judge of its own."""
        return self.patches.mean(1) * (1 - MOST_PENALTY * self.artefacts.sigmoid())


class DCCNN(nn.Module):
    """Predict people's opinion of frames (n, 3, height, width) with values 0 to 1."""

    def __init__(self, config: DCCNNConfig) -> None:
        super().__init__()
        self.config = config
        self.decomposer = Decomposer(config.decomposer).requires_grad_(False)
        self.stride, self.parts = CELL if config.context else 1, BRANCHES[config.inputs]
        first = config.widths[0]
        if config.context:
            self.spectrum = Spectrum()
            # A cell's normalised values, then their mean and deviation.
            values = [(1 if part == "illumination" else CELL**2) + 2 for part in self.parts]
            self.stems = nn.ModuleList(
                convolutions(n + self.spectrum.channels, first, 1, config.batch_norm, side=1)
                for n in values
            )
            inputs = [first] * len(self.parts)
        else:
            inputs = [1 if part == "illumination" else 3 for part in self.parts]
        self.branches = nn.ModuleList(
            branch(count, config.widths, config.depth, config.batch_norm) for count in inputs
        )
        fused = POOLED_STAGES if config.fusion and config.inputs == "both" else ()
        self.fusions = nn.ModuleDict({str(i): FeatureFusion(config.widths[i]) for i in fused})
        width = config.widths[-1]
        self.attention = Attention(width * len(inputs)) if config.attention else nn.Identity()
        self.pooling = Pooling(width * len(inputs), width, config.batch_norm)
        if config.context:
            channels = self.spectrum.channels + len(inputs) * (first + sum(config.widths))
            self.context = Context(channels, 2 * width)
            self.artefacts = nn.Sequential(nn.Linear(4 * width, 64), nn.SiLU(), nn.Linear(64, 1))
            self.embed = nn.Sequential(
                nn.Linear(6 * width, 128), nn.SiLU(), nn.Linear(128, EMBEDDING), nn.SiLU()
            )
        self.regression = nn.Linear(EMBEDDING if config.context else 2 * width, 1)

    def forward(self, frames: Tensor) -> Assessment:
        stages = self.extract(self.patches(frames))
        features = self.pooling(self.attention(torch.cat(stages[-len(self.branches) :], 1)))
        with torch.autocast(frames.device.type, enabled=False):
            features = features.float().unflatten(0, (len(frames), -1))
            artefacts = features.new_full((len(frames),), -torch.inf)
            if self.config.context:
                whole = torch.cat([features.mean(1), self.context(stages, len(frames))], 1)
                artefacts = self.artefacts(whole).squeeze(1)
                whole = whole[:, None].expand(-1, features.shape[1], -1)
                features = self.embed(torch.cat([features, whole], 2))
            opinions = self.regression(features).squeeze(2).sigmoid()
            return Assessment(opinions, artefacts, features.mean(1))

    def patches(self, frames: Tensor) -> list[Tensor]:
        """The patches of the spectrum, if any, then for each branch."""
        cells, side = to_cells(frames, self.stride), PATCH // self.stride
        parts = self.decomposed(cells)
        if not self.config.context:
            return [partition(normalise(part, context=False), side) for part in parts]
        # Colour is in the spectrum, so the branches need only the pattern of light and shade.
        spectrum = partition(self.spectrum(cells), side)
        greys = [part if part.shape[1] == 1 else luma(part) for part in parts]
        return [spectrum] + [
            stem(torch.cat([partition(normalise(grey, context=True), side), spectrum], 1))
            for stem, grey in zip(self.stems, greys, strict=True)
        ]

    def decomposed(self, cells: Tensor) -> list[Tensor]:
        """What each branch looks at, as cells."""
        if self.config.inputs == "rgb":
            return [cells]
        if self.stride == self.config.decomposer.stride:
            reflectance, light = self.decomposer.parts(cells)
        else:
            both = to_cells(self.decomposer(from_cells(cells, self.stride)), self.stride)
            reflectance, light = both[:, :3], both[:, 3:].mean(2, keepdim=True)
        return [light if part == "illumination" else reflectance for part in self.parts]

    def extract(self, inputs: list[Tensor]) -> list[Tensor]:
        """The inputs, and then the features of each branch, stage by stage."""
        extracted, features = list(inputs), inputs[-len(self.branches) :]
        for index, stages in enumerate(zip(*self.branches, strict=True)):
            features = [stage(before) for stage, before in zip(stages, features, strict=True)]
            if str(index) in self.fusions:
                features[0] = self.fusions[str(index)](*features)
            extracted += features
        return extracted
