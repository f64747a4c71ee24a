"""Logistic regression that starts from the verdicts, and leaves them where the marks say so."""

import math
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....models.faults import VERDICTS
from .rule import NUMBERS, Ramp, Rule

START = {"keep": 3.0, "review": 0.5, "reject": -3.5}
"""Log odds before any mark. They still decide on faults of which no frame was marked."""
KNOTS = (0, 0.05, 0.12, 0.25, 0.5, 0.75, 0.9, 1)
"""Quantiles between which a column has one slope."""
COMPONENTS = 16
"""Of the embedding, however long it is."""

# How far the weights may stray. The marks' evidence chooses among these.
VERDICT_SPREAD, OFFSET_SPREAD = 1.0, 3.0
RAMP_SPREADS, EMBEDDING_SPREADS = (0.25, 1.0, 3.0), (0.0, 1.0, 3.0)


def fit(marked: pa.Table, caution: float) -> Rule:
    """`marked` has the table's columns, and `keep`.

    A frame is rejected only where that is over `caution` times as likely to be right as wrong.
    Frames are offered by their stored columns alone, so the odds need no sampling weights.
    """
    keep = marked["keep"].to_numpy()
    verdicts = np.equal.outer(marked["verdict"].to_numpy(), VERDICTS).astype(float)
    start = np.array([START[name] for name in VERDICTS])
    ramps = unit_ramps(marked)
    heights = np.zeros((len(marked), len(ramps)))
    for index, ramp in enumerate(ramps):
        heights[:, index] = ramp.slope * marked[ramp.column].to_numpy().clip(ramp.low, ramp.high)
    embeddings = pc.list_flatten(marked["embedding"]).to_numpy().astype(float)
    embeddings = embeddings.reshape(len(marked), -1)
    axes = main_axes(embeddings)

    measured = np.hstack([heights, embeddings @ axes])
    centre = measured.mean(axis=0)
    features = np.hstack([np.ones((len(marked), 1)), verdicts, measured - centre])
    counts = [1, len(VERDICTS), len(ramps), axes.shape[1]]
    fits = []
    for spreads in product([OFFSET_SPREAD], [VERDICT_SPREAD], RAMP_SPREADS, EMBEDDING_SPREADS):
        spread = np.repeat(spreads, counts)
        evidence, weights = regress(features * spread, verdicts @ start, keep)
        fits.append((evidence, weights * spread))
    _, weights = max(fits, key=lambda found: found[0])

    offset, shifts, slopes, along_axes = np.split(weights, np.cumsum(counts[:-1]))
    constant = offset - centre @ np.r_[slopes, along_axes] + math.log(caution)
    return Rule(
        verdicts=dict(zip(VERDICTS, (start + shifts + constant).tolist(), strict=True)),
        ramps=[replace(r, slope=r.slope * s) for r, s in zip(ramps, slopes.tolist(), strict=True)],
        embedding=(axes @ along_axes).tolist() if along_axes.any() else [],
    )


def unit_ramps(marked: pa.Table) -> list[Ramp]:
    """Ramps that each rise by 1."""
    return [
        Ramp(column, low, high, 1 / (high - low))
        for column in NUMBERS
        for low, high in pairwise(np.quantile(marked[column].to_numpy(), KNOTS).tolist())
        if high - low > 1e-6
    ]


def main_axes(embeddings: np.ndarray) -> np.ndarray:
    """Principal axes as columns, scaled so that the variances along them add up to at most 1."""
    centred = embeddings - embeddings.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    total = variances.sum()
    return axes[:, -COMPONENTS:] / math.sqrt(total) if total > 1e-9 else axes[:, :0]


def regress(features: np.ndarray, start: np.ndarray, keep: np.ndarray) -> tuple[float, np.ndarray]:
    """The log evidence, by Laplace's method, and the likeliest weights. Their prior is N(0, 1)."""

    def loss(weights: np.ndarray) -> float:
        odds = start + features @ weights
        return np.logaddexp(0, np.where(keep, -odds, odds)).sum() + weights @ weights / 2

    weights = np.zeros(features.shape[1])
    while True:
        chance = (1 + np.tanh((start + features @ weights) / 2)) / 2
        curvature = features.T * (chance * (1 - chance)) @ features + np.eye(len(weights))
        step = np.linalg.solve(curvature, features.T @ (keep - chance) - weights)
        before = loss(weights)
        # Newton's full step overshoots where the marks go against the verdicts.
        while loss(weights + step) > before:
            step /= 2
        weights += step
        if not before - loss(weights) > 1e-8:
            return -loss(weights) - np.linalg.slogdet(curvature)[1] / 2, weights
