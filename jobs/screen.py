"""How a run shows itself: a progress bar, or plain lines in a log, and a closing summary."""

from __future__ import annotations

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from rich.console import Console
from rich.filesize import decimal

from ..pipelines.errors import RunError

if TYPE_CHECKING:
    from ..pipelines.processing.summary import Summary
    from ..pipelines.results.progress import Progress
    from ..pipelines.results.totals import Totals

LOG_SECONDS = 30


def say(text: str) -> None:
    Console(soft_wrap=True, highlight=False).print(text, markup=False)


@contextmanager
def watching_run() -> Iterator[Callable[[Progress], None]]:
    """Gives `on_progress`. Ctrl-C and SIGTERM end the block as a run that could not finish."""
    from rich.progress import BarColumn, SpinnerColumn, TextColumn
    from rich.progress import Progress as Bar

    console = Console(stderr=True, soft_wrap=True, highlight=False)
    columns = SpinnerColumn(), BarColumn(), TextColumn("{task.description}")
    bar = Bar(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("Listing the source", total=None)
    logged = time.monotonic()

    def on_progress(progress: Progress) -> None:
        nonlocal logged
        line = progress_line(progress)
        bar.update(task, description=line, total=1, completed=progress.share)
        if not console.is_terminal and time.monotonic() - logged > LOG_SECONDS:
            console.print(line)
            logged = time.monotonic()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with bar:
            yield on_progress
    except KeyboardInterrupt:
        raise RunError("Stopped. Finished frames are kept: run again to go on.") from None


def progress_line(progress: Progress) -> str:
    if not progress.frames:
        return "Starting the workers"
    total = f" of {progress.total_frames:,}" if progress.total_frames else ""
    left = duration(progress.seconds_left)
    return f"{progress.frames:,}{total} frames, {progress.rate:,.1f} a second, {left} left"


def show_summary(summary: Summary) -> None:
    for note in summary.notes:
        say(note)
    if summary.processed:
        rate = f"{summary.rate:,.1f} a second after start-up"
        say(f"Processed {summary.processed:,} frames in {duration(summary.seconds)} ({rate}).")
    else:
        say("Nothing new to process.")
    show_totals(summary.totals, summary.skipped)
    say(f"Results: {summary.out}, starting with its report.html")
    if whole := summary.estimate:
        say(
            f"Estimate for the whole: about {whole.frames:,} frames, {duration(whole.seconds)} and "
            f"{decimal(whole.image_bytes)} of images. Run again without --sample to go on."
        )


def show_totals(totals: Totals, skipped: dict[str, int]) -> None:
    verdicts = {"keep": totals.keep, "review": totals.review, "reject": totals.reject}
    lines = {
        "Frames": f"{totals.frames:,}: {counted(verdicts)}",
        "Faults": counted(totals.faults),
        "Errors": totals.errors and f"{totals.errors:,}, with their causes in the `error` column",
        "Enhanced": totals.images and f"{totals.images:,} images",
        "Gone": totals.absent and f"{totals.absent:,} rows of files no longer in the source",
        "Skipped": counted(skipped),
    }
    for label, line in lines.items():
        if line:
            say(f"  {label:<10}{line}")


def counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 60 else str(timedelta(seconds=round(seconds)))
