from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seasift.models.faults import FAULTS, VERDICTS, Judgement, Measures, Thresholds, judge

GOOD = Measures(brightness=150, clipped=0, unlit=0, shadow_edge=0, detail=5, sharpness=1.2)
LIMITS = Thresholds(30, 0.2, 0.4, 0.3, 1, 0.4, doubt=1.5)
shares = st.floats(0, 1)
measures = st.builds(Measures, st.floats(0, 255), shares, shares, shares, shares, shares)


@pytest.mark.parametrize(
    ("name", "fine", "doubtful", "bad", "fault"),
    [
        ("brightness", 46, 44, 29, "black"),
        ("clipped", 0.13, 0.14, 0.21, "blown_out"),
        ("unlit", 0.26, 0.27, 0.41, "part_lit"),
        ("shadow_edge", 0.19, 0.21, 0.31, "part_lit"),
        ("detail", 1.6, 1.4, 0.9, "too_far"),
        ("sharpness", 0.61, 0.59, 0.39, "blurred"),
    ],
)
def test_each_measure_goes_from_keep_through_review_to_reject(name, fine, doubtful, bad, fault):
    assert [judge(replace(GOOD, **{name: value}), LIMITS) for value in (fine, doubtful, bad)] == [
        Judgement("keep", ()),
        Judgement("review", (fault,)),
        Judgement("reject", (fault,)),
    ]


def test_causes_are_named_but_not_their_effects():
    assert judge(replace(GOOD, brightness=3, detail=0, sharpness=0)).faults == ("black",)
    assert judge(replace(GOOD, clipped=0.9, detail=0)).faults == ("blown_out",)
    assert judge(replace(GOOD, detail=0, sharpness=0)).faults == ("too_far",)
    assert judge(replace(GOOD, unlit=0.6, sharpness=0)).faults == ("part_lit", "blurred")


@given(measures)
def test_every_frame_that_is_not_kept_has_a_known_fault(frame):
    judgement = judge(frame)
    assert bool(judgement.faults) == (judgement.verdict != "keep")
    assert set(judgement.faults) <= set(FAULTS)


@given(measures, st.sampled_from(["brightness", "detail", "sharpness"]), shares)
def test_worse_frame_never_gets_a_milder_verdict(frame, name, factor):
    worse = replace(frame, **{name: getattr(frame, name) * factor})
    assert VERDICTS.index(judge(worse).verdict) >= VERDICTS.index(judge(frame).verdict)
