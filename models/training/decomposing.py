"""The Decom-Net's objective, on pairs of one scene in low and in normal light."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from ..networks import Network
from ..tensors import luma, to_frames
from .augmentation import crop
from .objective import Batch, Loss, Objective


@dataclass(frozen=True)
class DecomposerLosses:
    """The weights of the terms, beside each picture's reconstruction from its own parts."""

    crossed: float = 0.001
    """Reconstruction with the other picture's reflectance."""
    shared_reflectance: float = 0.01
    smoothness: float = 0.1


class DecomposerObjective(Objective):
    def __init__(self, network: Network, weights: DecomposerLosses) -> None:
        super().__init__()
        self.network = network
        self.weights = weights

    def losses(self, batch: Batch) -> Iterator[Loss]:
        yield self.loss(self.network, crop(stacked(batch), self.network.config.size))

    def validate(self, network: Network, batches: Iterable[Batch]) -> dict[str, float]:
        totals = [self.loss(network, stacked(batch)).total for batch in batches]
        return {"negative_loss": -torch.stack(totals).mean().item()}

    def loss(self, network: Network, frames: Tensor) -> Loss:
        reflectance, illumination = network(frames).split([3, 1], 1)
        other = reflectance.roll(len(frames) // 2, 0)
        terms = {
            "reconstruction": 2 * F.l1_loss(reflectance * illumination, frames),
            "crossed": 2 * F.l1_loss(other * illumination, frames),
            "shared_reflectance": F.l1_loss(reflectance, other),
            "smoothness": 2 * roughness(illumination, luma(reflectance)),
        }
        weighted = [weight * terms[name] for name, weight in vars(self.weights).items()]
        return Loss("network", sum(weighted, terms["reconstruction"]), terms)


def stacked(batch: Batch) -> Tensor:
    """The dark pictures, then the normal ones."""
    return to_frames(torch.cat([batch["input"], batch["reference"]]), batch["input"].device)


def roughness(illumination: Tensor, reflectance: Tensor) -> Tensor:
    """How much the illumination changes where the reflectance has no edge."""
    changes = [
        illumination.diff(dim=axis).abs() * torch.exp(-10 * reflectance.diff(dim=axis).abs())
        for axis in (2, 3)
    ]
    return changes[0].mean() + changes[1].mean()
