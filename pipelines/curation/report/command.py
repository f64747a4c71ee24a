"""`seasift report`, and the same at the end of a run."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import pyarrow as pa

from ...database import Database, database
from ...errors import UsageError
from ...results.journal import Journal
from ...results.layout import REPORT
from ...results.manifest import Manifest
from ...results.table import Table
from ...storage import Address, Location, stopping_on_storage_errors
from .pictures import Allowance, Darkroom
from .rendering import COLUMNS, render

if TYPE_CHECKING:
    from ..navigation.options import Navigation


def report(
    out: Address,
    to: Address | None = None,
    *,
    navigation: Navigation | None = None,
    source: Address | None = None,
    all_pictures: bool = False,
) -> list[str]:
    """Write the page on the results in `out`, by default to `out`/report.html.

    `source` is where the originals are, if they have moved or need credentials of their own.
    Returns notes on how the logs of `navigation` joined.
    """
    out = Location.of(out)
    page = out / REPORT if to is None else Location.of(to)
    if not page.name.lower().endswith((".html", ".htm")):
        raise UsageError(f"--to is {page}, but must name an .html file.")
    allowance = Allowance(math.inf, math.inf) if all_pictures else Allowance()
    with stopping_on_storage_errors(f"write {page}"), database() as db:
        manifest, notes = Manifest.of(out), []
        if navigation and navigation.files:
            notes = load_with_logs(db, out, navigation)
        else:
            load(db, Table(out).scan(COLUMNS))
        darkroom = Darkroom(out, source or manifest.source, manifest.settings, allowance)
        page.write(render(db, manifest, darkroom, notes))
    return notes


def report_on_run(journal: Journal, source: Location, manifest: Manifest) -> None:
    # No picture is worth waiting for a store to come back.
    darkroom = Darkroom(journal.out, replace(source, patience=0), manifest.settings, Allowance())
    with database() as db:
        load(db, Table(journal.out).scan(COLUMNS))
        journal.write(REPORT, render(db, manifest, darkroom))


def load(db: Database, rows: pa.RecordBatchReader) -> None:
    """The table is read once, so that all figures agree even beside a run."""
    db.register("published", rows)
    db.execute("CREATE TABLE frames AS FROM published")


def load_with_logs(db: Database, out: Location, navigation: Navigation) -> list[str]:
    from ..navigation.track import Track

    track = Track.load(navigation, out)
    load(db, track.scan([*COLUMNS, "navigation"]))
    query = "SELECT count(navigation), count(*) FROM frames WHERE present AND status = 'ok'"
    [(matched, readable)] = db.execute(query).fetchall()
    outcome = f"Navigation: {matched:,} of {readable:,} readable frames are in the logs."
    if matched < readable:
        outcome += f" The others keep any position of their own. {track.unmatched_hint()}"
    return [outcome, *track.notes]
