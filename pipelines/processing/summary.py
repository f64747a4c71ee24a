"""What a run tells its caller."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..errors import RunError

if TYPE_CHECKING:
    from ..results.totals import Totals
    from .sampling import Estimate


@dataclass(frozen=True)
class Summary:
    out: str
    processed: int
    """Frames read in this run."""
    errors: int
    """Those of them that were unreadable."""
    seconds: float
    """The whole run, start-up included."""
    rate: float
    """Frames a second once the workers had started."""
    totals: Totals
    """Of the whole table, earlier runs included."""
    skipped: dict[str, int]
    """Files that are not frames, by kind."""
    notes: list[str]
    estimate: Estimate | None = None


class ErrorRateError(RunError):
    """The run finished, with more unreadable frames than `max_error_rate` allows."""

    def __init__(self, message: str, summary: Summary) -> None:
        super().__init__(message)
        self.summary = summary
