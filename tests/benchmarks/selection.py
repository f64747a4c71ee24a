"""Time `seasift select` on a large table: at most 10 s and 2 GiB for 10 million rows.

    python tests/benchmarks/selection.py FOLDER [ROWS]

The table is made in FOLDER on first use. Its dives have 2,000 frames, two to a second of the clock,
and are stored in no order. One frame in ten is rejected and one in a hundred is a duplicate.
Sketches and embeddings are left empty, since these selections do not read them.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

sys.path.insert(0, str(Path(__file__).parents[1]))

from command import SEASIFT
from invented import invented_rows, store

from seasift.pipelines import Location
from seasift.pipelines.results.schema import SCHEMA, to_parquet
from seasift.pipelines.results.table import ROWS_IN_FILE, Table

DIVE = 2000
MOST_SECONDS, MOST_GIB = 10, 2
SELECTIONS = {
    "all that is not rejected": [],
    "--best 10%": ["--best", "10%"],
    "--min-quality, --every-seconds": ["--min-quality", "0.3", "--every-seconds", "30"],
}


def make(out, count):
    random = np.random.default_rng(0)
    pattern = invented_rows(ROWS_IN_FILE, embedding=[None] * ROWS_IN_FILE)
    store(out, pattern)
    table, dives = Table(Location.of(out)), random.permutation(-(-count // DIVE))
    for number, start in enumerate(range(0, count, ROWS_IN_FILE), table.numbers()[0]):
        index = np.arange(start, min(start + ROWS_IN_FILE, count))
        dive = dives[index // DIVE]
        frame = np.argsort(random.random(len(index)) + index // DIVE) % DIVE
        folders = pc.binary_join_element_wise("IN2025_V03/dive", digits(dive, 5), "_")
        keys = pc.binary_join_element_wise(folders, "/IMG_", digits(frame, 5), ".JPG", "")
        digests = np.frombuffer(random.bytes(32 * len(index)).hex().encode(), "S64").copy()
        digests[1::100] = digests[::100][: len(digests[1::100])]
        seconds = (dive * 86_400 + frame // 2).astype("timedelta64[s]")
        columns = {
            "key": keys,
            "file": keys,
            "dive": folders,
            "taken_at": pa.array(np.datetime64("2010-01-01", "us") + seconds),
            "quality": pa.array(random.beta(3, 3, len(index))),
            "sha256": pa.array(digests),
        }
        rows = [columns.get(name, pattern[name][: len(index)]) for name in SCHEMA.names]
        (table.out / table.name(number)).write(
            to_parquet(pa.table(rows, SCHEMA.names).cast(SCHEMA))
        )


def digits(numbers, width):
    return pc.utf8_lpad(pa.array(numbers).cast(pa.string()), width, "0")


def main(folder, count=10_000_000):
    out, picks = Path(folder, f"results-{count}"), Path(folder, "picks.txt")
    if not out.exists():
        make(out, int(count))
    met = True
    for name, options in SELECTIONS.items():
        command = [SEASIFT, "select", out, "--to", picks, "--overwrite", *options]
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, gib = time.perf_counter() - start, usage.ru_maxrss / 2**20
        assert status == 0
        with picks.open("rb") as lines:
            selected = sum(1 for _ in lines)
        print(
            f"{name:<32}{selected:>12,} frames {seconds:6.1f} s "
            f"({usage.ru_utime + usage.ru_stime:.1f} s of CPU) {gib:5.2f} GiB"
        )
        met &= seconds < MOST_SECONDS and gib < MOST_GIB
    sys.exit(not met)


if __name__ == "__main__":
    main(*sys.argv[1:])
