"""Averages of records whose fields are all numbers, field by field."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Record = TypeVar("Record", bound="DataclassInstance")


@dataclass(frozen=True)
class Spread(Generic[Record]):
    """The results of several folds or splits."""

    each: list[Record]
    mean: Record
    deviation: Record
    """The sample standard deviation."""


def mean(records: Sequence[Record]) -> Record:
    return _by_field(np.mean, records)


def median(records: Sequence[Record]) -> Record:
    return _by_field(np.median, records)


def spread(records: Sequence[Record]) -> Spread[Record]:
    return Spread(list(records), mean(records), _by_field(partial(np.std, ddof=1), records))


def _by_field(statistic: Callable[..., np.ndarray], records: Sequence[Record]) -> Record:
    values = statistic([astuple(record) for record in records], axis=0)
    return type(records[0])(*values.tolist())
