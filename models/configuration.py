"""Frozen dataclasses from TOML or JSON. Networks must load where pydantic is not installed."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

Config = TypeVar("Config")


def configure(config: type[Config], settings: Mapping[str, Any]) -> Config:
    """Raises ValueError for a setting that is unknown, or of the wrong type."""
    types = get_type_hints(config)
    if unknown := sorted(settings.keys() - types.keys()):
        raise ValueError(f"unknown setting {unknown[0]!r}; there are {', '.join(types)}")
    return config(**{name: convert(name, value, types[name]) for name, value in settings.items()})


def convert(name: str, value: Any, wanted: Any) -> Any:
    origin, arguments = get_origin(wanted), get_args(wanted)
    if isinstance(wanted, type) and is_dataclass(wanted) and isinstance(value, Mapping):
        return configure(wanted, value)
    if origin is Literal:
        if value not in arguments:
            raise ValueError(f"{name} is {value!r}, but must be one of {arguments}")
        return value
    if origin is tuple and isinstance(value, list | tuple):
        if ... not in arguments and len(value) != len(arguments):
            raise ValueError(f"{name} must hold {len(arguments)} values")
        return tuple(convert(name, item, arguments[0]) for item in value)
    if wanted is float and type(value) is int:
        return float(value)
    if type(value) is not (origin or wanted):
        raise ValueError(f"{name} is {value!r}, but must be of type {(origin or wanted).__name__}")
    return value
