"""The worker as a Ray actor."""

import gc
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from socket import gethostname
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import ray

from ..errors import RunError
from ..nodes import Check
from ..results.layout import LEASES
from .job import Job
from .units import Report, Unit

if TYPE_CHECKING:
    from .worker import Worker

IN_FLIGHT = 2
"""Units that an actor holds, so that it never waits for the next."""


@dataclass(frozen=True)
class Briefing:
    check: Check
    job: ray.ObjectRef
    device: str
    threads: int


class Actor:
    def __init__(self, briefing: Briefing) -> None:
        # Ray would bury a constructor's exception under its own tracebacks.
        self.worker, self.fatal = None, None
        try:
            self.worker = start(briefing)
        except RunError as error:
            self.fatal = str(error)
        except Exception as error:
            self.fatal = f"A worker on {gethostname()} cannot start: {error!r}"
        gc.freeze()  # or each full collection would walk all that torch and Ray have imported
        # Ray retries a unit only on the actor that had it, once restarted, on whichever node.
        restarted = ray.get_runtime_context().was_current_actor_reconstructed
        self.suspects = IN_FLIGHT if restarted else 0

    def __call__(self, batch: Any) -> Iterator[pa.Table]:
        for unit in map(pickle.loads, batch["unit"].to_pylist()):
            self.suspects -= 1
            if self.worker:
                reports = self.worker.process(unit, after_crash=self.suspects >= 0)
            else:
                reports = [Report(unit.number, fatal=self.fatal)]
            for report in reports:
                yield pa.table({"report": [pickle.dumps(report)]})


def start(briefing: Briefing) -> "Worker":
    # This node may have joined since the driver checked them all.
    if problem := briefing.check():
        raise RunError(problem)
    import torch

    from .worker import Worker

    on_gpu = briefing.device != "cpu" and torch.cuda.is_available()
    if briefing.device == "cuda" and not on_gpu:
        raise RunError(
            f"Ray finds a GPU on {gethostname()}, but PyTorch {torch.__version__} cannot use it. "
            "Install a CUDA build that suits the driver, or use --device cpu."
        )
    return Worker(ray.get(briefing.job), "cuda" if on_gpu else "cpu", briefing.threads)


def local_paths(job: Job, units: Iterable[Unit]) -> dict[str, list[str]]:
    """Files that show a local SOURCE or OUT to be there. A bare mount point would prove nothing."""
    out, paths = job.journal.out, {}
    if out.is_local:
        paths[str(out)] = [(out / LEASES / name).path for name in (out / LEASES).files()]
    files = (job.source.locate(unit.pieces[0].entry.file) for unit in units)
    if seen := list(islice((file.path for file in files if file.is_local and file.exists()), 16)):
        paths[str(job.source.location)] = seen
    return paths
