from dataclasses import astuple

import cv2
import numpy as np
import pytest
from skimage.color import rgb2lab

from seasift.models.metrics.survey import survey_measures


@pytest.fixture(scope="module")
def seabed():
    """Fine grain over large light and dark shapes."""
    rng = np.random.default_rng(0)
    shapes = cv2.resize(rng.uniform(60, 190, (6, 9)), (810, 540), interpolation=cv2.INTER_CUBIC)
    return np.dstack([shapes + rng.normal(0, 6, shapes.shape)] * 3).astype(np.uint8)


def test_evenness_and_cast_of_a_half_lit_frame_follow_from_its_two_colours():
    colours = np.array([[[20, 60, 70], [90, 180, 170]]], np.uint8)
    frame = colours.repeat(540, axis=0).repeat(405, axis=1)
    lightness, a, b = rgb2lab(colours)[0].T
    measures = survey_measures(frame, frame)
    assert measures.evenness == pytest.approx(lightness[0] / lightness[1], abs=0.01)
    assert measures.cast == pytest.approx(np.hypot(a, b).mean(), abs=0.3)


def test_blur_loses_detail_but_keeps_the_pattern(seabed):
    measures = survey_measures(seabed, cv2.GaussianBlur(seabed, (0, 0), 2))
    assert measures.detail < 0.5 < 0.99 < measures.pattern


def test_dividing_by_the_blur_evens_the_frame_but_loses_the_pattern(seabed):
    flat = (128.0 * seabed / cv2.GaussianBlur(seabed, (0, 0), 5)).astype(np.uint8)
    measures = survey_measures(seabed, flat)
    assert min(measures.evenness, measures.detail) > 0.95
    assert measures.pattern < 0.9


def test_only_pixels_that_were_not_clipped_before_count():
    original = np.full((10, 10, 3), 100, np.uint8)
    original[0] = 255
    enhanced = original.copy()
    enhanced[1, :, 2], enhanced[2], enhanced[3, :, 0] = 255, 0, 0
    assert survey_measures(original, enhanced).clipped == pytest.approx(0.2)


@pytest.mark.filterwarnings("error")
def test_flat_frames_measure_finitely(seabed):
    black = np.zeros_like(seabed)
    assert astuple(survey_measures(black, black)) == (1, 0, 1, 1, 0)
    assert astuple(survey_measures(seabed, black))[2:] == (0, 0, 1)
