"""How planning, publishing and a whole run grow: python scale.py [planning|growth] [COUNT]"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
import pyarrow as pa
from timing import CORES, copies, seasift_run, timed

from frames import fill, jpeg  # isort: skip
from seasift.pipelines import Location, Settings, run
from seasift.pipelines.processing import driver
from seasift.pipelines.results.journal import Journal
from seasift.pipelines.results.schema import SCHEMA, to_parquet
from seasift.pipelines.results.table import ROWS_IN_FILE, Table
from seasift.pipelines.sources.frames import Entry
from seasift.pipelines.sources.source import Source

NEW = 1000


def entry(number):
    key = f"voyage-{number // 100_000:03}/dive-{number // 2000:05}/IMG_{number:08}.JPG"
    return Entry(
        key, 400_000 + number % 99_991, f"{400_000 + number % 99_991}:{1.7e9 + number / 7}"
    )


def fabricate(folder, count):
    """Results of `count` frames, each with one real frame's row under its own key."""
    from in_process import results_of

    out = Location.of(folder / "out")
    results_of(fill(folder / "survey", {"a.jpg": jpeg()}), out)
    real = Table(out).read(0).take(np.zeros(ROWS_IN_FILE, int))
    for start in range(0, count, ROWS_IN_FILE):
        keys, _, fingerprints = zip(*map(entry, range(start, start + ROWS_IN_FILE)), strict=True)
        own = {"key": keys, "file": keys, "fingerprint": fingerprints}
        own["enhanced"] = [f"enhanced/{key}" for key in keys]
        columns = [pa.array(own[name]) if name in own else real[name] for name in SCHEMA.names]
        (out / Table(out).name(start // ROWS_IN_FILE)).write(to_parquet(pa.table(columns, SCHEMA)))


def top_up(folder, count):
    """Real runs, but for the listing, which is made up, and the workers, whose rows are copied."""
    out = Location.of(folder / "out")
    (row,) = Table(out).read(0).slice(0, 1).to_pylist()

    def commit(self, journal: Journal, inventory, backlog):
        entries = [piece.entry for piece in inventory.pieces()]
        assert len(entries) == NEW
        journal.commit([row | e._asdict() | {"key": e.file, "enhanced": e.file} for e in entries])
        driver.publish(journal)

    def listing(*_):
        return map(entry, range(count + NEW))

    started = time.perf_counter()
    sum(1 for _ in listing())
    listed = time.perf_counter() - started
    print(f"making up the listing: {listed:.1f} s")
    with (
        mock.patch.object(Source, "entries", listing),
        mock.patch.object(driver.Driver, "process", commit),
    ):
        for title in (f"{NEW} new", "unchanged"):
            summary = run(folder / "survey", out, Settings())
            assert summary.totals.frames == count + NEW
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
            print(f"{title}: {summary.seconds - listed:.1f} s beyond the listing, {peak:.2f} GiB")


def planning(folder, count=5_000_000):
    for step in ("fabricate", "top_up"):  # apart, so that each has its own peak memory
        subprocess.run([sys.executable, __file__, step, str(count), folder], check=True)


def growth(folder, count=300 * CORES):
    frames = sorted(fill(folder / "frames", {f"{n}.jpg": jpeg(n) for n in range(100)}).iterdir())
    for n in (count, 10 * count):
        command = seasift_run()(copies(frames, n, folder / str(n)), folder / f"out-{n}")
        timing, again = timed(command), timed(command)
        print(
            f"{n} frames: {timing.seconds:.1f} s, {timing.peak_gib:.2f} GiB; again {again.seconds:.1f} s"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        place = Path(sys.argv[3] if len(sys.argv) > 3 else scratch)
        globals()[sys.argv[1]](place, *map(int, sys.argv[2:3]))
