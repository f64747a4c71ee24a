import numpy as np
import pytest
import torch

from seasift.models.training.teacher import ridge


def solved(features, targets, penalty):
    penalised = features.T @ features + penalty * np.eye(features.shape[1])
    return np.linalg.solve(penalised, features.T @ targets)


@pytest.mark.parametrize("noise", [0, 0.5, 3])
def test_ridge_takes_the_penalty_that_best_predicts_each_example_left_out(noise):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(30, 12)) / 12**0.5
    targets = features @ rng.normal(size=12) + noise * rng.normal(size=30)

    def error(penalty):
        return sum(
            (row @ solved(np.delete(features, i, 0), np.delete(targets, i), penalty) - target) ** 2
            for i, (row, target) in enumerate(zip(features, targets, strict=True))
        )

    expected = solved(features, targets, min(np.logspace(-1.5, 1, 11), key=error))
    slopes = ridge(torch.tensor(features).float(), torch.tensor(targets).float())
    assert slopes.numpy() == pytest.approx(expected, abs=0.002)
