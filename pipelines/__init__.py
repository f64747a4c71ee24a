"""How frames and rows move. Each command is one function here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import RunError, SeasiftError, UsageError

if TYPE_CHECKING:
    from .demonstration import demo as demo
    from .processing import run as run

_MODULES = {
    "demo": ".demonstration",
    "run": ".processing",
}

__all__ = ["RunError", "SeasiftError", "UsageError"]


def __getattr__(name: str) -> Any:
    # Each command brings seconds of imports that the others, and --help, must not pay for.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
