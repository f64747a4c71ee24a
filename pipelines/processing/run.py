"""The way in. Mistakes in the call are answered before anything slow is imported."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ..results.progress import Progress
from ..settings import Settings
from ..storage import PATIENCE, Address, Location, stopping_on_storage_errors
from ..weights import in_registry
from .summary import Summary


def run(
    source: Address,
    out: Address,
    settings: Settings | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Summary:
    """Enhance and score each frame of `source` that `out` does not hold yet.

    Raises UsageError for a wrong call, and RunError if the run cannot finish. Either way, and after
    a kill, calling again goes on from the last frames committed.
    """
    source, out = Location.of(source), Location.of(out)
    settings = settings or Settings()
    models = [m for m in (settings.enhancer, settings.scorer) if not in_registry(m)]
    for needed in map(Location.of, filter(None, [source, settings.mask, *models])):
        with stopping_on_storage_errors(f"read {needed}"):
            needed.require()
    from .driver import Driver
    from .outcome import Experiment, judge

    experiment = Experiment(settings.experiment) if settings.experiment else None
    with stopping_on_storage_errors(f"write to {out}"):
        with suppress(FileNotFoundError, NotADirectoryError):
            out.info()  # a wrong endpoint is told at once
        patient = replace(source, patience=PATIENCE), replace(out, patience=PATIENCE)
        summary = Driver(*patient, settings, on_progress).run()
    failure = judge(summary, settings.max_error_rate)
    if experiment:
        experiment.record(str(source), summary, failed=bool(failure))
    if failure:
        raise failure
    return summary
