"""seasift report"""

from typing import Annotated

from typer import Argument

from .. import pipelines
from ..pipelines.curation.navigation.options import Navigation
from ..pipelines.results.layout import REPORT
from . import options
from .run import option
from .screen import say
from .select import LOGS, field_and_name

AS_SELECT = "As for `select`."


def report(
    out: Annotated[str, Argument(help="The --out of a run.")],
    to: Annotated[
        str | None, option(None, "Write here instead of OUT/report.html.", metavar="FILE")
    ] = None,
    all_pictures: Annotated[
        bool, option(None, "Fetch every picture, however long it takes.", "--all-pictures")
    ] = False,
    source: Annotated[
        str | None, option(None, "The originals, if they have moved.", "--source", metavar="SOURCE")
    ] = None,
    navigation: Annotated[
        list[str] | None, option(LOGS, "A log for the track plots. Repeatable.", metavar="FILE")
    ] = None,
    column: Annotated[list[str] | None, option(LOGS, AS_SELECT, metavar="FIELD=NAME")] = None,
    tolerance: Annotated[float, option(LOGS, AS_SELECT, metavar="SECONDS")] = Navigation.tolerance,
    clock_offset: Annotated[float, option(LOGS, AS_SELECT, metavar="SECONDS")] = 0,
    time_zone: Annotated[str | None, option(LOGS, AS_SELECT, metavar="ZONE")] = None,
    log_time_zone: Annotated[str | None, option(LOGS, AS_SELECT, metavar="ZONE")] = None,
    time_format: Annotated[str | None, option(LOGS, AS_SELECT, metavar="FORMAT")] = None,
    source_endpoint: options.SourceEndpoint = None,
    source_profile: options.SourceProfile = None,
    anonymous: options.Anonymous = False,
    out_endpoint: options.OutEndpoint = None,
    out_profile: options.OutProfile = None,
) -> None:
    """Write the report again: one offline page of totals, reasons, charts and frames to mark."""
    logs = Navigation(
        files=navigation or (),
        columns=dict(map(field_and_name, column or ())),
        tolerance=tolerance,
        clock_offset=clock_offset,
        time_zone=time_zone,
        log_time_zone=log_time_zone,
        time_format=time_format,
    )
    results, originals = options.located(out, out_endpoint, out_profile), None
    if source or source_endpoint or source_profile or anonymous:
        from ..pipelines.results.manifest import Manifest

        address = source or Manifest.of(results).source
        originals = options.located(address, source_endpoint, source_profile, anonymous)
    notes = pipelines.report(
        results, to, navigation=logs, source=originals, all_pictures=all_pictures
    )
    for note in notes:
        say(note)
    say(f"Report: {to or results / REPORT}")
