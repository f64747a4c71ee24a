"""How many frames a second the driver can hand out: python dispatch.py [COUNT]

A real run, but for the listing, which is made up, and the workers, which only report. Then, apart,
what the driver's other thread does with real workers' rows: folding them into the table.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pyarrow as pa
from scale import entry

from frames import fill, jpeg  # isort: skip
from in_process import results_of

from seasift.pipelines import Location, Settings, run
from seasift.pipelines.cluster import cluster
from seasift.pipelines.processing.units import Report
from seasift.pipelines.results.journal import Journal
from seasift.pipelines.results.layout import JOURNAL
from seasift.pipelines.results.lease import leased
from seasift.pipelines.results.publishing import publish
from seasift.pipelines.results.schema import SCHEMA, to_parquet
from seasift.pipelines.results.table import Table
from seasift.pipelines.sources.source import Source

ROWS_IN_PART = 400
"""About what a GPU actor commits at once."""


def dispatch(folder, count):
    from seasift.pipelines.processing import actor, pool

    class Trivial(actor.Actor):
        def __init__(self, _):
            self.worker, self.suspects = SimpleNamespace(process=self.report), 0

        def report(self, unit, after_crash):
            yield Report(unit.number, frames=len(unit.pieces), finished=True)

    marks = []

    def mark(progress):
        marks.append((progress.frames, time.perf_counter(), time.process_time()))

    with (
        mock.patch.object(Source, "entries", lambda *_: map(entry, range(count))),
        mock.patch.object(pool, "Actor", Trivial),
    ):
        assert run(folder / "survey", folder / "out", Settings(), mark).processed == count
    # The clock starts before the first unit is made, so this includes starting the actors.
    frames, seconds, cpu = np.subtract(marks[-1], marks[0])
    show("handing out", frames, seconds, cpu)


def fold(folder, count):
    out = Location.of(folder / "real")
    results_of(folder / "survey", out)
    real = Table(out).read(0).take(np.zeros(ROWS_IN_PART, int))
    with leased(out) as lease:
        for start in range(0, count, ROWS_IN_PART):
            keys = pa.array(entry(number).file for number in range(start, start + ROWS_IN_PART))
            columns = [keys if n in ("key", "file", "enhanced") else real[n] for n in SCHEMA.names]
            (out / f"{JOURNAL}/{start}.parquet").write(to_parquet(pa.table(columns, SCHEMA)))
        started, cpu = time.perf_counter(), time.process_time()
        publish(Journal(lease))
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    show("publishing", count, seconds, cpu)


def show(title, frames, seconds, cpu):
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    rates = f"{frames / seconds:,.0f} frames/s, {frames / cpu:,.0f} a CPU second"
    print(f"{title}: {rates}; peak memory so far {peak:.2f} GiB")


def main(count=2_000_000):
    with tempfile.TemporaryDirectory() as scratch:
        fill(Path(scratch, "survey"), {"a.jpg": jpeg()})
        with cluster():
            dispatch(Path(scratch), count)
        fold(Path(scratch), count // 5)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
