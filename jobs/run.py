"""seasift run"""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Argument

from .. import pipelines
from ..pipelines.errors import UsageError
from ..pipelines.processing.summary import ErrorRateError, Summary
from ..pipelines.settings import Device, ImageFormat, Settings, Write
from . import options
from .job_file import JobFile
from .options import option
from .screen import show_summary, watching_run

READING, JUDGING, WORKERS = "Reading", "Models and verdicts", "Workers"
SCHEDULED = "Scheduled jobs"


def run(
    source: Annotated[
        str, Argument(help="A folder, archive, video or file list: a path or an s3:// URL.")
    ],
    out: Annotated[str, option(None, "The folder for the results.", metavar="OUT")],
    job: JobFile = None,
    enhance: Annotated[bool, option(None, "--no-enhance only checks and scores.")] = True,
    write: Annotated[Write, option(None, "Enhanced images. kept: all but rejects.")] = "all",
    image_format: Annotated[ImageFormat, option(None, "Of the enhanced images.")] = "jpeg",
    sample: Annotated[
        int | None, option(None, "Process a spread of N frames; estimate the whole.", metavar="N")
    ] = None,
    as_json: Annotated[
        bool, option(None, "Print the summary as JSON.", "--json/--no-json")
    ] = False,
    include: Annotated[
        list[str] | None, option(READING, "Only keys that match. Repeatable.", metavar="PATTERN")
    ] = None,
    exclude: Annotated[
        list[str] | None, option(READING, "No keys that match. Repeatable.", metavar="PATTERN")
    ] = None,
    interval: Annotated[
        float, option(READING, "Between the frames taken from a video.", metavar="SECONDS")
    ] = Settings.interval,
    bit_depth: Annotated[
        int | None, option(READING, "Of the data in 16-bit files that state none.", metavar="BITS")
    ] = None,
    dive_pattern: Annotated[
        str | None, option(READING, "Captures a frame's dive from its key.", metavar="REGEX")
    ] = None,
    moved: Annotated[bool, option(READING, "SOURCE is the same archive in a new place.")] = False,
    retry_errors: Annotated[
        bool, option(READING, "Try every error row again, even undecodable files.")
    ] = False,
    enhancer: Annotated[
        str | None, option(JUDGING, "A weights file, or models:/NAME@ALIAS.", metavar="MODEL")
    ] = None,
    scorer: Annotated[str | None, option(JUDGING, "As --enhancer.", metavar="MODEL")] = None,
    mask: Annotated[
        str | None, option(JUDGING, "White where fault checks must not look.", metavar="IMAGE")
    ] = None,
    threshold: Annotated[
        list[str] | None,
        option(JUDGING, "As in min_sharpness=0.3. Repeatable.", metavar="NAME=VALUE"),
    ] = None,
    device: Annotated[Device, option(WORKERS, "auto takes GPUs where there are any.")] = "auto",
    workers: Annotated[int | None, option(WORKERS, "By default, one a core.", metavar="N")] = None,
    address: Annotated[
        str | None, option(WORKERS, "A Ray cluster to join.", metavar="RAY_ADDRESS")
    ] = None,
    frame_timeout: Annotated[
        float, option(WORKERS, "After which a frame is taken to hang.", metavar="SECONDS")
    ] = Settings.frame_timeout,
    wait: Annotated[
        float, option(WORKERS, "For a cluster to provide a node.", metavar="SECONDS")
    ] = Settings.wait,
    max_error_rate: Annotated[
        float | None, option(SCHEDULED, "Fail if more frames are unreadable.", metavar="SHARE")
    ] = None,
    experiment: Annotated[
        str | None, option(SCHEDULED, "Log the totals to MLflow, under this.", metavar="NAME")
    ] = None,
    source_endpoint: options.SourceEndpoint = None,
    source_profile: options.SourceProfile = None,
    anonymous: options.Anonymous = False,
    out_endpoint: options.OutEndpoint = None,
    out_profile: options.OutProfile = None,
) -> None:
    """Enhance and score every frame of SOURCE. Run it again to resume, or to take in new frames."""
    settings = Settings(
        enhance=enhance,
        write=write,
        image_format=image_format,
        enhancer=enhancer,
        scorer=scorer,
        include=include or (),
        exclude=exclude or (),
        interval=interval,
        bit_depth=bit_depth,
        mask=mask,
        dive_pattern=dive_pattern,
        thresholds=dict(map(named_number, threshold or ())),
        sample=sample,
        moved=moved,
        retry_errors=retry_errors,
        device=device,
        workers=workers,
        address=address,
        frame_timeout=frame_timeout,
        wait=wait,
        max_error_rate=max_error_rate,
        experiment=experiment,
    )
    frames = options.located(source, source_endpoint, source_profile, anonymous)
    results = options.located(out, out_endpoint, out_profile)
    show = show_json if as_json else show_summary
    try:
        with watching_run() as on_progress:
            summary = pipelines.run(frames, results, settings, on_progress)
    except ErrorRateError as error:
        show(error.summary)
        raise
    show(summary)


def show_json(summary: Summary) -> None:
    print(json.dumps(asdict(summary), indent=2))


def named_number(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise UsageError(f"--threshold is {text!r}, but must be NAME=NUMBER.") from None
