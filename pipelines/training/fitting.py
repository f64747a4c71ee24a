"""Epoch after epoch, keeping the best weights. The same in one process as on each of Ray's."""

import math
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import distributed

from ...models.training.loop import Trainer
from ...models.training.objective import Objective
from ...models.weights import Kind, Weights
from ..errors import RunError
from .checkpoint import Checkpoint, Epoch, best_of
from .curriculum import Curriculum, Examples
from .feed import Feed
from .loading import checked_fingerprint, load
from .options import TrainingOptions
from .plan import Plan

CHECKPOINT_SECONDS = 15
"""The least time between checkpoints, which would otherwise cost more than a short epoch."""


@dataclass(frozen=True)
class Fitting:
    """All that a worker needs, but for the pixels."""

    plan: Plan
    objective: Objective
    curriculum: Curriculum
    fingerprint: str
    resumed: Checkpoint | None = None

    def run(self, feed: Feed, device: torch.device) -> Iterator[Checkpoint]:
        """Only the first worker validates and yields checkpoints. Its last is of the last epoch."""
        plan, schedule = self.plan, self.plan.recipe.schedule
        trainer = Trainer(self.objective, schedule, feed.steps, plan.seed, device)

        def validate() -> dict[str, float]:
            return trainer.validate(feed.validation()) if len(feed.held_out) else {}

        history, best, due = [], b"", -math.inf
        if self.resumed:
            trainer.restore(self.resumed.trainer)
            history, best = self.resumed.history, self.resumed.best
        elif plan.start and feed.rank == 0:
            history = [Epoch(0, {}, validate())]
        while trainer.epoch < schedule.epochs:
            figures = train_epoch(trainer, feed)
            if feed.rank:
                continue
            history = [*history, Epoch(trainer.epoch, figures, validate())]
            if best_of(history) is history[-1]:
                best = Weights.of(
                    trainer.averaged, plan.recipe.kind, self.provenance(history)
                ).content
            if time.monotonic() > due or trainer.epoch == schedule.epochs:
                yield Checkpoint(history, trainer.checkpoint(), best)
                due = time.monotonic() + CHECKPOINT_SECONDS

    def settings(self) -> dict[str, Any]:
        return self.plan.settings() | {
            "examples.fingerprint": self.fingerprint,
            "examples.training": self.curriculum.training,
            "examples.validation": len(self.curriculum.examples) - self.curriculum.training,
        }

    def provenance(self, history: list[Epoch]) -> dict[str, Any]:
        """Weights get passed around, so nothing here names a path, a machine or a person."""
        return {
            "recipe": self.plan.recipe.name,
            "epoch": history[-1].number,
            "validation": history[-1].validation,
            **({"validation_at_start": history[0].validation} if self.plan.start else {}),
            "settings": self.settings(),
        }


def train_epoch(trainer: Trainer, feed: Feed) -> dict[str, float]:
    began = time.perf_counter()
    try:
        figures = trainer.train_epoch(feed.training(trainer.seed, trainer.epoch))
    except FloatingPointError as error:
        raise RunError(f"Training failed in epoch {trainer.epoch}. {error}") from error
    figures["images_per_second"] = feed.steps * feed.batch_size / (time.perf_counter() - began)
    return figures | ({"replica_drift": replica_drift(trainer)} if feed.workers > 1 else {})


@torch.no_grad()
def replica_drift(trainer: Trainer) -> float:
    """The most by which any weight differs between workers. On like hardware it is 0."""
    own = torch.cat([value.flatten().float() for value in trainer.modules().state_dict().values()])
    first = own.clone()
    distributed.broadcast(first, 0)
    drift = (own - first).abs().max()
    distributed.all_reduce(drift, distributed.ReduceOp.MAX)
    return drift.item()


def train_on(kind: Kind, examples: Examples, options: TrainingOptions) -> Weights:
    """Train in this process, without Ray or MLflow, and return the best epoch's weights.

    Validation holds out some of `examples`, whatever their `split`. The packaged weights may have
    seen a public set's test pictures: pass `from_scratch` to measure on one.
    """
    plan = Plan.of(kind, options)
    unsplit: Any = [replace(e, split=None) if hasattr(e, "split") else e for e in examples]
    curriculum = Curriculum.of(unsplit, options.validation_share)
    objective = plan.objective()
    blocks = [
        load([row], curriculum.examples, plan.recipe.data.size) for row in range(len(examples))
    ]
    fitting = Fitting(plan, objective, curriculum, checked_fingerprint(blocks))
    cuda = options.device == "cuda" or (options.device == "auto" and torch.cuda.is_available())
    device = torch.device("cuda" if cuda else "cpu")
    (last,) = deque(fitting.run(Feed(blocks, curriculum, plan.recipe), device), maxlen=1)
    return Weights.open(last.best, kind)
