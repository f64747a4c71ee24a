"""From a frame's measures to its faults and verdict."""

from dataclasses import dataclass
from typing import Literal, get_args

from .measures import Measures

Verdict = Literal["keep", "review", "reject"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
FAULTS = ("black", "blown_out", "part_lit", "too_far", "blurred")


@dataclass(frozen=True)
class Thresholds:
    """Where each of the `Measures` rejects a frame. tests/benchmarks/verdicts.py derives them."""

    min_brightness: float = 29
    max_clipped: float = 0.18
    max_unlit: float = 0.42
    max_shadow_edge: float = 0.28
    min_detail: float = 0.73
    min_sharpness: float = 0.44
    doubt: float = 1.3
    """A frame within this factor of a threshold is for review."""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    faults: tuple[str, ...]
    """Why the frame is rejected, or what it is suspected of. Empty if it is kept."""


def judge(measures: Measures, thresholds: Thresholds = Thresholds()) -> Judgement:
    if faults := _faults(measures, thresholds, margin=1):
        return Judgement("reject", faults)
    if faults := _faults(measures, thresholds, margin=thresholds.doubt):
        return Judgement("review", faults)
    return Judgement("keep", ())


def _faults(measures: Measures, limits: Thresholds, margin: float) -> tuple[str, ...]:
    # Bad light also takes away detail. Only the cause is named.
    if measures.brightness < limits.min_brightness * margin:
        return ("black",)
    blown_out = measures.clipped * margin > limits.max_clipped
    part_lit = (
        measures.unlit * margin > limits.max_unlit
        or measures.shadow_edge * margin > limits.max_shadow_edge
    )
    # In an all but empty frame, sharpness is a ratio of noise to noise.
    empty = measures.detail < limits.min_detail / 2
    found = {
        "blown_out": blown_out,
        "part_lit": part_lit,
        "too_far": measures.detail < limits.min_detail * margin and not (blown_out or part_lit),
        "blurred": measures.sharpness < limits.min_sharpness * margin and not empty,
    }
    return tuple(fault for fault, present in found.items() if present)
