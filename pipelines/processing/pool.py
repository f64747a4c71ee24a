"""The Ray Data actor pool. It carries units and reports; pixels never enter the object store."""

import math
import pickle
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import ray
from ray.exceptions import RayError

from ..cluster import KEEP_MEMORY, is_private
from ..errors import RunError, UsageError
from ..nodes import await_nodes, check_nodes, fitness, nodes_with
from ..settings import Settings
from .actor import IN_FLIGHT, Actor, Briefing, local_paths
from .job import Job
from .units import Report, Unit
from .watchdog import watched
from .window import Window

CORES_FOR_GPU_ACTOR = 4
"""Much beyond this many threads, one Python process cannot keep them all busy."""
MOST_ACTORS_ON_GPU = 8
"""Each takes some of the card's memory for a CUDA context of its own."""


@dataclass(frozen=True)
class Pool:
    workers: int
    """At the start."""
    device: str = "cpu"
    cpus: float = 1
    gpus: float = 0
    """The share of a card that each actor takes."""
    follows_nodes: bool = False
    most: int | None = None
    wait: float = Settings.wait

    @staticmethod
    def fitting(settings: Settings) -> "Pool":
        """One actor for each core, or on GPUs one for each few cores."""
        private, asked = is_private(), settings.workers
        if not private:
            await_nodes("GPU" if settings.device == "cuda" else "CPU", 1, settings.wait)
        nodes = [] if settings.device == "cpu" else list(nodes_with({"GPU": 1}).values())
        if nodes:
            cards = int(sum(node["GPU"] for node in nodes))
            cores = min(node.get("CPU", 0) / node["GPU"] for node in nodes)
            on_card = min(max(int(cores // CORES_FOR_GPU_ACTOR), 1), MOST_ACTORS_ON_GPU)
            if asked:
                # A cluster may yet grow, so there `asked` is a ceiling and does not crowd a card.
                spread = math.ceil(asked / cards)
                on_card = spread if private else min(spread, on_card)
            room, device = cards * on_card, settings.device
            cpus, gpus = share(cores, on_card), share(1, on_card)
        elif settings.device == "cuda":
            raise UsageError("--device is cuda, but Ray finds no GPU. Use --device cpu or auto.")
        else:
            cores = max(int(ray.cluster_resources().get("CPU", 0)), 1)
            on_core = math.ceil(asked / cores) if asked and private else 1
            room, device, cpus, gpus = cores * on_core, "cpu", share(1, on_core), 0
        return Pool(min(asked or room, room), device, cpus, gpus, not private, asked, settings.wait)

    def process(self, job: Job, units: Iterable[Unit]) -> Generator[Report]:
        """Units that Ray gives up on are handed out again, for as long as others get finished."""
        window = Window(units, self.room)
        check = fitness(local_paths(job, window.open.values()))
        if self.follows_nodes:
            check_nodes(check)
        while window.open:
            finished = window.finished
            # By reference, since Ray's dashboard shows an actor's arguments.
            briefing = Briefing(check, ray.put(job), self.device, max(int(self.cpus), 1))
            try:
                for report in self.attempt(briefing, window):
                    if report.fatal:
                        raise RunError(report.fatal)
                    window.enter(report)
                    yield report
            except RayError as error:
                if window.finished == finished:
                    raise RunError(f"The workers failed: {error}") from error
            if window.finished == finished:
                return

    def attempt(self, briefing: Briefing, window: Window) -> Iterator[Report]:
        size = min(self.workers, len(window.open))
        actors = ray.data.ActorPoolStrategy(
            initial_size=size,
            min_size=1 if self.follows_nodes else size,
            max_size=self.most if self.follows_nodes else size,
            max_tasks_in_flight_per_actor=IN_FLIGHT,
        )
        with window.dataset() as units:
            reports = units.map_batches(
                Actor,
                fn_constructor_args=[briefing],
                batch_size=1,
                batch_format="pyarrow",
                compute=actors,
                num_cpus=self.cpus,
                num_gpus=self.gpus,
                runtime_env={"env_vars": KEEP_MEMORY} if self.follows_nodes else None,
            )
            for bundle in watched(reports, self.needs, self.wait):
                blocks: Any = ray.get(bundle.block_refs)
                for block in blocks:
                    yield from (pickle.loads(row["report"]) for row in block.to_pylist())

    @property
    def needs(self) -> dict[str, float]:
        return {name: part for name, part in {"CPU": self.cpus, "GPU": self.gpus}.items() if part}

    def room(self) -> int:
        """About how many actors the cluster could hold now."""
        resources = ray.cluster_resources()
        return int(min(resources.get(name, 0) / part for name, part in self.needs.items()))


def share(whole: float, actors: int) -> float:
    """The cores, or part of one or of a card, for each. Rounded down, or the last might not fit."""
    return whole // actors or 1000 * whole // actors / 1000
