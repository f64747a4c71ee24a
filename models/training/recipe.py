"""Recipes: small TOML files that say what network to train, towards what, and for how long."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, field
from operator import gt
from pathlib import Path
from typing import Any, Literal

from ..configuration import configure
from ..networks import NETWORKS, Network
from ..weights import Kind
from .catalogue import RECIPES, packaged_recipes
from .decomposing import DecomposerLosses, DecomposerObjective
from .enhancing import EnhancerLosses, EnhancerObjective
from .objective import Objective
from .scoring import ScorerLosses, ScorerObjective

OBJECTIVES: dict[Kind, tuple[Any, type]] = {
    "decomposer": (DecomposerObjective, DecomposerLosses),
    "enhancer": (EnhancerObjective, EnhancerLosses),
    "scorer": (ScorerObjective, ScorerLosses),
}


@dataclass(frozen=True)
class Schedule:
    epochs: int = 100
    batch_size: int = 16
    learning_rate: float = 0.001
    decay: Literal["none", "exponential", "cosine"] = "none"
    weight_decay: float = 0.0
    momentum: float = 0.9
    """Adam's β₁."""
    settle_norm: float = 1.0
    """After this share of the steps, batch normalisation keeps its statistics. A small batch's own
    are noisy, and take away the very colour and brightness that a network may need to see."""
    averaging: float = 0.0
    """The saved weights are a moving average over about this share of all steps."""

    def __post_init__(self) -> None:
        if min(self.epochs, self.batch_size, self.learning_rate) <= 0:
            raise ValueError("epochs, batch_size and learning_rate must be above zero")
        if not (0 <= self.momentum < 1 and 0 <= self.settle_norm <= 1 and 0 <= self.averaging <= 1):
            raise ValueError("momentum, settle_norm and averaging must be from 0 to 1")


@dataclass(frozen=True)
class Data:
    size: tuple[int, int] = (256, 256)
    """Pictures are loaded at this size."""
    repeat: dict[str, int] = field(default_factory=dict)
    """Times in an epoch that an example is shown, by a pattern that its name matches."""

    def __post_init__(self) -> None:
        if min(self.size) < 1:
            raise ValueError("size must be above zero")
        if any(type(times) is not int or times < 1 for times in self.repeat.values()):
            raise ValueError("each repeat must be a whole number, from 1 up")


@dataclass(frozen=True)
class Recipe:
    kind: Kind
    name: str
    network: dict[str, Any] = field(default_factory=dict)
    losses: dict[str, Any] = field(default_factory=dict)
    schedule: Schedule = field(default_factory=Schedule)
    data: Data = field(default_factory=Data)

    def __post_init__(self) -> None:
        network = configure(NETWORKS[self.kind][1], self.network)
        losses, size = configure(OBJECTIVES[self.kind][1], self.losses), network.size
        if self.kind == "scorer" and bool(losses.artefacts) != network.context:
            raise ValueError("the loss artefacts must be above 0 with context, and 0 without")
        if self.kind == "decomposer" and any(side % network.stride for side in self.data.size):
            raise ValueError(f"the data's size must be multiples of the stride, {network.stride}")
        if self.kind == "scorer" and self.data.size != size:
            raise ValueError(
                f"the data's size must be the network's {size}, at which it will score"
            )
        if self.kind == "decomposer" and any(map(gt, size, self.data.size)):
            raise ValueError(
                f"the data's size must be at least that of the network's crops, {size}"
            )

    @staticmethod
    def open(kind: Kind, name: str) -> Recipe:
        """A packaged recipe by name, or a TOML file by path. Raises ValueError for a wrong one."""
        try:
            return configure(Recipe, read(kind, name) | {"kind": kind, "name": Path(name).stem})
        except (ValueError, OSError) as error:
            raise ValueError(f"Cannot use the recipe {name}: {error}.") from error

    def objective(self, network: Network) -> Objective:
        objective, losses = OBJECTIVES[self.kind]
        return objective(network, configure(losses, self.losses))


def read(kind: Kind, name: str) -> dict[str, Any]:
    """A recipe's settings, laid over those of the packaged recipe that it names as its `base`."""
    if name.endswith(".toml"):
        file = Path(name)
    elif name in packaged_recipes(kind):
        file = RECIPES.joinpath(kind, f"{name}.toml")
    else:
        raise ValueError(
            f"it is neither a .toml file nor one of {', '.join(packaged_recipes(kind))}"
        )
    settings = tomllib.loads(file.read_text("utf-8-sig"))
    if (base := settings.pop("base", None)) is None:
        return settings
    if base not in packaged_recipes(kind):
        raise ValueError(f"its base must be one of {', '.join(packaged_recipes(kind))}")
    merged = read(kind, base)
    for section, values in settings.items():
        merged[section] = merged.get(section, {}) | values if isinstance(values, dict) else values
    return merged
