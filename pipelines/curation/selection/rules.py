"""Everything that a user can say about which frames to select."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from typing import Literal, NoReturn, get_args

from ...errors import UsageError

VERDICTS = ("keep", "review", "reject")
LIMITED = ("quality", "altitude", "depth")
Score = Literal["quality", "quality_raw"]


class Fate(IntEnum):
    """What became of a frame. The rules apply in this order, and the first to remove it counts."""

    SELECTED = 0
    UNREADABLE = 1
    VERDICT = 2
    CALIBRATION = 3
    QUALITY = 4
    ALTITUDE = 5
    DEPTH = 6
    WHERE = 7
    DUPLICATE = 8
    STEP = 9
    OVERLAP = 10
    BEST = 11


@dataclass(frozen=True, kw_only=True)
class Rules:
    """Each field is an option of `seasift select`."""

    verdicts: Sequence[str] = ()
    """By default, all but `reject`."""
    calibration: bool = True
    min_quality: float | None = None
    min_altitude: float | None = None
    max_altitude: float | None = None
    min_depth: float | None = None
    max_depth: float | None = None
    where: str | None = None

    keep_duplicates: bool = False
    every_seconds: float | None = None
    every_metres: float | None = None
    max_overlap: float | None = None
    best: int | str | None = None
    """A count, or a share such as `10%`, of the frames that pass all other rules."""
    spread: bool = True
    rank_by: Score = "quality"
    """The column that says which frame is best, in a step or for `best`."""

    by: Sequence[str] = ()
    """Columns by which to show retention."""

    def __post_init__(self) -> None:
        for name in ("verdicts", "by"):
            if isinstance(getattr(self, name), str):
                self.refuse(name, "a list")
        if unknown := set(self.verdicts) - set(VERDICTS):
            raise UsageError(f"--verdict is {min(unknown)!r}, but must be keep, review or reject.")
        if self.min_quality is not None and not 0 <= self.min_quality <= 1:
            self.refuse("min_quality", "from 0 to 1")
        if self.rank_by not in get_args(Score):
            self.refuse("rank_by", "quality or quality_raw")
        if self.max_overlap is not None and not 0.3 <= self.max_overlap < 1:
            self.refuse("max_overlap", "from 0.3 to under 1")
        for name in ("every_seconds", "every_metres"):
            if (step := getattr(self, name)) is not None and not 1e-3 <= step < math.inf:
                self.refuse(name, "0.001 or more")
        for column in ("altitude", "depth"):
            for name in (f"min_{column}", f"max_{column}"):
                if (limit := getattr(self, name)) is not None and not 0 <= limit < math.inf:
                    self.refuse(name, "in metres, 0 or more")
            least, most = self.limits(column)
            if least is not None and most is not None and least > most:
                self.refuse(f"min_{column}", f"no more than --max-{column}")
        if self.every_seconds and self.every_metres:
            self.refuse("every_metres", "left out with --every-seconds")
        if self.best is not None:
            self.best_of(0)
        elif not self.spread:
            raise UsageError("--no-spread says how --best picks. Give --best as well.")

    def limits(self, column: str) -> tuple[float | None, float | None]:
        return getattr(self, f"min_{column}"), getattr(self, f"max_{column}", None)

    def best_of(self, count: int) -> int:
        """How many to pick from so many."""
        text = str(self.best).strip()
        if re.fullmatch(r"[1-9]\d{0,17}", text):
            return min(int(text), count)
        share = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?%", text)
        if not share or not 0 < float(share[1]) <= 100:
            self.refuse("best", "a count such as 500, or a share such as 10%")
        return min(max(round(Fraction(share[1]) * count / 100), 1), count)

    def label(self, fate: Fate) -> str:
        """The rule, as the user would put it."""
        if fate.name.lower() in LIMITED:
            column = fate.name.lower()
            sides = zip(("under", "over"), self.limits(column), strict=True)
            return f"{column} " + " or ".join(f"{s} {n:g}" for s, n in sides if n is not None)
        step = (
            f"{self.every_seconds:g} s" if self.every_seconds else f"{self.every_metres or 0:g} m"
        )
        return {
            Fate.UNREADABLE: "unreadable",
            Fate.VERDICT: f"not {' or '.join(self.verdicts)}" if self.verdicts else "rejected",
            Fate.CALIBRATION: "rejected by the calibration",
            Fate.WHERE: "--where",
            Fate.DUPLICATE: "exact duplicates",
            Fate.STEP: f"not the best in their {step}",
            Fate.OVERLAP: f"overlap over {self.max_overlap or 0:.0%}",
            Fate.BEST: f"not among the best {self.best}",
        }[fate]

    def refuse(self, name: str, wanted: str) -> NoReturn:
        option = f"--{name.replace('_', '-')}"
        raise UsageError(f"{option} is {getattr(self, name)!r}, but must be {wanted}.")
