"""The cost of a rule, measured on frames that it was not fitted to."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from scipy.special import betaincinv

from ...database import Database
from ...errors import UsageError
from .cost import Cost, Share
from .fitting import fit

FOLDS = 10
NEAR_FRAMES, NEAR_SECONDS = 5, 10
"""Frames this close may show the same seabed in the same light."""
FEWEST_TO_FIT = 10


def folds(marked: pa.Table) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Row numbers to fit to and to test on. Rows are in order of `dive` and `position` in it.

    Each fold is an unbroken stretch of the survey. Its neighbours and copies are not fitted to.
    """
    dive, content = (
        marked[name].combine_chunks().dictionary_encode(null_encoding="encode").indices.to_numpy()
        for name in ("dive", "sha256")
    )
    position = marked["position"].to_numpy()
    seconds = (marked["taken_at"].to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    for test in np.array_split(np.arange(len(marked)), FOLDS):
        near = np.zeros(len(marked), bool)
        for row in test:
            apart = abs(seconds - seconds[row])
            near |= (dive == dive[row]) & (abs(position - position[row]) <= NEAR_FRAMES)
            # A second camera's frames may be another dive. Equal times may be a stopped clock.
            near |= (apart > 0) & (apart <= NEAR_SECONDS) | (content == content[row])
        yield np.flatnonzero(~near), test


def held_out(db: Database, marked: pa.Table, caution: float) -> np.ndarray:
    """Whether each frame is kept by a rule made without it. The SQL that `select` runs decides."""
    kept = np.zeros(len(marked), bool)
    for train, test in folds(marked):
        if len(train) < FEWEST_TO_FIT:
            raise UsageError(
                "The marked frames are too close together for any to test the others. "
                "Mark frames from all over the survey, such as those that the report offers."
            )
        rule = fit(marked.take(train), caution)
        db.register("fold", marked.take(test).append_column("row", pa.array(test)))
        kept[db.sql(f"SELECT row FROM fold WHERE {rule.keeps_sql()}").fetchnumpy()["row"]] = True
    return kept


def cost_of(kept: np.ndarray, marked: pa.Table) -> Cost:
    """Each row counts for `weight` frames of the survey."""
    keep, weight = marked["keep"].to_numpy(), marked["weight"].to_numpy()
    stretch = np.arange(len(marked)) * 3 * FOLDS // len(marked)
    return Cost(*(share(~kept[rows], weight[rows], stretch[rows]) for rows in (keep, ~keep)))


def share(hit: np.ndarray, weight: np.ndarray, stretch: np.ndarray) -> Share:
    """A weighted share, with Clopper and Pearson's interval at its effective sample size.

    That size is the lower of what unequal weights leave, and of what is left if hits come in runs.
    A bootstrap would call a sample with no hit certain.
    """
    value = float(np.average(hit, weights=weight))
    weight = weight / weight.sum()
    size = 1 / (weight @ weight)
    by_stretch = np.bincount(stretch, weight * (hit - value))
    if 0 < value < 1 and by_stretch.any():
        size = min(size, value * (1 - value) / (by_stretch @ by_stretch))
    hits, misses = value * size, (1 - value) * size
    low = betaincinv(hits, misses + 1, 0.025) if value > 0 else 0
    high = betaincinv(hits + 1, misses, 0.975) if value < 1 else 1
    return Share(value, float(low), float(high))
