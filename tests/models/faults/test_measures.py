from dataclasses import astuple

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seasift.models.faults import WORKING_SIZE, Judgement, judge, measure
from seasift.models.pixels import halve

KEPT = Judgement("keep", ())


def judged(pixels, mask=None):
    return judge(measure(np.clip(pixels, 0, 255).astype(np.uint8), mask))


def rejected(*faults):
    return Judgement("reject", faults)


def noise(deviation, shape=(540, 810, 1)):
    return np.random.default_rng(1).normal(0, deviation, shape)


def water():
    return np.linspace(110, 50, 540)[:, None, None] + noise(1.5, (540, 810, 3))


def with_text(pixels, level):
    pixels = np.clip(pixels, 0, 255).astype(np.uint8)
    for y in (485, 525):
        cv2.putText(pixels, "2021-10-06 16:26:56  DEPTH 1234.5 m", (10, y), 0, 1, [level] * 3, 3)
    return pixels


@given(
    height=st.integers(1, 300),
    width=st.integers(1, 300),
    colour=st.booleans(),
    levels=st.lists(st.integers(0, 255), min_size=1, max_size=3),
    hidden=st.sampled_from([0, 0.1, 0.5]),
    seed=st.integers(0, 99),
)
def test_measures_of_any_frame_are_finite_floats(height, width, colour, levels, hidden, seed):
    rng = np.random.default_rng(seed)
    pixels = rng.choice(np.uint8(levels), (height, width, 3) if colour else (height, width))
    mask = rng.random((5, 7)) < hidden
    values = astuple(measure(pixels, mask))
    assert all(type(value) is float and 0 <= value < np.inf for value in values)


@pytest.mark.parametrize("shape", [(1, 1), (1, 1, 3), (1, 5000), (600, 800, 3)])
@pytest.mark.parametrize(("level", "fault"), [(0, "black"), (128, "too_far"), (255, "blown_out")])
def test_flat_frame_is_rejected(shape, level, fault):
    assert judged(np.full(shape, level)) == rejected(fault)


def test_working_copy_measures_the_same_as_the_whole_frame(seabed):
    whole = cv2.resize(seabed, (3301, 2203))
    assert measure(halve(whole, WORKING_SIZE)) == measure(whole)


def test_grey_frame_measures_the_same_as_its_colour_original(seabed):
    assert measure(cv2.cvtColor(seabed, cv2.COLOR_RGB2GRAY)) == measure(seabed)


def test_shares_are_those_of_the_frame(seabed):
    seabed[:, :243] = 255
    assert measure(seabed).clipped == pytest.approx(0.3, abs=0.01)
    seabed[:, :405] = 0
    assert measure(seabed).unlit == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("size", [(240, 160), (540, 810), (2000, 1333)])
def test_crisp_frame_is_kept_at_any_size(seabed, size):
    assert judged(cv2.resize(seabed, size, interpolation=cv2.INTER_CUBIC)) == KEPT


def test_dark_frame_that_shows_the_seabed_is_kept(seabed):
    assert judged(seabed * 0.35 + noise(1)) == KEPT


def test_vignetting_is_not_a_fault(seabed):
    y, x = np.ogrid[-1:1:540j, -1:1:810j]
    assert judged(seabed * 1.4 / (1 + x**2 + y**2)[..., None] ** 2) == KEPT


def test_smooth_sand_is_not_blur(seabed):
    assert judged(180 + (seabed - seabed.mean(axis=(0, 1))) * 0.35) == KEPT


def test_noise_in_a_small_frame_is_not_blur(seabed):
    faint = 150 + (seabed - seabed.mean(axis=(0, 1))) * 0.4 + noise(4)
    assert judged(faint[:384, :576]) == KEPT


@pytest.mark.parametrize("background", [water(), np.full((540, 810, 3), 4)])
def test_lone_animal_is_kept(seabed, background):
    body = cv2.ellipse(np.zeros((540, 810), np.uint8), (350, 250), (130, 55), 20, 0, 360, 1, -1)
    assert judged(np.where(body[..., None], seabed, background)) == KEPT


