"""Ray waits for ever for actors that cannot start. This gives up, and says why."""

import threading
import time
from collections.abc import Iterator
from typing import Any

import ray
from ray._private import state

from ..errors import RunError
from ..nodes import Resources, nodes_with
from .crashes import STRIKES

LOOK_SECONDS = 2
START_SECONDS = 300
"""What a node may take to start an actor, on top of the wait for a node."""


class Watchdog(threading.Thread):
    def __init__(self, executor: Any, needs: Resources, wait: float) -> None:
        super().__init__(daemon=True)
        self.executor, self.needs, self.wait = executor, needs, wait
        self.job = ray.JobID.from_hex(ray.get_runtime_context().get_job_id())
        self.alive_at = time.monotonic()
        self.has_worked = False
        self.done = threading.Event()
        self.alarm: str | None = None

    def run(self) -> None:
        while not self.done.wait(LOOK_SECONDS):
            if time.monotonic() - self.alive_at > LOOK_SECONDS and (alarm := self.look()):
                self.alarm = alarm
                self.executor.shutdown(force=True)
                return

    def saw_life(self) -> None:
        self.alive_at, self.has_worked = time.monotonic(), True

    def look(self) -> str | None:
        actors = [
            actor
            for actor in state.actors(job_id=self.job).values()
            if actor["ActorClassName"].startswith("MapWorker") and actor["State"] != "DEAD"
        ]
        if any(actor["State"] == "ALIVE" for actor in actors):
            self.saw_life()
            return None
        # An actor that was once killed while starting has no StartTime, however long it then works.
        unstarted = [actor for actor in actors if not actor["StartTime"] and not self.has_worked]
        if any(actor["NumRestarts"] >= STRIKES for actor in unstarted):
            return (
                f"Workers crash while loading PyTorch and the networks, {STRIKES} times running. "
                "Look for a lack of memory, or a PyTorch that does not suit the machine."
            )
        idle = time.monotonic() - self.alive_at
        needs = " and ".join(f"{part:g} {name}" for name, part in self.needs.items())
        if idle > self.wait and not nodes_with(self.needs):
            return (
                f"For {idle:.0f} s the cluster has had no node with {needs} for a worker. "
                "Finished frames are kept. Raise --wait if nodes take longer to come."
            )
        if idle > self.wait + START_SECONDS:
            return (
                f"No worker has started in {idle:.0f} s. Each needs {needs}: "
                "`ray status` shows whether other jobs hold them."
            )
        return None


def watched(dataset: ray.data.Dataset, needs: Resources, wait: float) -> Iterator[Any]:
    """The dataset's output bundles. However this ends, its actors end with it."""
    # Ray has no public way to stop a dataset from another thread.
    executor = dataset._create_executor()
    bundles = dataset._build_bundle_iterator(executor)
    watchdog = Watchdog(executor, needs, wait)
    watchdog.start()
    try:
        for bundle in bundles:
            watchdog.saw_life()
            yield bundle
    finally:
        watchdog.done.set()
        watchdog.join()
        executor.shutdown(force=True)
        if watchdog.alarm:
            raise RunError(watchdog.alarm)
