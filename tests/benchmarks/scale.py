"""How planning, publishing and a whole run grow: python scale.py [planning|growth] [COUNT]"""

import hashlib
import resource
import subprocess
import sys
import tempfile
import time
from collections import deque
from pathlib import Path
from unittest import mock

import numpy as np
import pyarrow as pa
from timing import CORES, copies, seasift_run, timed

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
    """Results of `count` frames, made from one real row. All that the driver reads varies.

    To spare the disk, only the last two files have sketches. No other is read whole.
    """
    from frames import fill, jpeg
    from in_process import results_of

    out, random = Location.of(folder / "out"), np.random.default_rng(0)
    results_of(fill(folder / "survey", {"a.jpg": jpeg()}), out)
    (row,) = Table(out).read(0).to_pylist()
    for start in range(0, count, ROWS_IN_FILE):
        numbers = range(start, min(start + ROWS_IN_FILE, count))
        keys, _, fingerprints = zip(*map(entry, numbers), strict=True)
        own = {"key": keys, "file": keys, "fingerprint": fingerprints}
        own["enhanced"] = [f"enhanced/{key}" for key in keys]
        own["dive"] = [key.rpartition("/")[0] for key in keys]
        own["sha256"] = [hashlib.sha256(key.encode()).hexdigest() for key in keys]
        own["taken_at"] = np.datetime64("2025", "us") + np.timedelta64(1, "s") * np.array(numbers)
        own |= {
            n: random.random(len(keys)) for n in ("quality", "quality_raw", "latitude", "longitude")
        }
        own["sketch"] = own["embedding"] = pa.nulls(len(keys))
        if start + 2 * ROWS_IN_FILE >= count:
            own["sketch"] = [random.bytes(len(row["sketch"])) for _ in keys]
            own["embedding"] = list(random.random((len(keys), len(row["embedding"]))))
        columns = [
            pa.array(own[f.name])
            if f.name in own
            else pa.repeat(pa.scalar(row[f.name], f.type), len(keys))
            for f in SCHEMA
        ]
        rows = pa.table(columns, SCHEMA.names).cast(SCHEMA)
        (out / Table(out).name(start // ROWS_IN_FILE)).write(to_parquet(rows))


def top_up(folder, count):
    """Real runs, but for the listing, which is made up, and the workers, whose rows are copied."""
    out = Location.of(folder / "out")
    (row,) = Table(out).read(Table(out).numbers()[-1]).slice(0, 1).to_pylist()

    def commit(self, journal: Journal, inventory, backlog):
        entries = [piece.entry for piece in inventory.pieces()]
        assert len(entries) == NEW
        journal.commit([row | e._asdict() | {"key": e.file, "enhanced": e.file} for e in entries])
        driver.publish(journal)

    def listing(*_):
        return map(entry, range(count + NEW))

    def clocks():
        return np.array([time.perf_counter(), time.process_time()])

    started = clocks()
    deque(listing(), maxlen=0)
    listed = clocks() - started
    print(f"making up the listing: {listed[0]:.1f} s")
    with (
        mock.patch.object(Source, "entries", listing),
        mock.patch.object(driver.Driver, "process", commit),
    ):
        for title in (f"{NEW} new", "unchanged"):
            started = clocks()
            assert run(folder / "survey", out, Settings()).totals.frames == count + NEW
            seconds, cpu = clocks() - started - listed
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
            print(f"{title}: {seconds:.1f} s beyond the listing ({cpu:.1f} of CPU), {peak:.2f} GiB")


def planning(folder, count=5_000_000):
    for step in ("fabricate", "top_up"):  # apart, so that each has its own peak memory
        subprocess.run([sys.executable, __file__, step, str(count), folder], check=True)


def growth(folder, count=300 * CORES):
    from frames import fill, jpeg

    frames = sorted(fill(folder / "frames", {f"{n}.jpg": jpeg(n) for n in range(100)}).iterdir())
    for n in (count, 10 * count):
        command = seasift_run()(copies(frames, n, folder / str(n)), folder / f"out-{n}")
        timing, again = timed(command), timed(command)
        first = f"{timing.seconds:.1f} s, {timing.peak_gib:.2f} GiB"
        print(f"{n} frames: {first}; again {again.seconds:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        place = Path(sys.argv[3] if len(sys.argv) > 3 else scratch)
        globals()[sys.argv[1]](place, *map(int, sys.argv[2:3]))
