"""The real driver and worker in this process, for tests whose subject is not Ray."""

import pickle
from contextlib import nullcontext
from unittest import mock

import pyarrow as pa

from seasift.pipelines import Location, RunError, Settings, run
from seasift.pipelines.processing import driver, pool
from seasift.pipelines.processing.worker import Worker
from seasift.pipelines.results.schema import SCHEMA
from seasift.pipelines.results.table import Table


class OneWorker:
    follows_nodes = False

    def __init__(self, settings):
        self.workers = settings.workers or 1

    def process(self, job, units):
        worker = Worker(pickle.loads(pickle.dumps(job)))
        for unit in units:
            for report in worker.process(pickle.loads(pickle.dumps(unit))):
                if report.fatal:
                    raise RunError(report.fatal)
                yield report


def results_of(source, out, **settings):
    """As `run`, and gives its summary."""
    with (
        mock.patch.object(driver, "cluster", nullcontext),
        mock.patch.object(pool.Pool, "fitting", OneWorker),
    ):
        return run(source, out, Settings(**settings))


def rows_of(out):
    """The published rows by key. Fails if any key is there twice."""
    rows = pa.table(Table(Location.of(out)).scan(SCHEMA.names)).to_pylist()
    by_key = {row["key"]: row for row in rows}
    assert len(by_key) == len(rows)
    return by_key
