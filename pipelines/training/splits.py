"""Setting examples aside to judge on, a whole scene at a time."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from ..errors import UsageError
from .datasets import Opinion, Pair

Example = TypeVar("Example", Pair, Opinion)


@dataclass(frozen=True)
class Split(Generic[Example]):
    """Examples to learn from and examples to judge on. No scene is in both."""

    train: list[Example]
    held_out: list[Example]


def hold_out(examples: Sequence[Example], share: float, seed: int = 0) -> Split[Example]:
    """Set a random `share` of the scenes aside: at least one, and never all."""
    scenes = _shuffled_scenes(examples, seed, at_least=2)
    count = min(max(round(share * len(scenes)), 1), len(scenes) - 1)
    return _split(examples, set(scenes[:count]))


def folds(examples: Sequence[Example], count: int, seed: int = 0) -> list[Split[Example]]:
    """`count` splits that between them hold out every scene once."""
    if count < 2:
        raise UsageError(f"Cannot split into {count} folds. Ask for 2 or more.")
    scenes = _shuffled_scenes(examples, seed, at_least=count)
    return [_split(examples, set(scenes[fold::count])) for fold in range(count)]


def _shuffled_scenes(examples: Sequence[Example], seed: int, at_least: int) -> list[str]:
    scenes = sorted({example.scene for example in examples})
    if len(scenes) < at_least:
        raise UsageError(
            f"This split needs {at_least} scenes or more, and the data has {len(scenes)}."
        )
    random.Random(seed).shuffle(scenes)
    return scenes


def _split(examples: Sequence[Example], held_out: set[str]) -> Split[Example]:
    return Split(
        [example for example in examples if example.scene not in held_out],
        [example for example in examples if example.scene in held_out],
    )
