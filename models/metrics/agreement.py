"""How well predicted scores agree with people's opinions."""

import math
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Agreement:
    """Each is NaN where either side does not vary."""

    srocc: float
    """Spearman's rank correlation."""
    krocc: float
    """Kendall's tau-b."""
    plcc: float
    """Pearson's correlation of the scores as they are, with no curve fitted first."""


def agreement(predictions: ArrayLike, opinions: ArrayLike) -> Agreement:
    both = np.array([predictions, opinions], float)
    if not np.ptp(both, axis=1).all():
        return Agreement(math.nan, math.nan, math.nan)
    srocc = np.corrcoef(scipy.stats.rankdata(both, axis=1))[0, 1]
    krocc, _ = scipy.stats.kendalltau(*both)
    return Agreement(float(srocc), float(krocc), float(np.corrcoef(both)[0, 1]))
