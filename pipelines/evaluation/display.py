"""Results as tables for people and as JSON for programs."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

from rich import box
from rich.console import Console, RenderableType
from rich.progress import track
from rich.table import Column, Table
from rich.text import Text

Item = TypeVar("Item")

# Progress bars nest only on one console.
_STDERR = Console(stderr=True)


def show(result: Any, as_json: bool) -> None:
    """Print a dataclass that has a `__rich__` method."""
    if as_json:
        print(json.dumps(_finite(asdict(result)), indent=2))
    else:
        print_text(result)


def print_text(renderable: RenderableType) -> None:
    Console().print(renderable)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """Names in the first column and figures in the rest. No text is taken for markup."""
    first, *rest = header
    result = Table(
        Column(Text(first), overflow="fold"),
        *(Column(Text(name), justify="right", overflow="fold") for name in rest),
        title=Text(f"\n{title}", style="bold"),
        title_justify="left",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        min_width=min(len(title), 76),
    )
    for row in rows:
        result.add_row(*map(Text, row))
    return result


def progress(items: Sequence[Item], doing: str) -> Iterable[Item]:
    return track(items, doing, console=_STDERR, transient=True, disable=not _STDERR.is_terminal)


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
