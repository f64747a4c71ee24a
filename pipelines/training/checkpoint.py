"""A training run so far."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field

import numpy as np
import safetensors.numpy


@dataclass(frozen=True)
class Epoch:
    number: int
    """From 1. Epoch 0 is the validation of the weights that fine-tuning starts from."""
    training: dict[str, float]
    validation: dict[str, float]
    """The first figure decides which epoch is best. Empty if nothing is held out."""

    @property
    def merit(self) -> float:
        return next(iter(self.validation.values()), 0.0)


def best_of(history: list[Epoch]) -> Epoch:
    """The best trained epoch, and of equals the latest."""
    return max((epoch for epoch in reversed(history) if epoch.number), key=lambda e: e.merit)


@dataclass(frozen=True)
class Checkpoint:
    history: list[Epoch]
    trainer: bytes = field(repr=False)
    best: bytes = field(repr=False)
    """The weights of the best epoch."""

    @property
    def epochs(self) -> int:
        return self.history[-1].number

    @property
    def start(self) -> Epoch | None:
        return None if self.history[0].number else self.history[0]

    def to_bytes(self) -> bytes:
        """One file, so that a kill cannot leave its parts out of step."""
        history = json.dumps([asdict(epoch) for epoch in self.history]).encode()
        parts = {"history": history, "trainer": self.trainer, "best": self.best}
        return safetensors.numpy.save({k: np.frombuffer(v, np.uint8) for k, v in parts.items()})

    @staticmethod
    def from_bytes(content: bytes) -> Checkpoint:
        parts = {name: part.tobytes() for name, part in safetensors.numpy.load(content).items()}
        history = [Epoch(**epoch) for epoch in json.loads(parts["history"])]
        return Checkpoint(history, parts["trainer"], parts["best"])
