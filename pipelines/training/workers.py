"""Training on Ray. Import this only inside `cluster()`."""

import ipaddress
import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any

import ray
import ray.data
import ray.train
import torch
from ray.exceptions import RayError
from ray.train.torch import TorchConfig, TorchTrainer, get_device
from ray.util.queue import Empty, Queue

from ...models.pixels import Size
from ..cluster import KEEP_MEMORY, is_private
from ..errors import RunError, SeasiftError, UsageError
from ..nodes import await_nodes, check_nodes, fitness
from .checkpoint import Checkpoint
from .curriculum import Curriculum
from .datasets import Pair
from .feed import Feed
from .fitting import Fitting
from .loading import checked_fingerprint, load
from .options import TrainingOptions
from .private import FileRendezvous, PrivateTrainer

BLOCK_ROWS = 64
MOST_THREADS = 8


def decode(curriculum: Curriculum, size: Size) -> tuple[ray.data.Dataset, str]:
    """The examples, decoded on all cores into Ray's object store, and their fingerprint."""
    examples = curriculum.examples
    if not is_private():
        file = examples[0].input if isinstance(examples[0], Pair) else examples[0].file
        check_nodes(fitness({str(file): [file.path]} if file.is_local and file.exists() else {}))
    rows = ray.data.range(len(examples), override_num_blocks=-(-len(examples) // BLOCK_ROWS))
    rows.context.raise_original_map_exception = True
    try:
        decoded = rows.map_batches(lambda block: load(block["id"], examples, size), batch_size=None)
        dataset = decoded.materialize()
    except RayError as error:
        raise RunError(f"Cannot load the examples: {getattr(error, 'cause', error)}") from error
    findings: Any = dataset.select_columns(["digest", "problem"]).iter_batches(batch_size=None)
    return dataset, checked_fingerprint(findings)


def scaling(options: TrainingOptions) -> ray.train.ScalingConfig:
    """Ray would wait for ever for what a cluster lacks."""
    workers, resources = options.workers, ray.cluster_resources()
    gpus = int(resources.get("GPU", 0)) if torch.cuda.is_available() or not is_private() else 0
    use_gpu = options.device == "cuda" or (options.device == "auto" and gpus > 0)
    if not is_private():
        await_nodes("GPU" if use_gpu else "CPU", workers, options.wait)
    elif use_gpu and gpus < workers:
        raise UsageError(
            f"Each worker needs a GPU: {workers} asked for, and torch can use {gpus} here. "
            "Pass fewer --workers, or --device cpu."
        )
    cores = [node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"]]
    most = 1 if use_gpu else int(os.environ.get("OMP_NUM_THREADS") or MOST_THREADS)
    fitting = [n for n in range(1, most + 1) if sum(c // n for c in cores) >= workers]
    cpus = max(fitting, default=sum(cores) / (workers + 1))
    return ray.train.ScalingConfig(
        num_workers=workers,
        use_gpu=use_gpu,
        resources_per_worker={"CPU": cpus} | ({"GPU": 1} if use_gpu else {}),
    )


def one_machine() -> bool:
    return ipaddress.ip_address(ray.util.get_node_ip_address()).is_loopback


def fit(
    fitting: Fitting, dataset: ray.data.Dataset, scale: ray.train.ScalingConfig
) -> Iterator[Checkpoint]:
    """Train to the end. Lost workers are replaced for as long as each attempt gets further."""
    if fitting.resumed and fitting.resumed.epochs == fitting.plan.recipe.schedule.epochs:
        yield fitting.resumed
        return
    logging.getLogger("ray.train").setLevel(logging.CRITICAL)
    while True:
        before = fitting.resumed
        try:
            for checkpoint in attempt(fitting, dataset, scale):
                fitting = replace(fitting, resumed=checkpoint)
                yield checkpoint
            return
        except ray.train.TrainingFailedError as error:
            causes = [*getattr(error, "worker_failures", {}).values(), error]
            if ours := [cause for cause in causes if isinstance(cause, SeasiftError)]:
                raise ours[0] from error
            if fitting.resumed is before:
                raise RunError(f"A training worker failed: {causes[0]}") from error


def attempt(
    fitting: Fitting, dataset: ray.data.Dataset, scale: ray.train.ScalingConfig
) -> Iterator[Checkpoint]:
    """Start the workers, and hand their checkpoints to the driver as they come.

    `ray.train.report` would stall short epochs by seconds, and needs storage that all nodes share.
    This way only the driver writes, so a worker that outlives it can spoil nothing.
    """
    checkpoints = Queue(maxsize=1, actor_options={"num_cpus": 0})
    with tempfile.TemporaryDirectory(prefix="seasift", ignore_cleanup_errors=True) as folder:
        meeting = Path(folder, "rendezvous").as_uri()
        trainer = (PrivateTrainer if one_machine() else TorchTrainer)(
            partial(work, ray.put(fitting), checkpoints),
            torch_config=FileRendezvous(init_method=meeting) if one_machine() else TorchConfig(),
            scaling_config=scale,
            run_config=ray.train.RunConfig(
                name="seasift", storage_path=folder, worker_runtime_env={"env_vars": KEEP_MEMORY}
            ),
            datasets={"examples": dataset},
            dataset_config=ray.train.DataConfig(datasets_to_split=[]),
        )
        outcome = in_background(trainer.fit)
        try:
            while not (outcome.done() and checkpoints.empty()):
                with suppress(Empty):
                    yield checkpoints.get(timeout=0.5)
            outcome.result()
        finally:
            # If the driver gives up, the workers fail at their next checkpoint.
            checkpoints.shutdown(force=True)


def in_background(task: Callable[[], object]) -> Future[object]:
    """An executor's thread would keep Python from exiting after Ctrl-C."""
    outcome: Future[object] = Future()

    def run() -> None:
        try:
            outcome.set_result(task())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome


def work(shared: ray.ObjectRef, checkpoints: Queue) -> None:
    torch.set_num_threads(max(int(ray.get_runtime_context().get_assigned_resources()["CPU"]), 1))
    fitting: Fitting = ray.get(shared)
    context = ray.train.get_context()
    shard: Any = ray.train.get_dataset_shard("examples")
    feed = Feed(
        shard.iter_batches(batch_size=None),
        fitting.curriculum,
        fitting.plan.recipe,
        context.get_world_rank(),
        context.get_world_size(),
    )
    for checkpoint in fitting.run(feed, get_device()):
        checkpoints.put(checkpoint)
