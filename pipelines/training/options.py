"""What users can ask of a training run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...models.training.catalogue import packaged_recipes
from ...models.weights import Kind
from ..errors import UsageError
from ..storage import Address


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    """The options of `seasift train`, by the same names. docs/training.md describes them."""

    recipe: str = "default"
    epochs: int | None = None
    seed: int = 0
    validation_share: float | None = None
    start_from: Address | None = None
    from_scratch: bool = False
    decomposer: Address | None = None
    backbone: str | None = None

    workers: int = 1
    device: Literal["auto", "cpu", "cuda"] = "auto"
    address: str | None = None
    wait: float = 120
    out: Address | None = None
    register: str | None = None

    def __post_init__(self) -> None:
        if self.from_scratch and self.start_from is not None:
            raise UsageError("--from-scratch and --start-from contradict each other. Drop one.")
        for name, least in {"epochs": 1, "workers": 1, "seed": 0, "wait": 0}.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise UsageError(f"--{name} is {value}, but must be {least} or more.")
        if self.seed >= 2**32:
            raise UsageError(f"--seed is {self.seed}, but must be below {2**32}.")
        if self.validation_share is not None and not 0 <= self.validation_share < 1:
            raise UsageError(
                f"--validation-share is {self.validation_share:g}, but must be from 0 to below 1."
            )


def check_recipe(kind: Kind, name: str) -> None:
    """Refuse a recipe that is not there, without waiting for torch as reading one must."""
    packaged = packaged_recipes(kind)
    if name not in packaged and not (name.endswith(".toml") and Path(name).is_file()):
        raise UsageError(
            f"Cannot use the recipe {name}. Name a .toml file that exists, or one of "
            f"{', '.join(packaged)}."
        )
