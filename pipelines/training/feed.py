"""Batches for the loop, from examples that are already decoded."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

import numpy as np
import torch

from ...models.training.objective import Batch
from ...models.training.recipe import Recipe
from .curriculum import Curriculum
from .loading import Block

VALIDATION_BATCH = 16


class Feed:
    """One worker's share of each batch. The batches are the same for any number of workers."""

    def __init__(
        self,
        blocks: Iterable[Block],
        curriculum: Curriculum,
        recipe: Recipe,
        rank: int = 0,
        workers: int = 1,
    ) -> None:
        # These are views, so that the workers on a machine share the one copy in Ray's store.
        self.examples = {
            int(row): {
                name: block[name][i] for name in block.keys() & {"input", "reference", "mos"}
            }
            for block in blocks
            for i, row in enumerate(block["row"])
        }
        repeats = [
            next((n for names, n in recipe.data.repeat.items() if fnmatchcase(e.name, names)), 1)
            for e in curriculum.examples[: curriculum.training]
        ]
        self.shown = np.repeat(np.arange(curriculum.training), repeats)
        self.held_out = np.arange(curriculum.training, len(curriculum.examples))
        self.batch_size = recipe.schedule.batch_size
        self.steps = -(-len(self.shown) // self.batch_size)
        self.rank, self.workers = rank, workers

    def training(self, seed: int, epoch: int) -> Iterator[Batch]:
        """The last batch is filled from the first, so that even a handful of examples trains."""
        order = np.random.default_rng([seed, epoch]).permutation(self.shown)
        for rows in np.resize(order, (self.steps, self.batch_size)):
            yield self.batch(rows[self.rank :: self.workers])

    def validation(self) -> Iterator[Batch]:
        for first in range(0, len(self.held_out), VALIDATION_BATCH):
            yield self.batch(self.held_out[first : first + VALIDATION_BATCH])

    def batch(self, rows: np.ndarray) -> Batch:
        return {
            name: torch.from_numpy(np.stack([self.examples[row][name] for row in rows]))
            for name in self.examples[0]
        }
