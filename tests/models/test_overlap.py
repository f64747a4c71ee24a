import csv
from collections import defaultdict
from itertools import combinations, pairwise

import av
import cv2
import numpy as np
import pytest

from seasift.models.overlap import Sketch, overlap, sketch
from seasift.models.simulator.seabed import mottling, seabed

WIDTH, HEIGHT = 384, 256
ROWS, COLUMNS = np.mgrid[-1 : 1 : HEIGHT * 1j, -1 : 1 : WIDTH * 1j]


def sketched(pixels, mask=None):
    return Sketch.unpack(sketch(pixels, mask), pixels.shape[1::-1])


@pytest.fixture(scope="module")
def ground():
    return cv2.cvtColor(seabed((1000, 800), np.random.default_rng(3)), cv2.COLOR_RGB2GRAY)


def strobed(grey):
    return (grey * (0.1 + 0.9 * np.exp(-1.5 * (ROWS**2 + COLUMNS**2)))).astype(np.uint8)


def view(ground, right=0, down=0, degrees=0, zoom=1):
    centre = np.array([400.0 + right * WIDTH, 350 + down * HEIGHT])
    warp = cv2.getRotationMatrix2D(centre.tolist(), degrees, zoom)
    warp[:, 2] += np.array([WIDTH, HEIGHT]) / 2 - centre
    return strobed(cv2.warpAffine(ground, warp, (WIDTH, HEIGHT)))


def sand(rng, ripples=0):
    waves = np.sin(
        48 * COLUMNS + 10 * ROWS + rng.uniform(0, 7) + mottling((WIDTH, HEIGHT), 70, rng)
    )
    return strobed(150 + 6 * mottling((WIDTH, HEIGHT), 3, rng) + ripples * waves)


def captioned(frame):
    frame = frame.copy()
    cv2.putText(frame, "DIVE 25  2018-11-26  10:00:11  ROV", (4, 18), 0, 0.55, 255, 2)
    cv2.putText(frame, "DEPTH 739.2 m  ALT 2.7  HDG 123", (4, HEIGHT - 8), 0, 0.55, 255, 2)
    cv2.drawMarker(frame, (WIDTH // 2, HEIGHT // 2), 255, cv2.MARKER_CROSS, 50)
    return frame


@pytest.mark.parametrize("shape", [(1, 1), (3, 5000, 3), (1080, 1620, 3), (640, 480)])
def test_any_frame_gives_two_kilobytes(shape):
    assert len(sketch(np.random.default_rng(0).integers(0, 256, shape, np.uint8))) == 2048


@pytest.mark.parametrize(("right", "down"), [(0, 0), (0.1, 0), (0, -0.3), (-0.5, 0), (0.2, 0.25)])
def test_a_shifted_frame_overlaps_by_the_area_it_shares(ground, right, down):
    found = overlap(sketched(view(ground)), sketched(view(ground, right, down)))
    assert found == pytest.approx((1 - abs(right)) * (1 - abs(down)), abs=0.03)


@pytest.mark.parametrize(("degrees", "zoom"), [(8, 1), (-6, 1.08), (0, 0.9)])
def test_a_slight_turn_or_change_of_height_does_not_hide_it(ground, degrees, zoom):
    found = overlap(sketched(view(ground)), sketched(view(ground, 0, 0.3, degrees, zoom)))
    assert found == pytest.approx(0.7, abs=0.1)


@pytest.mark.parametrize("ripples", [0, 25])
@pytest.mark.parametrize("overlay", [np.copy, captioned])
def test_different_sand_under_one_lamp_and_overlay_does_not_overlap(ripples, overlay):
    rng = np.random.default_rng(0)
    sketches = [sketched(overlay(sand(rng, ripples))) for _ in range(10)]
    assert not any(overlap(*pair) for pair in combinations(sketches, 2))


@pytest.mark.parametrize("level", [0, 120, 255])
def test_light_and_text_alone_are_no_evidence(level):
    blank = sketched(captioned(strobed(np.full((HEIGHT, WIDTH), level))))
    assert overlap(blank, blank) == 0


def test_the_seabed_is_followed_beneath_an_overlay(ground):
    earlier, later = (sketched(captioned(view(ground, right))) for right in (0, 0.25))
    assert overlap(earlier, later) == pytest.approx(0.75, abs=0.03)


def test_what_is_masked_leaves_no_texture(ground):
    texture = sketched(view(ground), mask=COLUMNS < 0).texture
    assert not texture[:, :44].any()
    assert texture[:, 56:].std() > 0.5


def test_real_bare_sediment_is_never_taken_for_overlap(data):
    with (data / "survey/towed-labels.csv").open() as labels:
        names = [row["file"] for row in csv.DictReader(labels) if row["habitat"] == "sediment"]
    files = [file for name in names if (file := data / "survey/towed" / name).exists()][:30]
    sketches = [sketched(cv2.imread(file, cv2.IMREAD_REDUCED_GRAYSCALE_2)) for file in files]
    assert len(sketches) > 20
    assert not any(overlap(*pair) for pair in combinations(sketches, 2))


@pytest.mark.parametrize("name", ["coral", "shrimp"])
def test_real_video_overlaps_from_second_to_second(data, name):
    with av.open(data / f"video/noaa/{name}_trimmed.mp4") as video:
        frames = (frame for index, frame in enumerate(video.decode(video=0)) if index % 30 == 0)
        sketches = [sketched(frame.to_ndarray(format="gray")) for frame in frames]
    assert min(overlap(*pair) for pair in pairwise(sketches)) > 0.6


def test_real_reef_frames_overlap_their_neighbours_and_no_other_transect(data):
    if not (files := sorted(data.glob("survey/reefscan/**/*.jpg"))):
        pytest.skip("needs the whole corpus in SEASIFT_DATA")
    transects = defaultdict(list)
    for file in files:
        transects[file.parent].append(sketched(cv2.imread(file, cv2.IMREAD_REDUCED_GRAYSCALE_8)))
    found = [overlap(*pair) > 0 for frames in transects.values() for pair in pairwise(frames)]
    assert np.mean(found) > 2 / 3
    for one, other in combinations(transects.values(), 2):
        assert not any(overlap(*pair) for pair in zip(one, other, strict=False))
