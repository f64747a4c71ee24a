"""What a way of choosing frames costs, judged by marks that stand for a whole survey."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Share:
    """An estimate from 0 to 1, and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{percent(self.value)} (95% interval {percent(self.low)} to {percent(self.high)})"


@dataclass(frozen=True)
class Cost:
    lost: Share
    """Of the frames that the user would keep, those rejected."""
    removed: Share
    """Of the frames that the user would reject, those rejected."""

    def __str__(self) -> str:
        return (
            f"loses {self.lost} of the frames you would keep, "
            f"and removes {self.removed} of those you would reject"
        )

    @staticmethod
    def of(stored: dict[str, dict[str, float]]) -> Cost:
        return Cost(Share(**stored["lost"]), Share(**stored["removed"]))


def percent(share: float) -> str:
    return f"{min(share, 0.999):.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"
