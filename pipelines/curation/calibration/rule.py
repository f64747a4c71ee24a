"""What calibration fits: the odds that the user would keep a frame, as SQL over its row."""

import math
from dataclasses import dataclass

from ....models.faults import VERDICTS
from ...results.schema import MEASURES

NUMBERS = [*MEASURES, "quality", "quality_raw"]
"""The columns that a rule weighs, besides the verdict and the embedding."""


@dataclass(frozen=True)
class Ramp:
    """A slope over one range of a column and flat beyond it, so that no outlier decides alone."""

    column: str
    low: float
    high: float
    slope: float

    def __post_init__(self) -> None:
        if self.column not in NUMBERS:
            raise ValueError(f"{self.column} is not a column")

    def sql(self) -> str:
        held = f'least(greatest("{self.column}", {double(self.low)}), {double(self.high)})'
        return f"{double(self.slope)} * {held}"


@dataclass(frozen=True)
class Rule:
    """A frame is kept if these terms add up to 0 or more."""

    verdicts: dict[str, float]
    ramps: list[Ramp]
    embedding: list[float]
    """Empty where the embedding did not help."""

    def keeps_sql(self) -> str:
        cases = " ".join(f"WHEN '{name}' THEN {double(self.verdicts[name])}" for name in VERDICTS)
        terms = [f"CASE verdict {cases} END", *(ramp.sql() for ramp in self.ramps)]
        if self.embedding:
            weights = ", ".join(map(double, self.embedding))
            terms.append(f"list_dot_product(embedding, [{weights}]::FLOAT[])")
        return f"coalesce(status = 'ok' AND {' + '.join(terms)} >= 0, false)"


def double(number: float) -> str:
    """Without an exponent, DuckDB would take it for a decimal."""
    if not math.isfinite(number):
        raise ValueError(f"{number} is not a weight")
    return f"{number:.16e}"
