"""The DC-CNN's objective, on pictures with an opinion score from 0 to 1."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from ..degradations import haloed, noisy, oversaturated, red_shifted
from ..networks import Network
from ..tensors import luma, to_frames, uniform
from .augmentation import chance
from .objective import Batch, Loss, Objective

ARTEFACTS = (red_shifted, noisy, noisy, haloed, haloed, oversaturated, oversaturated)
"""What would otherwise pass for detail and colour. The harder ones to tell come up more often."""


@dataclass(frozen=True)
class ScorerLosses:
    """The weights of the terms, and how pictures are varied. The defaults are the paper's."""

    patch: float = 1.0
    """Each patch is held to its picture's score (eq. 16)."""
    frame: float = 0.0
    """Only their mean is, so that open water and seabed may differ."""
    artefacts: float = 0.0
    """A copy with artefacts must be told from its source. For a network with `context`."""
    degraded: float = 0.25
    """The share of each batch that gets a copy, spoilt or not."""
    mirrored: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.degraded <= 1:
            raise ValueError("degraded must be from 0 to 1")


class ScorerObjective(Objective):
    def __init__(self, network: Network, weights: ScorerLosses) -> None:
        super().__init__()
        self.network = network
        self.weights = weights

    def losses(self, batch: Batch) -> Iterator[Loss]:
        mos = batch["mos"].float()
        frames = to_frames(batch["input"], mos.device)
        frames = torch.where(chance(frames, self.weights.mirrored), frames.flip(3), frames)
        count = int(self.weights.degraded * len(mos) + torch.rand(()))
        sources = varied(frames[: count if self.weights.artefacts else 0])
        copies = torch.cat([sources[:0], *map(spoilt, sources[:, None])])
        assessment = self.network(torch.cat([frames, copies]))
        patches = assessment.patches[: len(mos)]

        terms = {
            "patch": (patches - mos[:, None]).abs().mean(),
            "frame": F.smooth_l1_loss(patches.mean(1), mos, beta=0.05),
        }
        if self.weights.artefacts:
            # Some copies are left alone, and a grey one cannot be over-saturated.
            changed = (copies - sources).abs().mean((1, 2, 3)) > 0.005
            worse = torch.cat([torch.zeros_like(mos), changed])
            terms["artefacts"] = F.binary_cross_entropy_with_logits(assessment.artefacts, worse)
        weighted = [getattr(self.weights, name) * term for name, term in terms.items()]
        yield Loss("network", torch.stack(weighted).sum(), terms)

    def validate(self, network: Network, batches: Iterable[Batch]) -> dict[str, float]:
        from scipy.stats import spearmanr

        pairs = [
            torch.stack([network(to_frames(b["input"], b["mos"].device)).quality, b["mos"].float()])
            for b in batches
        ]
        quality, mos = torch.cat(pairs, 1).cpu()
        ranked = len(mos.unique()) > 1 and len(quality.unique()) > 1
        srocc = float(spearmanr(quality, mos)[0]) if ranked else 0.0  # pyright: ignore[reportArgumentType]
        return {"srocc": srocc, "error": F.l1_loss(quality, mos).item()}


def varied(frames: Tensor) -> Tensor:
    """Half are paled, some to grey. Or much texture with little colour would pass for halos."""
    colour = torch.where(chance(frames, 0.5), 1, uniform(frames, -0.3, 0.7).clamp(min=0))
    tint = colour.sign() * uniform(frames, -0.02, 0.02, channels=3)
    return (torch.lerp(luma(frames), frames, colour) + tint).clamp(0, 1)


def spoilt(frame: Tensor) -> Tensor:
    """A batch of one frame, in 8 bits, and most often with an artefact chosen at random."""
    way = int(torch.randint(len(ARTEFACTS) + 3, ()))
    with torch.autocast(frame.device.type, enabled=False):
        frame = ARTEFACTS[way](frame, uniform(frame, 0, 1)) if way < len(ARTEFACTS) else frame
    return frame.mul(255).round() / 255
