"""`seasift select`, from top to bottom."""

import re
from dataclasses import replace

import duckdb
import numpy as np
import pyarrow as pa

from ...database import database
from ...errors import RunError, UsageError
from ...results.manifest import Manifest
from ...storage import Address, Location, stopping_on_storage_errors
from ..calibration import Calibration
from ..exports.handover import Handover
from ..exports.options import Export
from ..navigation.log import RANGES, log_files
from ..navigation.options import Navigation
from ..navigation.track import ADDED, Track
from . import thinning
from .account import Selection, by_column, by_dive, find_gaps
from .conditions import check_where, conditions, first_line, seal, words
from .rules import LIMITED, Fate, Rules
from .survey import CLOCK, CONTENT, Survey, quoted


def select(
    out: Address,
    to: Address | Export | None = None,
    rules: Rules | None = None,
    navigation: Navigation | None = None,
) -> Selection:
    """Choose frames from the results in `out`, and write them `to`. With none, only count."""
    out, rules, navigation = Location.of(out), rules or Rules(), navigation or Navigation()
    rules = replace(rules, by=[name.strip().lower() for name in rules.by])
    with stopping_on_storage_errors(f"select from {out}"), database() as db:
        manifest = Manifest.of(out)
        navigation = replace(navigation, files=log_files(navigation))
        export = to if to is None or isinstance(to, Export) else Export(to)
        handover = export and Handover.prepare(export, out, manifest, navigation)
        calibration = Calibration.read(out) if rules.calibration else None
        track = Track.load(navigation, out, {*words(rules.where or ""), *rules.by})
        seal(db)
        check_columns(rules, track)
        if rules.where is not None:
            check_where(db, rules.where, track.schema)
        needs = conditions(rules, calibration)
        try:
            survey = Survey.read(db, track, needs, carried(rules, track))
            selection = choose(survey, rules, list(needs))
            if calibration:
                selection.notes.insert(
                    0, "Using the stored calibration; --no-calibration ignores it."
                )
            if not manifest.finished_at:
                selection.warnings.append("The run has not finished, so frames may be missing.")
            if not selection.selected:
                selection.warnings.append("No frame is left.")
            if handover:
                parcel = handover.write(survey.selected, track.schema.names)
                selection.written.extend(handover.destination.written)
                selection.notes.extend(parcel.notes)
                selection.warnings.extend(parcel.warnings)
        except (duckdb.Error, pa.ArrowInvalid) as error:
            in_sql = isinstance(error, duckdb.DataError | duckdb.ProgrammingError)
            if rules.where and in_sql and "arrow_scan" not in str(error):
                raise UsageError(f"--where failed on a frame: {first_line(error)}") from error
            raise RunError(f"Cannot select from {out}: {first_line(error)}") from error
    return selection


def check_columns(rules: Rules, track: Track) -> None:
    groupable = [name for name in track.schema.names if name not in ("embedding", "sketch")]
    for name in rules.by:
        if name not in groupable:
            raise UsageError(
                f"--by {name}: no such column in the logs or among {', '.join(groupable)}."
            )
    for column in ("altitude", "depth"):
        if rules.limits(column) != (None, None) and not track.matchers:
            raise UsageError(f"A limit on {column} needs a log. Give one with --navigation.")


def carried(rules: Rules, track: Track) -> dict[str, str]:
    """What the later rules and the account need of each frame. Each column costs time."""
    wanted = {
        "content": not rules.keep_duplicates and CONTENT,
        "quality": (rules.best or rules.every_seconds or rules.every_metres)
        and f"coalesce({rules.rank_by}, 0)",
        "taken_at": rules.every_seconds and CLOCK,
        "navigation": track.matchers and "if(status = 'ok', coalesce(navigation, 'none'), NULL)",
        **{name: rules.every_metres and name for name in ("latitude", "longitude")},
        **{
            f"no_{name}": rules.limits(name) != (None, None) and f"{name} IS NULL"
            for name in ("altitude", "depth")
        },
        **{f"by_{index}": quoted(name) for index, name in enumerate(rules.by)},
    }
    return {name: sql for name, sql in wanted.items() if isinstance(sql, str)}


def choose(survey: Survey, rules: Rules, applied: list[Fate]) -> Selection:
    warnings = survey.track.notes + unlogged(rules, survey.track)
    if not rules.keep_duplicates:
        applied.append(Fate.DUPLICATE)
        thinning.drop_duplicates(survey)
    if rules.every_seconds or rules.every_metres:
        applied.append(Fate.STEP)
        warnings += thinning.keep_steps(survey, rules)
    if rules.max_overlap is not None:
        applied.append(Fate.OVERLAP)
        thinning.drop_overlapping(survey, rules.max_overlap)
    if rules.best is not None:
        applied.append(Fate.BEST)
        thinning.keep_best(survey, rules)

    matched = matches(survey)
    if lost := matched.get("none"):
        warnings.append(f"{lost:,} frames match no row of a log. {survey.track.unmatched_hint()}")
    for column in (fate.name.lower() for fate in applied if fate in (Fate.ALTITUDE, Fate.DEPTH)):
        if unknown := (survey.numbers(f"no_{column}") & (survey.fates == Fate.SELECTED)).sum():
            warnings.append(
                f"{unknown:,} selected frames have no {column}, so its limit let them pass."
            )
    retention = {"dive": by_dive(survey)} | {
        name: by_column(survey, f"by_{index}", survey.track.schema.field(name).type)
        for index, name in enumerate(rules.by)
    }
    counts = {
        fate: int(np.count_nonzero(survey.fates == fate)) for fate in [Fate.SELECTED, *applied]
    }
    return Selection(
        len(survey.fates),
        counts.pop(Fate.SELECTED),
        {rules.label(fate): count for fate, count in counts.items()},
        retention,
        *find_gaps(survey, rules),
        matched,
        written=[],
        notes=[],
        warnings=warnings,
    )


def unlogged(rules: Rules, track: Track) -> list[str]:
    """Warnings of the measurements that the rules ask for and no log gives."""
    asked = {*words(re.sub(r"'[^']*'", "", rules.where or "")), *rules.by}
    asked |= {name for name in LIMITED if rules.limits(name) != (None, None)}
    return [
        f"No frame has a logged {name}. Give a log with --navigation, and name its column with "
        f"--column {name}=NAME."
        for name in ADDED.names
        if name in asked and name in RANGES and name not in track.logged
    ]


def matches(survey: Survey) -> dict[str, int]:
    if not survey.track.matchers:
        return {}
    counts = dict(survey.db.sql("SELECT navigation, count(*) FROM survey GROUP BY 1").fetchall())
    return {how: counts.get(how, 0) for how in ("name", "time", "none")}
