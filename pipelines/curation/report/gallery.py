"""Which frames the page shows. All are drawn by lot, so that none is picked to flatter."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass

import pyarrow as pa

from ...database import Database
from ...results.schema import Row
from ..calibration.sample import FEWEST_MARKS, LOT, offer, stratify
from .figures import BIN
from .pictures import Darkroom, View, data_url

THUMBNAIL, MARKING, COMPARING = 405, 640, 900
"""Longer sides, in pixels."""
EXAMPLES, PAIRS = 4, 4
KEPT = ""
"""Stands among the faults for the frames that have none."""


@dataclass(frozen=True)
class Shot:
    """A frame as the page shows it."""

    key: str
    verdict: str
    quality: float
    enhanced: bool
    picture: int | None
    """Its place in `Gallery.pictures`."""
    problem: str | None


@dataclass(frozen=True)
class Gallery:
    pictures: list[str]
    examples: dict[str, list[Shot]]
    """By fault."""
    pairs: list[tuple[Shot, Shot]]
    ladder: list[Shot]
    """Frames of every quality, lowest first, for the two sides of the cut."""
    offered: list[Shot]
    missing: dict[str, int]
    """How many pictures could not be had, by cause."""

    @staticmethod
    def of(db: Database, darkroom: Darkroom) -> Gallery:
        stratify(db)
        offered = offer(db)
        offered = offered if len(offered) >= FEWEST_MARKS else []
        examples, pairs, rungs = example_keys(db), pair_keys(db), rung_keys(db, offered)
        exemplary = [key for keys in examples.values() for key in keys]
        rows = rows_of(db, [*exemplary, *pairs, *rungs, *offered])

        def best(key: str) -> View:
            return View(key, rows[key]["enhanced"] is not None)

        # If only the frames that we kept were shown enhanced, that would give our verdict away.
        all_enhanced = all(rows[key]["enhanced"] for key in offered)
        to_mark = [View(key, all_enhanced) for key in offered]
        wishes = [
            ([View(key, enhanced) for key in pairs for enhanced in (False, True)], COMPARING),
            ([*(View(key, False) for key in exemplary), *map(best, exemplary + rungs)], THUMBNAIL),
            (to_mark, MARKING),
        ]
        sides: dict[View, int] = {}
        for views, side in wishes:
            sides |= {view: max(side, sides.get(view, 0)) for view in views}
        outcomes = darkroom.develop(sides, rows)
        pictures: dict[bytes, int] = {}

        def shot(*views: View) -> Shot:
            """The first of these that could be had."""
            view = next((view for view in views if isinstance(outcomes[view], bytes)), views[0])
            row, found = rows[view.key], outcomes[view]
            about = view.key, row["verdict"], row["quality"], view.enhanced
            if isinstance(found, str):
                return Shot(*about, None, found)
            return Shot(*about, pictures.setdefault(found, len(pictures)), None)

        free = {key for key in offered if best(key) in sides and rows[key]["verdict"] != "reject"}
        ladder = sorted({*rungs, *free}, key=lambda key: (rows[key]["quality"], key))
        return Gallery(
            examples={
                fault: [shot(View(key, False), best(key)) for key in keys]
                for fault, keys in examples.items()
            },
            pairs=[(shot(View(key, False)), shot(View(key, True))) for key in pairs],
            ladder=[shot(best(key)) for key in ladder],
            offered=[found for found in map(shot, to_mark) if not found.problem],
            pictures=[data_url(jpeg) for jpeg in pictures],
            missing=Counter(found for found in outcomes.values() if isinstance(found, str)),
        )


def example_keys(db: Database) -> dict[str, list[str]]:
    """For each fault, rejected frames and then at least one that is only suspected of it."""
    query = f"""
        SELECT fault, min_by(key, {LOT}, {EXAMPLES}) FROM (
            SELECT key, verdict, unnest(if(len(faults) = 0, ['{KEPT}'], faults)) AS fault
            FROM strata
        ) GROUP BY fault, verdict ORDER BY fault, verdict
    """
    examples: dict[str, list[str]] = defaultdict(list)
    for fault, keys in db.execute(query).fetchall():
        examples[fault] = [*examples[fault][: EXAMPLES - 1], *keys][:EXAMPLES]
    return examples


def pair_keys(db: Database) -> list[str]:
    """Kept frames where there are any, from as many dives as can be."""
    query = f"""
        SELECT key FROM (
            SELECT verdict, unnest(drawn) AS key, generate_subscripts(drawn, 1) AS turn FROM (
                SELECT verdict, min_by(key, {LOT}, {PAIRS}) AS drawn FROM strata
                WHERE enhanced IS NOT NULL GROUP BY dive, verdict
            )
        ) ORDER BY verdict != 'keep', verdict = 'reject', turn, {LOT} LIMIT {PAIRS}
    """
    return [key for (key,) in db.execute(query).fetchall()]


def rung_keys(db: Database, offered: list[str]) -> list[str]:
    """One frame from each bar of the histogram: if possible, one whose picture is needed anyway."""
    db.register("offered", pa.table({"key": pa.array(offered, pa.string())}))
    query = f"""
        SELECT min_by(key, {LOT} // 2 + if(key IN (FROM offered), 0, {2**63}::UBIGINT))
        FROM strata WHERE verdict != 'reject' GROUP BY {BIN} ORDER BY 1
    """
    return [key for (key,) in db.execute(query).fetchall()]


def rows_of(db: Database, keys: list[str]) -> dict[str, Row]:
    db.register("shown", pa.table({"key": pa.array(keys, pa.string())}))
    rows = db.sql("FROM frames SEMI JOIN shown USING (key)").to_arrow_table().to_pylist()
    return {row["key"]: row for row in rows}
