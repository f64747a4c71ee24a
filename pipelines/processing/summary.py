"""What a run tells its caller."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..results.totals import Totals
    from .sampling import Estimate


@dataclass(frozen=True)
class Summary:
    out: str
    processed: int
    """Frames read in this run."""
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
