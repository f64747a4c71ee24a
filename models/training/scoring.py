"""The DC-CNN's objective, on pictures with an opinion score from 0 to 1."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from ..degradations import DEGRADATIONS
from ..networks import Network
from ..tensors import to_frames, uniform
from .augmentation import chance
from .objective import Batch, Loss, Objective


@dataclass(frozen=True)
class ScorerLosses:
    """The weights of the terms, and how pictures are varied. The defaults are the paper's."""

    patch: float = 1.0
    """Each patch is held to its picture's score (eq. 16)."""
    frame: float = 0.0
    """Only their mean is, so that open water and seabed may differ."""
    ranking: float = 0.0
    """A degraded copy must score below its source."""
    degraded: float = 0.25
    """The share of each batch that gets such a copy."""
    mirrored: float = 0.0


class ScorerObjective(Objective):
    def __init__(self, network: Network, weights: ScorerLosses) -> None:
        super().__init__()
        self.network = network
        self.weights = weights

    def losses(self, batch: Batch) -> Iterator[Loss]:
        mos = batch["mos"].float()
        frames = to_frames(batch["input"], mos.device)
        frames = torch.where(chance(frames, self.weights.mirrored), frames.flip(3), frames)
        copies = max(round(self.weights.degraded * len(mos)), 1) if self.weights.ranking else 0
        strength = uniform(frames[:copies], 0, 1)
        patches = self.network(torch.cat([frames, *degrade(frames[:copies], strength)])).patches
        quality, degraded = patches.mean(1).split([len(mos), copies])

        terms = {
            "patch": (patches[: len(mos)] - mos[:, None]).abs().mean(),
            "frame": F.smooth_l1_loss(quality, mos, beta=0.05),
        }
        if copies:
            # A poor picture has less to lose, so the margin is a share of its score.
            margin = (0.08 + 0.25 * strength.flatten()) * mos[:copies]
            terms["ranking"] = F.relu(degraded - quality[:copies] + margin).mean()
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


def degrade(frames: Tensor, strength: Tensor) -> list[Tensor]:
    """Each frame, as a batch of one, with one degradation chosen at random."""
    ways = list(DEGRADATIONS.values())
    with torch.autocast(frames.device.type, enabled=False):
        return [
            ways[int(way)](frames[i : i + 1], strength[i : i + 1])
            for i, way in enumerate(torch.randint(len(ways), (len(frames),)))
        ]
