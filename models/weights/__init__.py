"""Weights as safetensors, with their configuration and provenance inside. Nothing is unpickled."""

from __future__ import annotations

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from safetensors import SafetensorError, deserialize

if TYPE_CHECKING:
    from ..networks import Network

Kind = Literal["decomposer", "enhancer", "scorer"]
WeightsSource = str | os.PathLike[str] | bytes | None

FORMAT = 1


@dataclass(frozen=True)
class Weights:
    """A weights file. Opening and checking one does not import torch."""

    kind: Kind
    config: dict[str, Any]
    provenance: dict[str, Any]
    content: bytes = field(repr=False)

    @staticmethod
    def open(source: WeightsSource, kind: Kind) -> Weights:
        """From a path, a file's bytes, or with None the packaged weights."""
        if source is None:
            source = files(__name__).joinpath(f"{kind}.safetensors").read_bytes()
        content = source if isinstance(source, bytes) else Path(source).read_bytes()
        try:
            deserialize(content)
            header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
            about = json.loads(header["__metadata__"]["seasift"])
        except (SafetensorError, KeyError) as error:
            raise ValueError(
                "This is not a whole safetensors file from `seasift train`."
            ) from error
        if about["format"] > FORMAT:
            raise ValueError("These weights come from a later seasift. Upgrade to use them.")
        if about["kind"] != kind:
            raise ValueError(f"These are weights for the {about['kind']}, not the {kind}.")
        return Weights(kind, about["config"], about["provenance"], content)

    @staticmethod
    def of(network: Network, kind: Kind, provenance: dict[str, Any]) -> Weights:
        from safetensors.torch import save

        config = asdict(network.config)
        about = {"format": FORMAT, "kind": kind, "config": config, "provenance": provenance}
        tensors = {name: value.cpu().contiguous() for name, value in network.state_dict().items()}
        return Weights.open(save(tensors, {"seasift": json.dumps(about)}), kind)

    @property
    def id(self) -> str:
        return identify(self.content)

    def network(self) -> Network:
        from safetensors.torch import load

        from ..networks import build

        network = build(self.kind, self.config)
        network.load_state_dict(load(self.content))
        return network


def identify(content: bytes) -> str:
    """The start of a file's SHA-256."""
    return hashlib.sha256(content).hexdigest()[:12]
