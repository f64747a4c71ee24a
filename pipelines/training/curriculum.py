"""Which examples teach, and which judge the progress."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..errors import UsageError
from .datasets import Opinion, Pair
from .splits import hold_out

Examples = Sequence[Pair] | Sequence[Opinion]

SHARE, MOST_SCENES = 0.2, 200
"""What is held out for validation, unless the user or the table says otherwise."""

TRAINING = (None, "train", "training")
VALIDATION = ("validation", "val", "valid")
TEST = ("test", "testing")


@dataclass(frozen=True)
class Curriculum:
    examples: Sequence[Pair | Opinion]
    """First those to learn from, then those to validate on. Scores run from 0 to 1."""
    training: int
    """How many are to learn from."""
    notes: list[str]
    """What the user should know of how they were chosen."""

    @staticmethod
    def of(examples: Examples, share: float | None) -> Curriculum:
        opinions = [example for example in examples if isinstance(example, Opinion)]
        notes: list[str] = []
        if opinions:
            opinions = scaled(without_test_rows(opinions, notes), notes)
            training = [opinion for opinion in opinions if opinion.split in TRAINING]
            validation = [opinion for opinion in opinions if opinion.split in VALIDATION]
        else:
            training, validation = [e for e in examples if isinstance(e, Pair)], []

        if validation and share is not None:
            raise UsageError("The table names its validation rows. Drop --validation-share.")
        if not validation and share != 0:
            scenes = len({example.scene for example in training})
            if scenes < 2:
                raise UsageError(
                    "The data has a single scene, so none can be held out for validation. Add "
                    "more, or pass --validation-share 0."
                )
            # Not by the run's seed, so that runs with different seeds can be compared.
            split = hold_out(training, share or min(SHARE, MOST_SCENES / scenes))  # pyright: ignore[reportArgumentType]
            training, validation = split.train, split.held_out
        return Curriculum([*training, *validation], len(training), notes)

    def __str__(self) -> str:
        held_out = len(self.examples) - self.training
        counts = f"Examples: {self.training:,} to learn from, {held_out:,} to validate on."
        return " ".join([counts, *self.notes])


def without_test_rows(opinions: Sequence[Opinion], notes: list[str]) -> list[Opinion]:
    if strange := [o for o in opinions if o.split not in (*TRAINING, *VALIDATION, *TEST)]:
        raise UsageError(
            f"The split of {strange[0].name} is {strange[0].split!r}. "
            "Write train, validation or test."
        )
    taught = {opinion.scene for opinion in opinions if opinion.split in TRAINING}
    if not taught:
        raise UsageError("No row of the table is for training. Write train as the split of some.")
    if parted := taught & {o.scene for o in opinions if o.split not in TRAINING}:
        notes.append(
            f"Scenes both in training and out of it: {len(parted):,}, such as {min(parted)}. "
            "They will flatter the figures."
        )
    splits = [opinion.split for opinion in opinions]
    if None in splits and {"train", "training"} & set(splits):
        notes.append(f"Rows with an empty split, taken as train: {splits.count(None):,}.")
    seen = [opinion for opinion in opinions if opinion.split not in TEST]
    if len(seen) < len(opinions):
        notes.append(f"Test rows left out: {len(opinions) - len(seen):,}.")
    return seen


def scaled(opinions: list[Opinion], notes: list[str]) -> list[Opinion]:
    low, high = min(o.mos for o in opinions), max(o.mos for o in opinions)
    if low == high:
        raise UsageError(f"Every score is {low:g}. The scorer needs better and worse pictures.")
    if low >= 0 and high <= 1:
        return opinions
    notes.append(f"Scores from {low:g} to {high:g} are scaled to run from 0 to 1.")
    return [replace(opinion, mos=(opinion.mos - low) / (high - low)) for opinion in opinions]
