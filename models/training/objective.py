"""What the training loop needs to know about a network."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from torch import Tensor, nn

from ..networks import Network

Batch = dict[str, Tensor]
"""Pictures are uint8 (n, height, width, 3): `input` and `reference`, or `input` with its `mos`."""


class Loss(NamedTuple):
    learner: str
    """The module that learns from it: a key of `Objective.learners`."""
    total: Tensor
    terms: dict[str, Tensor]
    """What to plot."""


class Objective(nn.Module, ABC):
    """A network, with whatever else it takes to train it."""

    network: Network

    def learners(self) -> dict[str, nn.Module]:
        """The modules that have an optimiser each."""
        return {"network": self.network}

    @abstractmethod
    def losses(self, batch: Batch) -> Iterator[Loss]:
        """One loss for each learner. The loop takes a step on each before it asks for the next."""

    @abstractmethod
    def validate(self, network: Network, batches: Iterable[Batch]) -> dict[str, float]:
        """Figures on held-out data. The first decides the best checkpoint: higher is better."""
