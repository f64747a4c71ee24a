import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seasift.pipelines.curation.selection.spreading import along_track, even_stretches, shares


@given(st.lists(st.integers(0, 1000), min_size=1), st.floats(0, 1))
def test_shares_add_up_and_are_within_one_of_proportional(sizes, fraction):
    total = round(sum(sizes) * fraction)
    dealt = shares(np.array(sizes), total)
    assert dealt.sum() == total
    for size, share in zip(sizes, dealt, strict=True):
        assert 0 <= share <= size
        assert abs(share - size * total / max(sum(sizes), 1)) < 1


@given(st.sets(st.integers(0, 199), min_size=1), st.floats(0, 1))
def test_every_stretch_has_a_frame_wherever_the_gaps_are(places, fraction):
    count = max(1, round(len(places) * fraction))
    stretches = even_stretches(np.array(sorted(places)), 200, count).tolist()
    assert len(stretches) == len(places)
    assert stretches == sorted(stretches)
    assert set(stretches) == set(range(count))


def test_a_part_with_few_usable_frames_gets_as_many_stretches():
    places = np.r_[2:100:5, 100:200]
    assert even_stretches(places, 200, 20)[places < 100].max() == 9


def test_a_long_gap_does_not_crowd_picks_against_its_edges():
    sizes = np.bincount(even_stretches(np.r_[0:100, 900:1000], 1000, 20))
    assert np.median(sizes) >= 10


def test_jitter_in_the_fixes_is_not_travel():
    degrees = np.random.default_rng(0).normal(0, 0.5 / 111_195, (2, 1000))
    assert along_track(degrees[0], degrees[1], step=5)[-1] < 5
    degrees[0] += np.linspace(0, 100 / 111_195, 1000)
    assert along_track(degrees[0], degrees[1], step=10)[-1] == pytest.approx(100, abs=3)


def test_distance_crosses_the_date_line_and_frames_without_a_fix():
    metres = along_track(np.array([0, np.nan, 0]), np.array([179.9995, np.nan, -179.9995]), 1)
    assert metres == pytest.approx([0, 55.6, 111.2], abs=0.1)
