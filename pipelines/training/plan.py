"""What to train and where it starts: a recipe with the user's options applied."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import torch

from ...models.configuration import configure
from ...models.networks import NETWORKS, build
from ...models.training.objective import Objective
from ...models.training.recipe import OBJECTIVES, Recipe
from ...models.weights import Kind
from ..errors import RunError, UsageError
from ..weights import FetchedWeights, fetch_weights
from .options import TrainingOptions


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    seed: int
    start: FetchedWeights | None
    """None from scratch."""
    decomposer: FetchedWeights | None
    """The scorer's Decom-Net, unless it is the one inside the starting weights."""

    @staticmethod
    def of(kind: Kind, options: TrainingOptions) -> Plan:
        recipe = open_recipe(kind, options.recipe)
        start = starting_weights(recipe, options)
        if start and options.recipe == "default":
            recipe = open_recipe(kind, "fine-tune")
        if options.epochs is not None:
            recipe = replace(recipe, schedule=replace(recipe.schedule, epochs=options.epochs))
        if options.backbone is not None:
            if not losses(recipe).get("perceptual"):
                raise UsageError(
                    f"The recipe {recipe.name} has no perceptual loss. Drop --backbone."
                )
            recipe = replace(recipe, losses=recipe.losses | {"backbone": options.backbone})

        decomposer = None
        if kind == "scorer":
            if start and options.decomposer is None:
                config = start.weights.config["decomposer"]
            else:
                decomposer = fetch_weights(options.decomposer, "decomposer")
                config = decomposer.weights.config
            recipe = replace(recipe, network=recipe.network | {"decomposer": config})
        check_batch(recipe, options.workers)
        return Plan(recipe, options.seed, start, decomposer)

    def __str__(self) -> str:
        recipe = self.recipe
        start = f"from {described(self.start)}" if self.start else "from scratch"
        decomposer = (
            f" Its decomposer is from {described(self.decomposer)}." if self.decomposer else ""
        )
        return f"Training the {recipe.kind} {start}, by the recipe {recipe.name}.{decomposer}"

    def settings(self) -> dict[str, Any]:
        """All that decides the result, beside the data. Weights go by their id, never a path."""
        recipe = self.recipe
        decomposer = self.decomposer.weights.id if self.decomposer else "that of the start"
        sections = {
            "network": network(recipe.kind, recipe.network),
            "losses": losses(recipe),
            "schedule": asdict(recipe.schedule),
            "data": asdict(recipe.data),
        }
        return {
            "kind": recipe.kind,
            "seed": self.seed,
            "start": self.start.weights.id if self.start else "scratch",
            **({"decomposer": decomposer} if recipe.kind == "scorer" else {}),
            **{
                f"{part}.{name}": v
                for part, values in sections.items()
                for name, v in values.items()
                if name != "decomposer"  # whose id says it all
            },
        }

    def objective(self) -> Objective:
        """The network as it starts, with whatever else trains it."""
        torch.manual_seed(self.seed)
        learner = build(self.recipe.kind, self.recipe.network)
        state = self.start.weights.network().state_dict() if self.start else learner.state_dict()
        if self.decomposer:
            state = {name: v for name, v in state.items() if not name.startswith("decomposer.")}
            state |= self.decomposer.weights.network().state_dict(prefix="decomposer.")
        learner.load_state_dict(state)
        try:
            return self.recipe.objective(learner)
        except (OSError, ValueError) as error:
            raise RunError(
                f"Cannot load {losses(self.recipe)['backbone']}, the perceptual loss's backbone, "
                "from the Hugging Face hub or its cache. Download it on a connected machine, or "
                f"name another VGG with --backbone. The cause: {error}"
            ) from error


def open_recipe(kind: Kind, name: str) -> Recipe:
    try:
        return Recipe.open(kind, name)
    except ValueError as error:
        raise UsageError(str(error)) from error


def check_batch(recipe: Recipe, workers: int) -> None:
    # A scorer's context is normalised over a worker's frames, and one frame has no spread.
    least = 2 if recipe.network.get("context") and recipe.schedule.settle_norm > 0 else 1
    if (size := recipe.schedule.batch_size) < least * workers:
        raise UsageError(
            f"The recipe's batch_size is {size}, and each worker needs {least} of it. Raise it to "
            f"{least * workers}{', or pass fewer --workers' if workers > 1 else ''}."
        )


def starting_weights(recipe: Recipe, options: TrainingOptions) -> FetchedWeights | None:
    if options.from_scratch:
        return None
    start = fetch_weights(options.start_from, recipe.kind)
    wanted, found = (network(recipe.kind, c) for c in (recipe.network, start.weights.config))
    # The same layers serve at any size, and around any decomposer.
    misfits = [
        f"{name} is {found[name]}, not {wanted[name]}"
        for name in wanted
        if name not in ("size", "decomposer") and wanted[name] != found[name]
    ]
    if misfits and options.start_from is not None:
        raise UsageError(
            f"{start.origin} is not the network of the recipe {recipe.name}: {'; '.join(misfits)}. "
            "Name the recipe that made it with --recipe."
        )
    return None if misfits else start


def network(kind: Kind, settings: Mapping[str, Any]) -> dict[str, Any]:
    return asdict(configure(NETWORKS[kind][1], settings))


def losses(recipe: Recipe) -> dict[str, Any]:
    return asdict(configure(OBJECTIVES[recipe.kind][1], recipe.losses))


def described(fetched: FetchedWeights) -> str:
    origin = "the packaged weights" if fetched.origin == "packaged" else fetched.origin
    return f"{origin} ({fetched.weights.id})"
