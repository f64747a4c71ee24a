"""What the table adds up to."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

COUNTED = ["present", "status", "verdict", "faults", "enhanced", "retry"]


@dataclass(frozen=True)
class Totals:
    """Of the frames still in the source: `frames` = `keep` + `review` + `reject`."""

    frames: int = 0
    keep: int = 0
    review: int = 0
    reject: int = 0
    errors: int = 0
    """Unreadable frames, which are among the rejected."""
    retries: int = 0
    """Errors that may pass, and are tried again on the next run."""
    images: int = 0
    absent: int = 0
    """Rows whose files have left the source. They count nowhere else."""
    faults: dict[str, int] = field(default_factory=dict)


def add_up(batches: Iterable[pa.RecordBatch | pa.Table]) -> Totals:
    counts: Counter[str] = Counter()
    faults: Counter[str] = Counter()
    for batch in batches:
        rows = batch.filter(batch["present"])
        counts.update(tally(rows["verdict"]), frames=len(rows), absent=len(batch) - len(rows))
        counts.update(
            errors=tally(rows["status"]).get("error", 0),
            retries=pc.sum(rows["retry"], min_count=0).as_py(),
            images=len(rows) - rows["enhanced"].null_count,
        )
        faults.update(tally(pc.list_flatten(rows["faults"])))
    return Totals(**counts, faults=dict(faults.most_common()))


def tally(column: pa.Array | pa.ChunkedArray) -> dict[str, int]:
    return {item["values"]: item["counts"] for item in pc.value_counts(column).to_pylist()}
