import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from seasift.models.metrics.ranking import friedman, ranks


def test_the_highest_score_ranks_first_and_ties_share():
    assert ranks(np.array([[0.2, 0.9, 0.5], [0.7, 0.7, 0.1]])).tolist() == [
        [3, 1, 2],
        [1.5, 1.5, 3],
    ]


@given(st.integers(0, 1000), st.integers(3, 6))
def test_friedman_agrees_with_scipy_and_iman_davenport_with_an_anova_of_ranks(seed, methods):
    scores = np.random.default_rng(seed).integers(0, 5, (12, methods))
    test = friedman(scores)
    assert (test.chi_square, test.chi_square_p) == pytest.approx(stats.friedmanchisquare(*scores.T))
    ranked = stats.rankdata(scores, axis=1)
    between = 12 * np.var(ranked.mean(axis=0), ddof=1)
    freedom = 11 * (methods - 1)
    f = between / (((ranked - ranked.mean(axis=0)) ** 2).sum() / freedom)
    assert test.iman_davenport == pytest.approx(f)
    assert test.iman_davenport_p == pytest.approx(stats.f.sf(f, methods - 1, freedom))


@pytest.mark.parametrize("scenes", [2, 5, 9])
def test_two_methods_that_never_swap_get_the_sign_tests_p(scenes):
    test = friedman(np.tile([0.8, 0.3], (scenes, 1)))
    assert test.iman_davenport_p == pytest.approx(stats.binomtest(scenes, scenes).pvalue)


def test_equal_methods_do_not_differ():
    test = friedman(np.ones((4, 3)))
    assert (test.chi_square_p, test.iman_davenport_p) == (1, 1)


def test_critical_difference_of_two_methods_is_the_normal_one():
    scores = np.random.default_rng(0).random((25, 2))
    assert friedman(scores).critical_difference == pytest.approx(1.96 / 5, abs=1e-3)
