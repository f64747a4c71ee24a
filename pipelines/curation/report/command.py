"""`seasift report`, and the same at the end of a run."""

import math
from dataclasses import replace

from ...database import database
from ...errors import UsageError
from ...results.journal import Journal
from ...results.layout import REPORT
from ...results.manifest import Manifest
from ...storage import Address, Location, stopping_on_storage_errors
from .pictures import Allowance
from .rendering import load, render


def report(
    out: Address,
    to: Address | None = None,
    *,
    source: Address | None = None,
    all_pictures: bool = False,
) -> Location:
    """Write the page on the results in `out`, by default to `out`/report.html, and say where.

    `source` is where the originals are, if they have moved or need credentials of their own.
    """
    out = Location.of(out)
    page = out / REPORT if to is None else Location.of(to)
    if not page.name.lower().endswith((".html", ".htm")):
        raise UsageError(f"--to is {page}, but must name an .html file.")
    allowance = Allowance(math.inf, math.inf) if all_pictures else Allowance()
    with stopping_on_storage_errors(f"write {page}"), database() as db:
        manifest = Manifest.of(out)
        load(db, out)
        page.write(render(db, out, Location.of(source or manifest.source), manifest, allowance))
    return page


def report_on_run(journal: Journal, source: Location, manifest: Manifest) -> None:
    # No picture is worth waiting for a store to come back.
    source = replace(source, patience=0)
    with database() as db:
        load(db, journal.out)
        journal.write(REPORT, render(db, journal.out, source, manifest, Allowance()))
