import math

import numpy as np
import pytest

from seasift.models.metrics.underwater import uciqe, uiqm


def picture(level):
    y, x = np.mgrid[:96, :125]
    noise = np.random.RandomState(level).randint(0, 20 * level, (96, 125, 3))
    smooth = np.dstack([x * 0.4 * level, 60 + y, 120 + 60 * np.sin(x * y / 300)])
    pixels = (smooth + noise).clip(0, 255).astype(np.uint8)
    # With black and white present, UCIQE.py and UCIQE.m take contrast in the same way.
    pixels[0, :2] = [[0], [255]]
    return pixels


@pytest.mark.parametrize(("level", "expected"), [(1, 2.64583), (2, 3.07990), (4, 3.43458)])
def test_uiqm_agrees_with_its_reference_code(level, expected):
    """Expected values: Evaluation/uqim_utils.py of github.com/xahidbuffon/FUnIE-GAN."""
    assert uiqm(picture(level)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("level", "expected"), [(1, 0.439607), (2, 0.460637), (4, 0.532323)])
def test_uciqe_agrees_with_its_reference_code(level, expected):
    """Expected values: UCIQE.py of github.com/JOU-UIP/UCIQE."""
    assert uciqe(picture(level)) == pytest.approx(expected, abs=1e-4)


def test_uciqe_takes_contrast_on_the_whole_scale_not_the_pictures_own_range():
    faint = np.full((20, 20, 3), 120, np.uint8)
    flat = uciqe(faint)
    faint[:10] += 3
    assert uciqe(faint) == pytest.approx(flat, abs=0.01)


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (0, 255, 255), (0, 0, 255)])
def test_flat_pictures_score_finitely(colour):
    flat = np.full((10, 10, 3), colour, np.uint8)
    assert math.isfinite(uiqm(flat) + uciqe(flat))
