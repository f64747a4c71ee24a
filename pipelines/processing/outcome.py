"""What a scheduled job wants at the end of a run: its totals in MLflow, and a pass or a fail."""

import time
from dataclasses import asdict

from ..registry import Registry
from .summary import ErrorRateError, Summary


def judge(summary: Summary, most: float | None) -> ErrorRateError | None:
    """A large table would hide one bad night, and a retry that reads nothing a bad table."""
    for errors, frames, where in (
        (summary.errors, summary.processed, "read in this run"),
        (summary.totals.errors, summary.totals.frames, "in the table"),
    ):
        if most is not None and errors / max(frames, 1) > most:
            return ErrorRateError(
                f"{errors:,} of the {frames:,} frames {where} are errors, over --max-error-rate "
                f"{most:g}. Their causes are in the `error` column of {summary.out}/frames.",
                summary,
            )
    return None


class Experiment:
    """Opened before the run, so that a wrong address does not wait for the end to show."""

    def __init__(self, name: str) -> None:
        self.registry = Registry()
        with self.registry.explained():
            self.id = self.registry.experiment(name)

    def record(self, source: str, summary: Summary, *, failed: bool) -> None:
        from mlflow.entities import Metric, Param

        totals, now = asdict(summary.totals), int(time.time() * 1000)
        figures = {f"faults/{fault}": count for fault, count in totals.pop("faults").items()}
        figures |= {f"table/{name}": count for name, count in totals.items()}
        figures |= {
            f"run/{name}": getattr(summary, name)
            for name in ("processed", "errors", "seconds", "rate")
        }
        client = self.registry.client
        with self.registry.explained():
            run = client.create_run(self.id, now - int(1000 * summary.seconds)).info.run_id
            client.log_batch(
                run,
                [Metric(name, value, now, 0) for name, value in figures.items()],
                [Param("source", source), Param("out", summary.out)],
            )
            client.set_terminated(run, "FAILED" if failed else "FINISHED")
