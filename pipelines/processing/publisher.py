"""Publishing during a run. It has a thread of its own, so that no worker waits for its units."""

import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from ..results import containers
from ..results.publishing import publish
from ..sources.frames import Entry
from .job import Job
from .units import Ledger

PUBLISH_SECONDS = 60
PUBLISH_SHARE = 0.05
"""The most of a run's time that goes on it, where it takes a core from the workers."""


class Publisher:
    def __init__(self, job: Job, ledger: Ledger, *, on_cluster: bool) -> None:
        self.job, self.ledger, self.share = job, ledger, 1 if on_cluster else PUBLISH_SHARE
        self.thread = ThreadPoolExecutor(1)
        self.due: Future[float] = Future()
        self.due.set_result(time.monotonic() + PUBLISH_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type | None, *_: object) -> None:
        self.thread.shutdown()
        if not failure:
            self.due.result()

    def start_if_due(self) -> None:
        """Raises what the last publishing raised."""
        if self.due.done() and time.monotonic() > self.due.result():
            self.due = self.thread.submit(self.publish, self.ledger.take_finished())

    def publish(self, finished: dict[Entry, Counter[str]]) -> float:
        started = time.monotonic()
        publish_finished(self.job, finished)
        return started + max(PUBLISH_SECONDS, (time.monotonic() - started) / self.share)


def publish_finished(job: Job, finished: dict[Entry, Counter[str]]) -> None:
    """Fold the journal, and record the archives and videos that are now whole."""
    publish(job.journal, list(finished))
    containers.record(job.journal, finished, job.reading.filter)
