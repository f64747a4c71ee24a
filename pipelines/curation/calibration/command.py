"""`seasift calibrate`: from marks to a stored rule and its cost."""

import math

import numpy as np
import pyarrow as pa

from ...database import Database, database
from ...errors import UsageError
from ...results.manifest import Manifest
from ...results.table import Table
from ...storage import Address, Location, stopping_on_storage_errors
from .fitting import fit
from .marks import MOST_MARKS, by_key, read_marks
from .rule import NUMBERS
from .sample import FEWEST_MARKS, offer, stratify
from .stored import FILE, Calibration
from .validation import cost_of, held_out

FEWEST_OF_EACH = 10

PLACING = ["key", "present", "status", "dive", "taken_at", "verdict", "faults", "quality_raw"]
MARKED = """
WITH placed AS (
    SELECT key, dive, taken_at,
        row_number() OVER (PARTITION BY dive ORDER BY taken_at, key) AS position
    FROM frames WHERE present
), sizes AS (
    SELECT stratum, count(*) AS size FROM strata GROUP BY stratum
)
SELECT details.*, keep, placed.dive, placed.taken_at, position, stratum,
    size / count(*) OVER (PARTITION BY stratum) AS weight
FROM marks JOIN details USING (key) JOIN placed USING (key) JOIN strata USING (key)
    JOIN sizes USING (stratum)
ORDER BY placed.dive, position
"""


def calibrate(out: Address, *labels: Address, caution: float = 3) -> Calibration:
    """Fit a rule to the marks in `labels`, and store it in `out` for `select` to apply.

    Losing a wanted frame counts as `caution` times as bad as passing on an unwanted one.
    """
    if not labels:
        raise UsageError("Name the file of marks that the report saved.")
    if not (math.isfinite(caution) and caution > 0):
        raise UsageError(f"--caution is {caution}, but must be a number above 0.")
    out = Location.of(out)
    with stopping_on_storage_errors(f"calibrate {out}"), database() as db:
        manifest = Manifest.of(out)
        marks = [mark for file in labels for mark in read_marks(Location.of(file))]
        db.register("published", Table(out).scan(PLACING))
        db.execute("CREATE TABLE frames AS FROM published")
        stratify(db)
        keeps, unknown = by_key(db, marks)
        marked = marked_rows(db, out, keeps)
        keep = marked["keep"].to_numpy()
        check_enough(int(keep.sum()), int((~keep).sum()))

        kept, by_verdict = held_out(db, marked, caution), marked["verdict"].to_numpy() != "reject"
        notes = limits(db, marked, left_out=len(unknown) + len(keeps) - len(marked))
        harm = marked["weight"].to_numpy() * np.where(keep, caution, 1)
        if harm @ (kept != keep) >= harm @ (by_verdict != keep):
            notes.append(
                "On these marks it does no better than the verdicts alone. "
                "To go back to those, run `seasift calibrate` with --forget."
            )
        calibration = Calibration(
            rule=fit(marked, caution),
            cost=cost_of(kept, marked),
            verdict_cost=cost_of(by_verdict, marked),
            keep_marks=int(keep.sum()),
            reject_marks=int((~keep).sum()),
            caution=caution,
            scorer=manifest.inputs["scorer"].id,
            thresholds=dict(manifest.labels.thresholds),
            notes=notes,
        )
        calibration.write(out)
    return calibration


def forget_calibration(out: Address) -> None:
    """Let the verdicts decide again."""
    out = Location.of(out)
    with stopping_on_storage_errors(f"write to {out}"):
        Manifest.of(out)
        (out / FILE).delete()


def marked_rows(db: Database, out: Location, keeps: dict[str, bool]) -> pa.Table:
    """The marked frames in survey order, each with the `weight` of frames that it stands for."""
    db.register("marks", pa.table({"key": list(keeps), "keep": list(keeps.values())}))
    columns = ["key", "status", "verdict", "sha256", "embedding", *NUMBERS]
    db.register("published", Table(out).scan(columns))
    db.execute("CREATE TABLE details AS FROM published SEMI JOIN marks USING (key)")
    return db.sql(MARKED).to_arrow_table()


def check_enough(keep: int, reject: int) -> None:
    if keep + reject > MOST_MARKS:
        raise UsageError(f"There are over {MOST_MARKS:,} marks. Give a random sample of them.")
    if keep + reject < FEWEST_MARKS or min(keep, reject) < FEWEST_OF_EACH:
        raise UsageError(
            f"{keep} readable frames are marked keep and {reject} reject. To fit a rule and test "
            f"it takes at least {FEWEST_MARKS} marks, with {FEWEST_OF_EACH} of each kind. Mark "
            "more, or go on without a calibration."
        )


def limits(db: Database, marked: pa.Table, left_out: int) -> list[str]:
    notes = []
    if left_out:
        notes.append(f"Marks left out, as their frames are unreadable or gone: {left_out:,}.")
    if own := len(set(marked["key"].to_pylist()) - set(offer(db))):
        notes.append(
            f"Marked frames that the report does not offer now: {own:,}. The cost holds if they "
            "were picked at random, and is too hopeful if they were picked as clear cases."
        )
    sizes = dict(db.execute("SELECT stratum, count(*) FROM strata GROUP BY stratum").fetchall())
    if unseen := sorted(sizes.keys() - set(marked["stratum"].to_pylist())):
        notes.append(
            f"The cost leaves out {sum(sizes[name] for name in unseen):,} of "
            f"{sum(sizes.values()):,} frames, of kinds with no mark: {'; '.join(unseen)}."
        )
    return notes
