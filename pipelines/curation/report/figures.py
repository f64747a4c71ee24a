"""The numbers on the page. However long the table `frames` is, they take about the same room."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime

from ....models.faults import VERDICTS
from ...database import Database

BINS = 100
BIN = f"(round(quality * {BINS}) - (quality < round(quality * {BINS}) / {BINS})::INT)::INT"
"""Agrees with `--min-quality` at the edges, where rounding down would not: 0.29 × 100 < 29."""
COUNTS = ", ".join(f"count(*) FILTER (verdict = '{name}')" for name in VERDICTS)

MOST_DIVES, MOST_CAUSES = 200, 20
MOST_STEPS, MOST_STEPS_IN_DIVE = 15_000, 250

DIVES = f"""
CREATE TABLE dives AS
SELECT dive, min(taken_at) AS first, max(taken_at) AS last, count(*) AS size, [{COUNTS}] AS counts
FROM frames WHERE present GROUP BY dive ORDER BY size DESC, dive LIMIT {MOST_DIVES}
"""
STEPS = f"""
WITH ordered AS (
    SELECT dive, right(key, 40) AS name, quality, verdict, size,
        row_number() OVER along - 1 AS position,
        epoch(taken_at - lag(taken_at) OVER along) AS pause,
        -- Receivers with no fix write zeros.
        if(latitude != 0 OR longitude != 0, [round(latitude, 6), round(longitude, 6)], NULL) AS fix
    FROM frames JOIN dives USING (dive) WHERE present
    WINDOW along AS (PARTITION BY dive ORDER BY taken_at, key)
)
SELECT dive, min_by(name, position), round(avg(quality), 3), min_by(fix, position),
    coalesce(round(max(pause)), 0)::BIGINT, [{COUNTS}]
FROM ordered GROUP BY dive, position * $steps // size ORDER BY dive, min(position)
"""


@dataclass(frozen=True)
class Step:
    """A frame of a dive, or in a long dive a run of frames."""

    name: str
    quality: float | None
    fix: list[float] | None
    """Latitude and longitude."""
    pause: int
    """The most seconds that passed before any of its frames."""
    counts: list[int]
    """By verdict, as everywhere here in the order of `VERDICTS`."""


@dataclass(frozen=True)
class Dive:
    name: str
    first: datetime | None
    last: datetime | None
    counts: list[int]
    steps: list[Step]


@dataclass(frozen=True)
class Cause:
    error: str
    count: int
    keys: list[str]


def histogram(db: Database) -> list[list[int]]:
    """Counts for each hundredth of quality. A quality of exactly 1 has the last to itself."""
    query = f"SELECT {BIN}, [{COUNTS}] FROM frames WHERE present AND status = 'ok' GROUP BY 1"
    found = dict(db.execute(query).fetchall())
    return [found.get(number, [0] * len(VERDICTS)) for number in range(BINS + 1)]


def verdicts_by_fault(db: Database) -> dict[str, Counter[str]]:
    """The commonest fault first."""
    query = """
        SELECT fault, histogram(verdict)
        FROM (SELECT verdict, unnest(faults) AS fault FROM frames WHERE present)
        GROUP BY fault ORDER BY count(*) DESC, fault
    """
    return {fault: Counter(counts) for fault, counts in db.execute(query).fetchall()}


def dives(db: Database) -> tuple[list[Dive], int]:
    """The longest dives in order of time, and how many dives there are in all."""
    db.execute(DIVES)
    about = db.execute("SELECT dive, first, last, counts FROM dives ORDER BY 2, 1").fetchall()
    most = min(MOST_STEPS // max(len(about), 1), MOST_STEPS_IN_DIVE)
    steps: dict[str, list[Step]] = defaultdict(list)
    for dive, *step in db.execute(STEPS, {"steps": most}).fetchall():
        steps[dive].append(Step(*step))
    [(total,)] = db.execute("SELECT count(DISTINCT dive) FROM frames WHERE present").fetchall()
    return [Dive(name, *rest, steps=steps[name]) for name, *rest in about], total


def causes(db: Database) -> list[Cause]:
    query = f"""
        SELECT left(error, 300), count(*), min(key, 5) FROM frames
        WHERE present AND status = 'error' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {MOST_CAUSES}
    """
    return [Cause(*row) for row in db.execute(query).fetchall()]
