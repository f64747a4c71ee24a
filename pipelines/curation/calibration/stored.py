"""calibration.json: the fitted rule, and what it was found to cost."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass

from ...errors import UsageError
from ...results.manifest import Manifest
from ...storage import Location
from .cost import Cost
from .rule import Ramp, Rule

FILE = "calibration.json"
FORMAT = 1


@dataclass(frozen=True)
class Calibration:
    rule: Rule
    cost: Cost
    """Cross-validated."""
    verdict_cost: Cost
    """Of taking everything that is not rejected, on the same marks."""
    keep_marks: int
    reject_marks: int
    caution: float
    scorer: str
    thresholds: dict[str, float]
    """The rule starts from the verdicts, and so holds only while these do."""
    notes: list[str]
    """What limits the meaning of the cost."""

    def keeps_sql(self) -> str:
        """A DuckDB expression over the table's columns. It stands in for `verdict != 'reject'`."""
        return self.rule.keeps_sql()

    @staticmethod
    def read(out: Location) -> Calibration | None:
        """Raises UsageError if there is one that cannot be applied to these results."""
        way_out = "Run `seasift calibrate` again, with your marks or with --forget."
        try:
            stored = json.loads((out / FILE).read())
            if stored.pop("format") > FORMAT:
                raise UsageError(f"{out / FILE} was written by a later seasift. Upgrade to use it.")
            rule = stored["rule"] | {"ramps": [Ramp(**ramp) for ramp in stored["rule"]["ramps"]]}
            costs = {name: Cost.of(stored[name]) for name in ("cost", "verdict_cost")}
            found = Calibration(**stored | costs | {"rule": Rule(**rule)})
            found.keeps_sql()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise UsageError(f"{out / FILE} is damaged. {way_out}") from error
        now = Manifest.of(out)
        if (found.scorer, found.thresholds) != (now.inputs["scorer"].id, now.labels.thresholds):
            raise UsageError(
                f"{out / FILE} was fitted with other thresholds or another scorer. {way_out}"
            )
        return found

    def write(self, out: Location) -> None:
        (out / FILE).write(json.dumps({"format": FORMAT} | asdict(self), indent=2).encode() + b"\n")
