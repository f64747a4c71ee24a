from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from seasift.models.metrics.agreement import agreement


@given(st.integers(0, 1000))
def test_correlations_agree_with_scipy_on_tied_opinions(seed):
    rng = np.random.default_rng(seed)
    opinions = rng.integers(1, 6, 30)
    predictions = opinions**2 + rng.normal(0, 6, 30)
    tests = stats.spearmanr, stats.kendalltau, stats.pearsonr
    expected = [test(predictions, opinions).statistic for test in tests]
    assert astuple(agreement(predictions, opinions)) == pytest.approx(expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sides", [([1, 1, 1], [1, 2, 3]), ([1, 2, 3], [2, 2, 2]), ([1], [2])])
def test_a_side_that_does_not_vary_has_no_correlation(sides):
    assert np.isnan(astuple(agreement(*sides))).all()
