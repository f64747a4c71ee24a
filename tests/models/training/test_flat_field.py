import cv2
import numpy as np
import pytest

from seasift.models.training.flat_field import SIZE, flattened

X, Y = np.meshgrid(*(np.linspace(-1, 1, side) for side in SIZE))
GRAVEL = cv2.resize(np.random.default_rng(0).uniform(0.6, 1.4, (96, 144)), SIZE)


def under_a_green_strobe(seabed):
    light = np.exp(-0.6 * (X**2 + Y**2))[..., None] * [80, 160, 140]
    return (seabed[..., None] * light).astype(np.uint8)


def test_the_light_cone_and_the_cast_go_and_the_texture_stays():
    flat = flattened(under_a_green_strobe(GRAVEL))
    regions = cv2.resize(flat, (6, 4), interpolation=cv2.INTER_AREA).astype(float)
    assert regions[..., 1].min() / regions[..., 1].max() > 0.9
    assert regions[..., 0] / regions[..., 1] == pytest.approx(1, abs=0.05)
    assert np.corrcoef(flat[..., 1].ravel(), GRAVEL.ravel())[0, 1] > 0.95


def test_a_large_dark_animal_is_not_taken_for_shadow():
    animal = np.hypot(X - 0.2, Y) < 0.25
    green = flattened(under_a_green_strobe(GRAVEL * np.where(animal, 0.4, 1)))[..., 1]
    assert green[animal].mean() < 0.5 * green[~animal].mean()


def test_open_water_stays_dim_and_blue():
    red, green, blue = flattened(np.full((64, 96, 3), (5, 30, 35), np.uint8)).mean((0, 1))
    assert red < green < blue < 100


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_frame_stays_blank(level):
    flat = flattened(np.full((64, 96), level, np.uint8))
    assert np.ptp(flat, axis=(0, 1)).max() <= 1
