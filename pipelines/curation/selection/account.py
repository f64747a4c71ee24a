"""What a selection kept and removed, so that a bias shows before anyone annotates."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from .rules import Fate, Rules
from .survey import Survey

MOST_GROUPS = 1000
"""Of a column's values. Beyond it, the rarest are counted together."""
MOST_NUMBERS, BANDS = 12, 5
SHORTEST_GAP, GAP_SPACINGS, MOST_GAPS = 10, 4, 100
REPEATS = [Fate.DUPLICATE, Fate.STEP, Fate.OVERLAP]
"""A frame removed for these has another to stand for it, and leaves no gap."""


@dataclass(frozen=True)
class Group:
    name: str
    frames: int
    selected: int


@dataclass(frozen=True)
class Gap:
    """A stretch of a dive from which nothing was selected."""

    dive: str
    first: str
    last: str
    frames: int
    cause: str


@dataclass(frozen=True)
class Selection:
    frames: int
    """`selected` and all of `removed` add up to it."""
    selected: int
    removed: dict[str, int]
    """By rule, in the order of their use."""
    retention: dict[str, list[Group]]
    """By `dive`, and by each column that was asked for."""
    gap_count: int
    gaps: list[Gap]
    """The longest first, up to `MOST_GAPS`."""
    matched: dict[str, int]
    """With navigation, the readable frames that found a row by `name`, by `time`, or `none`."""
    written: list[str]
    notes: list[str]
    warnings: list[str]


def by_dive(survey: Survey) -> list[Group]:
    return [Group(name, d.stop - d.start, len(survey.left(d))) for name, d in survey.dives.items()]


def by_column(survey: Survey, column: str, kind: pa.DataType) -> list[Group]:
    """By value, or for numbers and times in bands of equal size. A list counts under each item."""
    value = f"unnest(if(len({column}) > 0, {column}, [NULL]))" if pa.types.is_list(kind) else column
    rows = f"(SELECT {value} AS value, selected FROM {survey.marked()})"
    db, group, name = survey.db, "value", "value::VARCHAR"
    is_measure = pa.types.is_primitive(kind)
    if is_measure and len(db.sql(f"SELECT DISTINCT value FROM {rows}")) > MOST_NUMBERS:
        shares = [band / BANDS for band in range(1, BANDS)]
        rows += f", (SELECT quantile_disc(value, {shares}) AS cuts FROM {rows})"
        group = " + ".join(f"(value > cuts[{band}])::INT" for band in range(1, BANDS))
        spelling = "{:.6g} to {:.6g}" if pa.types.is_floating(kind) else "{} to {}"
        name = f"format('{spelling}', min(value), max(value))"
    found = db.sql(
        f"FROM (SELECT {name}, count(*), count_if(selected), min(value) FROM {rows} "
        f"GROUP BY {group} ORDER BY 2 DESC, 4 LIMIT {MOST_GROUPS}) ORDER BY 4"
    ).fetchall()
    groups = [Group("(none)" if name is None else name, *counts) for name, *counts, _ in found]
    if len(groups) == MOST_GROUPS:
        [(frames, selected)] = db.sql(f"SELECT count(*), count_if(selected) FROM {rows}").fetchall()
        if frames := frames - sum(group.frames for group in groups):
            groups.append(Group("(others)", frames, selected - sum(g.selected for g in groups)))
    return groups


def find_gaps(survey: Survey, rules: Rules) -> tuple[int, list[Gap]]:
    """How many there are, and the longest. A gap is far longer than its dive's usual spacing."""
    found = []
    for name, dive in survey.dives.items():
        picks = survey.left(dive)
        bounds = np.concatenate([[-1], picks, [dive.stop - dive.start]]) + 1
        lost = np.concatenate([[0], np.cumsum(~np.isin(survey.fates[dive], REPEATS))])
        sizes = lost[bounds[1:] - 1] - lost[bounds[:-1]]
        usual = np.median(np.diff(picks)) if len(picks) > 1 else 1
        if rules.spread and len(picks):  # few picks may fall close together by chance
            usual = max(usual, (survey.fates[dive] == Fate.BEST).sum() / len(picks))
        for index in np.flatnonzero(sizes >= max(SHORTEST_GAP, GAP_SPACINGS * usual)):
            found.append(
                (name, dive.start + int(bounds[index]), dive.start + int(bounds[index + 1]) - 2)
            )
    longest = sorted(found, key=lambda gap: gap[1] - gap[2])[:MOST_GAPS]
    ends = pa.array([place for _, *places in longest for place in places], pa.int64())
    survey.db.register("ends", pa.table({"place": ends}))
    keys = dict(
        survey.db.sql("SELECT rowid, key FROM survey WHERE rowid IN (FROM ends)").fetchall()
    )
    return len(found), [
        Gap(
            name,
            keys[first],
            keys[last],
            last - first + 1,
            cause(survey.fates[first : last + 1], rules),
        )
        for name, first, last in longest
    ]


def cause(fates: np.ndarray, rules: Rules) -> str:
    return rules.label(Fate(np.bincount(fates).argmax()))
