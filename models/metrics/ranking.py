"""Whether methods that were scored on the same scenes differ by more than chance."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Friedman:
    """Friedman's test on ranks, corrected for ties, and Iman and Davenport's sharper form."""

    chi_square: float
    chi_square_p: float
    iman_davenport: float
    """Infinite when every scene ranks the methods alike."""
    iman_davenport_p: float
    critical_difference: float
    """Nemenyi's: mean ranks further apart than this differ at the level `SIGNIFICANCE`."""


def ranks(scores: np.ndarray) -> np.ndarray:
    """Both are (scenes, methods). The highest score of a scene ranks 1; ties share their ranks."""
    return scipy.stats.rankdata(-scores, axis=1)


def friedman(scores: np.ndarray) -> Friedman:
    """`scores` is (scenes, methods), with at least two of each."""
    scenes, methods = scores.shape
    centred = ranks(scores) - (methods + 1) / 2
    between = float((centred.sum(axis=0) ** 2).sum()) / scenes
    total = float((centred**2).sum())
    concordance = between / total if total else 0.0
    chi_square = scenes * (methods - 1) * concordance
    if concordance < 1:
        f = (scenes - 1) * concordance / (1 - concordance)
        p = scipy.stats.f.sf(f, methods - 1, (methods - 1) * (scenes - 1))
    else:
        # The F distribution would call even two scenes that agree certain. This is the exact
        # chance that all scenes repeat the order of the first.
        _, tied = np.unique(scores[0], return_counts=True)
        orders = math.factorial(methods) // math.prod(map(math.factorial, tied))
        f, p = math.inf, (1 / orders) ** (scenes - 1)
    widest = scipy.stats.studentized_range.isf(SIGNIFICANCE, methods, np.inf)
    return Friedman(
        chi_square=chi_square,
        chi_square_p=float(scipy.stats.chi2.sf(chi_square, methods - 1)),
        iman_davenport=f,
        iman_davenport_p=float(p),
        critical_difference=float(widest * math.sqrt(methods * (methods + 1) / (12 * scenes))),
    )
