"""The packaged recipes. Listing them does not import torch."""

from importlib.resources import files

from ..weights import Kind

RECIPES = files(str(__package__)) / "recipes"


def packaged_recipes(kind: Kind) -> list[str]:
    return sorted(file.name.removesuffix(".toml") for file in RECIPES.joinpath(kind).iterdir())
