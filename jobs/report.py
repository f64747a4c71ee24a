"""seasift report"""

from typing import Annotated

from typer import Argument, Option

from .. import pipelines
from ..pipelines.results.layout import REPORT
from . import options
from .screen import say


def report(
    out: Annotated[str, Argument(help="The --out of a run.")],
    to: Annotated[
        str | None, Option(metavar="FILE", help="Write here instead of OUT/report.html.")
    ] = None,
    all_pictures: Annotated[
        bool, Option("--all-pictures", help="Fetch every picture, however long it takes.")
    ] = False,
    source_endpoint: options.SourceEndpoint = None,
    source_profile: options.SourceProfile = None,
    anonymous: options.Anonymous = False,
    out_endpoint: options.OutEndpoint = None,
    out_profile: options.OutProfile = None,
) -> None:
    """Write the report again: one offline page of totals, reasons, charts and frames to mark."""
    from ..pipelines.results.manifest import Manifest

    results = options.located(out, out_endpoint, out_profile)
    source = None
    if source_endpoint or source_profile or anonymous:
        address = Manifest.of(results).source
        source = options.located(address, source_endpoint, source_profile, anonymous)
    for note in pipelines.report(results, to, source=source, all_pictures=all_pictures):
        say(note)
    say(f"Report: {to or results / REPORT}")
