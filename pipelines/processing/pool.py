"""The Ray Data actor pool. It carries units and reports; pixels never enter the object store."""

import math
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, cast

import pyarrow as pa
import ray
from ray.exceptions import RayError

from ..errors import RunError, UsageError
from ..settings import Settings
from .job import Job
from .units import Report, Unit

IN_FLIGHT = 2
"""Units that an actor holds, so that it never waits for the next."""
WAVE = 2048
"""Units in one dataset, which bounds the driver's memory. Each wave starts its actors anew."""
CORES_FOR_GPU_ACTOR = 4
"""Beyond about this many threads, one Python process cannot keep them all busy."""


@dataclass(frozen=True)
class Pool:
    workers: int
    device: str = "cpu"
    cpus: float = 1
    gpus: float = 0
    """The share of a card that each actor takes."""

    @staticmethod
    def fitting(settings: Settings) -> "Pool":
        """One actor for each core, or on GPUs one for each few cores."""
        resources = ray.cluster_resources()
        cpus, gpus = max(int(resources.get("CPU", 0)), 1), int(resources.get("GPU", 0))
        if settings.device == "cuda" and not gpus:
            raise UsageError("--device is cuda, but Ray finds no GPU. Use --device cpu or auto.")
        if settings.device == "cpu" or not gpus:
            workers = settings.workers or cpus
            return Pool(workers, cpus=share(cpus, workers))
        workers = settings.workers or gpus * max(min(cpus // gpus // CORES_FOR_GPU_ACTOR, 4), 1)
        cores = min(cpus // workers, CORES_FOR_GPU_ACTOR)
        return Pool(workers, settings.device, cores, share(gpus, workers))

    def process(self, job: Job, units: Iterable[Unit]) -> Iterator[Report]:
        units = iter(units)
        while wave := [pa.table({"unit": [pickle.dumps(unit)]}) for unit in islice(units, WAVE)]:
            dataset = ray.data.from_arrow(wave)
            # Otherwise a long unit's reports would be held back until they filled a block.
            dataset.context.target_max_block_size = 1
            reports = dataset.map_batches(
                Actor,
                fn_constructor_args=[job, self],
                batch_size=None,
                batch_format="pyarrow",
                compute=ray.data.ActorPoolStrategy(
                    size=min(self.workers, len(wave)), max_tasks_in_flight_per_actor=IN_FLIGHT
                ),
                num_cpus=self.cpus,
                num_gpus=self.gpus,
            )
            try:
                for batch in reports.iter_batches(
                    batch_size=None, batch_format="pyarrow", prefetch_batches=0
                ):
                    for report in map(pickle.loads, cast(pa.Table, batch)["report"].to_pylist()):
                        if report.fatal:
                            raise RunError(report.fatal)
                        yield report
            except RayError as error:
                raise RunError(f"The workers failed: {error}") from error


def share(devices: int, workers: int) -> float:
    """The part of a core or card for each worker. Rounded down, or the last might never fit."""
    return 1000 // math.ceil(workers / devices) / 1000


class Actor:
    def __init__(self, job: Job, pool: Pool) -> None:
        import torch

        from .worker import Worker

        on_gpu = pool.device == "cuda" or (pool.device == "auto" and torch.cuda.is_available())
        self.worker = Worker(job, "cuda" if on_gpu else "cpu", max(int(pool.cpus), 1))
        restarted = ray.get_runtime_context().was_current_actor_reconstructed
        self.suspects = IN_FLIGHT if restarted else 0

    def __call__(self, batch: Any) -> Iterator[pa.Table]:
        for unit in map(pickle.loads, batch["unit"].to_pylist()):
            self.suspects -= 1
            for report in self.worker.process(unit, after_crash=self.suspects >= 0):
                yield pa.table({"report": [pickle.dumps(report)]})
