"""The units that are out with Ray. Only so many are, which bounds the driver's memory."""

import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import pyarrow as pa
import ray
from ray.util.queue import Queue

from .units import Report, Unit

SPARE = 512
"""Units beyond those that actors hold: their work while the driver is publishing."""
FOR_EACH_ACTOR = 4


class Window:
    """`room` tells how many actors there can be."""

    def __init__(self, units: Iterable[Unit], room: Callable[[], int]) -> None:
        self.units, self.room = iter(units), room
        self.open: dict[int, Unit] = {}
        self.finished, self.exhausted = 0, False
        self.queue: Queue | None = None
        self.top_up()

    def enter(self, report: Report) -> None:
        if report.finished and self.open.pop(report.unit, None):
            self.finished += 1
            if not self.exhausted and self.finished % max(SPARE // 32, 1) == 0:
                self.send(self.top_up())

    def top_up(self) -> list[Unit]:
        wanted = max(SPARE + FOR_EACH_ACTOR * self.room() - len(self.open), 0)
        units = list(islice(self.units, wanted))
        self.open |= {unit.number: unit for unit in units}
        self.exhausted = len(units) < wanted
        return units

    def send(self, units: Iterable[Unit]) -> None:
        assert self.queue is not None
        self.queue.put_nowait_batch([*map(pickle.dumps, units), *[None] * self.exhausted])

    @contextmanager
    def dataset(self) -> Iterator[ray.data.Dataset]:
        """The open units, and all that follow them, a block each.

        A dataset's input is fixed, and each new dataset starts new actors. So a long run has one
        task, beside the driver, whose output is whatever the driver puts in a queue.
        """
        if self.exhausted:
            yield unbuffered([block(pickle.dumps(unit)) for unit in self.open.values()])
            return
        here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
        placing: dict[str, Any] = {"num_cpus": 0, "label_selector": here}
        self.queue = queue = Queue(actor_options=placing)

        def relay(_: Any) -> Iterator[pa.Table]:
            yield from map(block, iter(queue.get, None))

        try:
            self.send(self.open.values())
            # A retry would drop units. Ray warns that it will move this option.
            with warnings.catch_warnings(action="ignore"):
                relayed = unbuffered([block(b"")]).map_batches(
                    relay, batch_size=None, batch_format="pyarrow", max_retries=0, **placing
                )
            yield relayed
        finally:
            queue.shutdown(force=True)


def block(unit: bytes) -> pa.Table:
    return pa.table({"unit": [unit]})


def unbuffered(blocks: list[Any]) -> ray.data.Dataset:
    dataset = ray.data.from_blocks(blocks)
    # Otherwise units and reports would be held back until they filled a block.
    dataset.context.target_max_block_size = 1
    return dataset
