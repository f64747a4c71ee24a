"""seasift select"""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Argument

from .. import pipelines
from ..pipelines.curation.exports.options import Export, Format, Version
from ..pipelines.curation.navigation.options import Navigation
from ..pipelines.curation.selection.rules import Rules, Score
from ..pipelines.errors import UsageError
from . import navigation_options as nav
from . import options
from .options import option
from .selection_screen import show_selection

FILTERS, THINNING, EXPORT = "Which frames", "Fewer of them", "Export"


def select(
    out: Annotated[str, Argument(help="The --out of a run.")],
    to: Annotated[
        str | None,
        option(None, "The file or folder to write. Without it, only count.", metavar="PATH"),
    ] = None,
    format: Annotated[
        Format | None,
        option(None, "By default csv or parquet if PATH ends so, or else list.", metavar="FORMAT"),
    ] = None,
    by: Annotated[
        list[str] | None, option(None, "Show retention by it. Repeatable.", metavar="COLUMN")
    ] = None,
    as_json: Annotated[bool, option(None, "Print the account as JSON.", "--json")] = False,
    verdict: Annotated[
        list[str] | None,
        option(FILTERS, "Only these. By default keep and review. Repeatable.", metavar="NAME"),
    ] = None,
    calibration: Annotated[bool, option(FILTERS, "Apply what `seasift calibrate` stored.")] = True,
    min_quality: Annotated[float | None, option(FILTERS, "From 0 to 1.", metavar="Q")] = None,
    min_altitude: Annotated[
        float | None, option(FILTERS, "Over the seabed.", metavar="METRES")
    ] = None,
    max_altitude: Annotated[
        float | None, option(FILTERS, "Over the seabed.", metavar="METRES")
    ] = None,
    min_depth: Annotated[float | None, option(FILTERS, "Of the camera.", metavar="METRES")] = None,
    max_depth: Annotated[float | None, option(FILTERS, "Of the camera.", metavar="METRES")] = None,
    where: Annotated[
        str | None, option(FILTERS, "A condition on the table's and logs' columns.", metavar="SQL")
    ] = None,
    best: Annotated[
        str | None,
        option(THINNING, "A count or a share of the frames that are left.", metavar="N|N%"),
    ] = None,
    spread: Annotated[bool, option(THINNING, "Pick the best evenly along each dive.")] = True,
    rank_by: Annotated[
        Score, option(THINNING, "Which is best: by the enhanced frame's score, or the original's.")
    ] = Rules.rank_by,
    every_seconds: Annotated[
        float | None, option(THINNING, "The best frame of each step in time.", metavar="SECONDS")
    ] = None,
    every_metres: Annotated[
        float | None,
        option(
            THINNING,
            "The best frame of each step along the track.",
            "--every-metres",
            "--every-meters",
            metavar="METRES",
        ),
    ] = None,
    max_overlap: Annotated[
        float | None, option(THINNING, "With the last frame kept: 0.5, say.", metavar="SHARE")
    ] = None,
    keep_duplicates: Annotated[
        bool, option(THINNING, "Keep every copy of identical files.", "--keep-duplicates")
    ] = False,
    navigation: nav.Files = None,
    column: nav.Columns = None,
    tolerance: nav.Tolerance = Navigation.tolerance,
    clock_offset: nav.ClockOffset = 0,
    time_zone: nav.TimeZone = None,
    log_time_zone: nav.LogTimeZone = None,
    time_format: nav.TimeFormat = None,
    images: Annotated[Version, option(EXPORT, "Which to hand on.")] = "original",
    copy: Annotated[
        bool, option(EXPORT, "Copy the images too, and refer to the copies.", "--copy")
    ] = False,
    overwrite: Annotated[
        bool, option(EXPORT, "Replace an earlier export's documents.", "--overwrite")
    ] = False,
    base_url: Annotated[
        str | None,
        option(EXPORT, "Where the images are served, for Label Studio or iFDO.", metavar="URL"),
    ] = None,
    ifdo_header: Annotated[
        str | None, option(EXPORT, "Your iFDO or header, to extend.", metavar="FILE")
    ] = None,
    source: options.MovedSource = None,
    source_endpoint: options.SourceEndpoint = None,
    source_profile: options.SourceProfile = None,
    anonymous: options.Anonymous = False,
    out_endpoint: options.OutEndpoint = None,
    out_profile: options.OutProfile = None,
) -> None:
    """Choose the frames to annotate, and write them for an annotation tool.

    Formats: list, csv, parquet, files, biigle, ifdo, coco, cvat, label-studio, fiftyone.
    """
    rules = Rules(
        verdicts=verdict or (),
        calibration=calibration,
        min_quality=min_quality,
        min_altitude=min_altitude,
        max_altitude=max_altitude,
        min_depth=min_depth,
        max_depth=max_depth,
        where=where,
        keep_duplicates=keep_duplicates,
        every_seconds=every_seconds,
        every_metres=every_metres,
        max_overlap=max_overlap,
        best=best,
        spread=spread,
        rank_by=rank_by,
        by=by or (),
    )
    access = source_endpoint, source_profile, anonymous
    logs = nav.navigation_of(
        navigation, column, tolerance, clock_offset, time_zone, log_time_zone, time_format, access
    )
    if to is None and (format or copy):
        raise UsageError("Say where to write with --to.")
    results = options.located(out, out_endpoint, out_profile)
    export = None
    if to is not None:
        in_bucket = to.startswith(options.IN_BUCKET) and not results.is_local
        export = Export(
            options.located(to, out_endpoint, out_profile) if in_bucket else to,
            format,
            images=images,
            copy=copy,
            overwrite=overwrite,
            base_url=base_url,
            ifdo_header=ifdo_header,
            source=options.originals(results, source, access),
        )
    selection = pipelines.select(results, export, rules, logs)
    if as_json:
        print(json.dumps(asdict(selection), indent=2))
    else:
        show_selection(selection)
