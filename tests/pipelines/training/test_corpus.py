import cv2
import numpy as np
import pytest
from training_sets import save

from seasift.pipelines.images import decode, encode
from seasift.pipelines.storage import Location
from seasift.pipelines.training.corpus import HeldOut, preferred


def photograph(seed):
    """Its own details, under the same light from above as every other."""
    details = np.random.default_rng(seed).uniform(-50, 50, (20, 30, 3))
    light = np.linspace(200, 60, 200)[:, None, None]
    return (light + cv2.resize(details, (300, 200))).astype(np.uint8)


def test_a_test_picture_is_known_when_resized_recoloured_and_saved_again(tmp_path):
    for seed in range(3):
        save(tmp_path / f"{seed}.png", photograph(seed))
    held_out = HeldOut(Location.of(file) for file in tmp_path.iterdir())
    edited = cv2.resize(photograph(1), (128, 128)) ** 0.8 * [2.5, 2, 1]
    assert decode(encode(edited.astype(np.uint8), "jpeg")).pixels in held_out
    assert not any(photograph(seed) in held_out for seed in range(3, 20))
    assert np.zeros((40, 40, 3), np.uint8) not in held_out


def test_a_better_picture_is_labelled_above_its_original_and_a_clear_lead_is_kept():
    assert preferred(0.5, 0.4) == pytest.approx((0.42, 0.48))
    assert preferred(0.3, 0.6) == (0.3, 0.6)
