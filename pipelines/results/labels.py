"""The columns that follow from a row's others, and so can change with no second pass."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ...models.faults import FAULTS, Measures, Thresholds, judge
from ..sources.names import kind_of
from .schema import MEASURES, Row

DAMAGED, DEPTH_GUESSED, UNREADABLE = "damaged", "depth_guessed", "unreadable"


@dataclass(frozen=True)
class Labels:
    """How a frame gets its dive and its verdict."""

    top: str
    """The dive of frames that are in no folder: the source's own name."""
    dive_pattern: str | None = None
    thresholds: Mapping[str, float] = field(default_factory=dict)

    def __call__(self, row: Row) -> Row:
        """Faults of the file are kept from the row. Those of the picture are found anew."""
        return row | {"dive": self.dive(row["key"], row["file"])} | self.verdict(row)

    def dive(self, key: str, file: str) -> str:
        if self.dive_pattern and (match := re.search(self.dive_pattern, key)):
            return "/".join(filter(None, match.groups())) or match[0]
        return file if kind_of(file) != "image" else file.rpartition("/")[0] or self.top

    def verdict(self, row: Row) -> Row:
        if row["status"] == "error":
            return {"verdict": "reject", "faults": [UNREADABLE]}
        of_file = [fault for fault in row["faults"] if fault not in FAULTS]
        measures = Measures(**{name: row[name] for name in MEASURES})
        judgement = judge(measures, Thresholds(**self.thresholds))
        doubtful = DEPTH_GUESSED in of_file or (of_file and judgement.verdict == "keep")
        verdict = "review" if doubtful else judgement.verdict
        return {"verdict": verdict, "faults": [*judgement.faults, *of_file]}
