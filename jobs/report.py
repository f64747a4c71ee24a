"""seasift report"""

from typing import Annotated

from typer import Argument

from .. import pipelines
from ..pipelines.curation.navigation.options import Navigation
from ..pipelines.results.layout import REPORT
from . import navigation_options as nav
from . import options
from .options import option
from .screen import say


def report(
    out: Annotated[str, Argument(help="The --out of a run.")],
    to: Annotated[
        str | None, option(None, "Write here instead of OUT/report.html.", metavar="FILE")
    ] = None,
    all_pictures: Annotated[
        bool, option(None, "Fetch every picture, however long it takes.", "--all-pictures")
    ] = False,
    navigation: nav.Files = None,
    column: nav.Columns = None,
    tolerance: nav.Tolerance = Navigation.tolerance,
    clock_offset: nav.ClockOffset = 0,
    time_zone: nav.TimeZone = None,
    log_time_zone: nav.LogTimeZone = None,
    time_format: nav.TimeFormat = None,
    source: options.MovedSource = None,
    source_endpoint: options.SourceEndpoint = None,
    source_profile: options.SourceProfile = None,
    anonymous: options.Anonymous = False,
    out_endpoint: options.OutEndpoint = None,
    out_profile: options.OutProfile = None,
) -> None:
    """Write the report again: one offline page of totals, reasons, charts and frames to mark."""
    access = source_endpoint, source_profile, anonymous
    logs = nav.navigation_of(
        navigation, column, tolerance, clock_offset, time_zone, log_time_zone, time_format, access
    )
    results = options.located(out, out_endpoint, out_profile)
    originals = options.originals(results, source, access)
    notes = pipelines.report(
        results, to, navigation=logs, source=originals, all_pictures=all_pictures
    )
    for note in notes:
        say(note)
    say(f"Report: {to or results / REPORT}")
