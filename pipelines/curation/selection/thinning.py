"""The rules that compare frames with each other. Each marks what it removes in the survey."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....models.overlap import Sketch, overlap
from ...errors import UsageError
from .rules import Fate, Rules
from .spreading import along_track, best_in_each, even_stretches, shares
from .survey import PLACE, Survey


def drop_duplicates(survey: Survey) -> None:
    """Of identical files, the first stays."""
    left = survey.fates == Fate.SELECTED
    content = survey.numbers("content")
    ordered = content[left]
    ordered.sort()
    repeated = pa.array(ordered[1:][ordered[1:] == ordered[:-1]])
    suspects = np.flatnonzero(left & np.asarray(pc.is_in(content, repeated)))
    survey.fates[suspects] = Fate.DUPLICATE
    survey.fates[suspects[np.unique(content[suspects], return_index=True)[1]]] = Fate.SELECTED


def keep_steps(survey: Survey, rules: Rules) -> list[str]:
    """The best frame in each step of time or distance. Gives its warnings."""
    step = rules.every_seconds or rules.every_metres or 1
    option, basis = (
        ("--every-seconds", "time") if rules.every_seconds else ("--every-metres", "position")
    )
    names = ["epoch_us(taken_at)"] if rules.every_seconds else ["latitude", "longitude"]
    columns = [survey.numbers(f"coalesce({name}::DOUBLE, 'nan')") for name in names]
    if survey.dives and np.isnan(columns[0]).all():
        way_out = "Use --best instead." if rules.every_seconds else "Give a log with --navigation."
        raise UsageError(f"{option} needs each frame's {basis}, and none has one. {way_out}")
    quality, unplaced = survey.numbers("quality"), 0
    for dive in survey.dives.values():
        left, first = survey.left(dive), columns[0][dive]
        if np.isnan(first).all() or not left.size:
            unplaced += len(left)
            continue
        if rules.every_seconds:
            steps = np.floor((first[left] - np.nanmin(first)) / round(step * 1e6))
        else:
            steps = np.floor(along_track(first, columns[1][dive], step)[left] / step)
        unplaced += int(np.isnan(steps).sum())  # NaN equals nothing, so each is a step of its own
        survey.keep_only(dive, left[best_in_each(steps, quality[dive][left])], Fate.STEP)
    return [f"{unplaced:,} frames have no {basis}, so {option} left them in."] * bool(unplaced)


def drop_overlapping(survey: Survey, most: float) -> None:
    """Each frame against the last that was kept from the same camera on the same dive."""
    columns = [PLACE, "dive", "camera_serial", "sketch", "width", "height"]
    last: dict[str | None, Sketch] = {}
    dive = None
    for batch in survey.selected(columns, batch=2048):
        for row in batch.to_pylist():
            if row["dive"] != dive:
                dive, last = row["dive"], {}
            view = Sketch.unpack(row["sketch"], (row["width"], row["height"]))
            earlier = last.get(row["camera_serial"])
            if earlier and overlap(earlier, view) > most:
                survey.fates[row[PLACE]] = Fate.OVERLAP
            else:
                last[row["camera_serial"]] = view


def keep_best(survey: Survey, rules: Rules) -> None:
    quality = survey.numbers("quality")
    if not rules.spread:
        whole = slice(None)
        left = survey.left(whole)
        ranked = np.argsort(-quality[left], kind="stable")
        survey.keep_only(whole, left[ranked[: rules.best_of(len(left))]], Fate.BEST)
        return
    sizes = np.array([len(survey.left(dive)) for dive in survey.dives.values()], np.int64)
    counts = shares(sizes, rules.best_of(int(sizes.sum())))
    for dive, count in zip(survey.dives.values(), counts, strict=True):
        left = survey.left(dive)
        if count:
            stretches = even_stretches(left, dive.stop - dive.start, count)
            left = left[best_in_each(stretches, quality[dive][left])]
        survey.keep_only(dive, left[:count], Fate.BEST)
