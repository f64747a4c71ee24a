"""The model under evaluation: given weights, or a recipe to train anew for each fold or split."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...models.weights import Kind
from ..errors import UsageError
from ..storage import Address
from ..training.datasets import Opinion, Pair
from ..training.options import TrainingOptions, check_recipe
from ..weights import fetch_weights

FIXED_WEIGHTS = (
    "The same weights judged every part, so this shows only how much the figures vary with the "
    "pictures. It is not cross-validation: to train anew for each part, as the papers do, pass "
    "--recipe."
)


@dataclass(frozen=True)
class Subject:
    kind: Kind
    model: Address | None
    device: str
    recipe: str | None = None
    epochs: int | None = None
    seed: int = 0
    decomposer: Address | None = None

    def __post_init__(self) -> None:
        if self.recipe and self.model is not None:
            raise UsageError("--recipe trains its own weights, so --model has no use. Drop one.")
        for name in ("epochs", "decomposer"):
            if getattr(self, name) is not None and not self.recipe:
                raise UsageError(f"--{name} needs a --recipe to train by.")
        if self.recipe:
            check_recipe(self.kind, self.options().recipe)
        if self.device == "cuda":
            import torch

            if not torch.cuda.is_available():
                raise UsageError("--device is cuda, but torch finds no GPU. Pass --device cpu.")

    def fixed(self) -> tuple[bytes, str]:
        """The given weights, and a name that tells them from any others."""
        fetched = fetch_weights(self.model, self.kind)
        return fetched.content, f"{fetched.origin} ({fetched.weights.id})"

    def trained_on(self, examples: Sequence[Pair] | Sequence[Opinion]) -> tuple[bytes, str]:
        """New weights that have seen no other examples, and a name for how they were made."""
        from ..training.fitting import train_on

        weights = train_on(self.kind, examples, self.options())
        epochs = weights.provenance["settings"]["schedule.epochs"]
        return (
            weights.content,
            f"recipe {self.recipe}, from scratch for each part, epochs: {epochs}",
        )

    def options(self) -> TrainingOptions:
        assert self.recipe
        return TrainingOptions(
            recipe=self.recipe,
            epochs=self.epochs,
            seed=self.seed,
            from_scratch=True,
            decomposer=self.decomposer,
            device="cuda" if self.device == "cuda" else "cpu",
        )
