"""What happens to pixels. `Enhancer` and `Scorer` take and give plain arrays."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .enhancer.predictor import Enhancer
    from .scorer.predictor import Scorer

__all__ = ["Enhancer", "Scorer"]


def __getattr__(name: str) -> Any:
    # Importing torch takes seconds, and only the networks need it.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{name.lower()}.predictor", __name__), name)
