"""What is wrong with a frame, and whether it is worth anyone's time."""

from .measures import Measures, measure
from .verdicts import FAULTS, VERDICTS, Judgement, Thresholds, Verdict, judge
from .view import WORKING_SIZE

__all__ = [
    "FAULTS",
    "VERDICTS",
    "WORKING_SIZE",
    "Judgement",
    "Measures",
    "Thresholds",
    "Verdict",
    "judge",
    "measure",
]
