"""A user's own marks on a few frames, turned into a rule for all of them."""

from .stored import Calibration

__all__ = ["Calibration"]
