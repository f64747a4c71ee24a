import numpy as np
import pytest
from numpy.random import default_rng

from seasift.models.faults import judge, measure
from seasift.models.faults.simulated import RUINS, ruin


@pytest.mark.parametrize("fault", RUINS)
def test_ruined_frame_is_rejected_for_that_fault(seabed, fault):
    for seed in range(3):
        judgement = judge(measure(ruin(seabed, fault, default_rng(seed))))
        assert judgement.verdict == "reject"
        assert ("blurred" if fault in ("defocus", "motion") else fault) in judgement.faults


@pytest.mark.parametrize("fault", RUINS)
@pytest.mark.parametrize("shape", [(1, 1), (40, 60), (60, 40, 3)])
def test_ruin_is_repeatable_and_leaves_the_original_alone(fault, shape):
    pixels = np.full(shape, 90, np.uint8)
    first, second = (ruin(pixels, fault, default_rng(0)) for _ in range(2))
    assert (first.shape, first.dtype) == (shape, np.uint8)
    assert np.array_equal(first, second)
    assert (pixels == 90).all()


@pytest.mark.parametrize("fault", ["defocus", "motion"])
def test_blur_keeps_the_light_and_does_not_smooth_the_noise(fault):
    blurred = ruin(np.full((400, 600), 100, np.uint8), fault, default_rng(0)).astype(float)
    assert blurred.mean() == pytest.approx(100, abs=0.5)
    assert abs(np.corrcoef(blurred[:, 1:].ravel(), blurred[:, :-1].ravel())[0, 1]) < 0.02


def test_unknown_fault_is_refused_with_the_choices(seabed):
    with pytest.raises(ValueError, match="defocus, motion"):
        ruin(seabed, "blurred", default_rng(0))
