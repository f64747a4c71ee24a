"""The three networks, built from the settings in a recipe or a weights file."""

from collections.abc import Mapping
from typing import Any

from .configuration import configure
from .enhancer.generator import Generator, GeneratorConfig
from .scorer.dccnn import DCCNN, DCCNNConfig
from .scorer.decomposer import Decomposer, DecomposerConfig
from .weights import Kind

Network = Generator | DCCNN | Decomposer

NETWORKS: dict[Kind, tuple[Any, type]] = {
    "decomposer": (Decomposer, DecomposerConfig),
    "enhancer": (Generator, GeneratorConfig),
    "scorer": (DCCNN, DCCNNConfig),
}


def build(kind: Kind, settings: Mapping[str, Any]) -> Network:
    """An untrained network. Settings left out are the paper's."""
    network, config = NETWORKS[kind]
    return network(configure(config, settings))
