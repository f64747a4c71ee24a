"""From a frame's measures to its faults and verdict."""

from dataclasses import dataclass
from typing import Literal, get_args

from .measures import Measures

Verdict = Literal["keep", "review", "reject"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
FAULTS = ("black", "blown_out", "part_lit", "too_far", "blurred")


@dataclass(frozen=True)
class Thresholds:
    brightness: float = 25
    clipped: float = 0.25
    detail: float = 4


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    faults: tuple[str, ...]


def judge(measures: Measures, thresholds: Thresholds = Thresholds()) -> Judgement:  # noqa: B008
    if measures.brightness < thresholds.brightness:
        return Judgement("reject", ("black",))
    if measures.clipped > thresholds.clipped:
        return Judgement("reject", ("blown_out",))
    if measures.detail < thresholds.detail:
        return Judgement("reject", ("too_far",))
    return Judgement("keep", ())