def test_neither_noise_nor_marine_snow_is_detail():
    snowy = water() + noise(4)
    rows, columns = np.random.default_rng(2).integers(0, [[540], [810]], (2, 60))
    snowy[rows, columns] = 220
    assert judged(snowy) == rejected("too_far")


@pytest.mark.parametrize("turns", range(4))
def test_shadow_across_any_side_is_part_lit(seabed, turns):
    seabed[:190] //= 3
    assert judged(np.rot90(seabed, turns)) == rejected("part_lit")


def test_letterbox_is_not_a_shadow(seabed):
    seabed[:68] = seabed[-68:] = 0
    assert judged(seabed) == KEPT


@pytest.mark.parametrize("streak", [np.ones((1, 25)), np.ones((25, 1)), np.eye(19)])
def test_motion_in_any_direction_is_blur_despite_noise(seabed, streak):
    moved = cv2.filter2D(seabed, -1, streak / streak.sum())
    assert judged(moved + noise(2)) == rejected("blurred")


def test_burnt_in_text_rescues_no_frame(seabed):
    assert judged(with_text(seabed // 20, 255)) == rejected("black")
    assert judged(with_text(water() + 100, 0)) == rejected("too_far")
    assert judged(with_text(cv2.GaussianBlur(seabed // 3 * 2, (0, 0), 4), 255)).verdict == "reject"
    assert judged(with_text(seabed, 255)) == KEPT


@pytest.mark.parametrize("size", [(3, 3), (540, 810), (2160, 3240)])
def test_mask_of_any_size_hides_a_vehicle_part(seabed, size):
    mask = np.zeros(size, bool)
    mask[:, : size[1] // 3] = True
    empty, shaded, glaring = water(), seabed.copy(), seabed.copy()
    empty[:, :270] = seabed[:, :270]
    shaded[:250, 270:] //= 3
    glaring[:, :270] = 255
    assert judged(empty) == KEPT
    assert judged(empty, mask) == rejected("too_far")
    assert judged(shaded, mask) == rejected("part_lit")
    assert "blown_out" in judged(glaring).faults
    assert judged(glaring, mask) == KEPT


@pytest.mark.parametrize(
    ("mask", "cause"),
    [
        (np.ones((4, 4), bool), "hides the whole frame"),
        (np.zeros((4, 4), np.uint8), "bool array"),
        (np.zeros((4, 4, 3), bool), "bool array"),
    ],
)
def test_bad_mask_is_refused(seabed, mask, cause):
    with pytest.raises(ValueError, match=cause):
        measure(seabed, mask)


@pytest.mark.parametrize("pixels", [np.zeros((9, 9), np.uint16), np.zeros((9, 9, 4), np.uint8)])
def test_array_that_is_no_frame_is_refused(pixels):
    with pytest.raises(ValueError, match="uint8 array"):
        measure(pixels)


@pytest.mark.parametrize("camera", ["fish-mono", "diver", "auv", "rov-dark", "rov-mono"])
def test_frames_that_their_owners_use_are_kept(data, camera):
    folder = data / "survey" / camera
    files = [file for file in folder.glob("*") if file.suffix.lower() in (".jpg", ".tif")]
    if not folder.exists():
        pytest.skip(f"needs survey/{camera} of the corpus")
    assert {judged(cv2.imread(file, cv2.IMREAD_COLOR_RGB)) for file in files} == {KEPT}


def test_blank_frame_with_real_overlay_is_rejected(data):
    folder = data / "survey/overlay"
    if not folder.exists():
        pytest.skip("needs survey/overlay of the corpus")
    blank, sand = (cv2.imread(folder / name) for name in ("frame.png", "frame1.png"))
    assert (judged(blank).verdict, judged(sand).verdict) == ("reject", "keep")
