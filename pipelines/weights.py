"""Find the weights that a user names."""

from dataclasses import dataclass

from ..models.weights import Kind, Weights
from .errors import UsageError
from .registry import Registry
from .storage import Address, Location


@dataclass(frozen=True)
class FetchedWeights:
    weights: Weights
    origin: str
    """`packaged`, a path or URL, or `models:/NAME/VERSION` with any alias resolved."""

    @property
    def content(self) -> bytes:
        return self.weights.content


def in_registry(model: Address | None) -> bool:
    return str(model).startswith("models:")


def fetch_weights(model: Address | None, kind: Kind) -> FetchedWeights:
    """`model` is a path, a URL or a name in the registry. None means the packaged weights."""
    if model is None:
        return FetchedWeights(Weights.open(None, kind), "packaged")
    if in_registry(model):
        registry = Registry()
        version = registry.resolve(str(model))
        if version.kind != kind:
            raise UsageError(
                f"Cannot use {model} as the {kind}: it is a registered {version.kind}."
            )
        return FetchedWeights(registry.download(version), version.uri)
    location = Location.of(model)
    try:
        return FetchedWeights(Weights.open(location.read(), kind), str(location))
    except FileNotFoundError as error:
        raise UsageError(f"The {kind} {location} does not exist.") from error
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot use {location} as the {kind}. {error}") from error
