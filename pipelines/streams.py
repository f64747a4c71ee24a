"""Lazy iteration that keeps its order and holds little in memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def prefetched(
    function: Callable[[Item], Result], items: Iterable[Item], pool: Executor, ahead: int
) -> Iterator[Result]:
    """`map`, with up to `ahead` items in the pool before they are asked for. With none, no pool."""
    if not ahead:
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    for item in items:
        pending.append(pool.submit(function, item))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def grouped(
    items: Iterable[Item], count: int, weigh: Callable[[Item], float], weight: float
) -> Iterator[list[Item]]:
    """Groups that close as soon as they reach `count` items or that `weight`."""
    group, total = [], 0.0
    for item in items:
        group.append(item)
        total += weigh(item)
        if len(group) >= count or total >= weight:
            yield group
            group, total = [], 0.0
    if group:
        yield group
