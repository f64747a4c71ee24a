"""What the report costs: python report.py FRAMES [ROWS] [DIVES]

First at the end of a run on FRAMES, a folder of real frames. Then as a command, on a million
invented rows that go round those frames. Exits with 1 at 15 MB or 30 s.
"""

import re
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import SEASIFT, timed

from in_process import results_of  # isort: skip
from invented import invented_rows, store  # isort: skip
from seasift.pipelines import Location, report
from seasift.pipelines.curation.report.pictures import MOST_BYTES
from seasift.pipelines.results.table import Table


def main(frames, count=1_000_000, dives=500):
    with tempfile.TemporaryDirectory() as folder:
        real, invented = Path(folder, "real"), Path(folder, "invented")
        total = results_of(frames, real).totals.frames
        wall, cpu = time.perf_counter(), time.process_time()
        report(real)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        size = (real / "report.html").stat().st_size
        print(f"{total:,} frames: {wall:.2f} s ({cpu:.2f} s of CPU), {size / 1e6:.1f} MB")

        turns = Table(Location.of(real)).read(0).take(np.arange(count) % total)
        shared = {name: turns[name] for name in ("file", "fingerprint", "sha256", "enhanced")}
        store(invented, invented_rows(count, dives, **shared), frames)
        (real / "enhanced").rename(invented / "enhanced")
        timing = timed([SEASIFT, "report", invented])
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        page = (invented / "report.html").read_text()

    assert "missing from this page" not in page
    # Frames that come round twice share a picture, as a real million would not.
    fullest = len(re.sub(r'"data:image[^"]*"', "", page)) + MOST_BYTES * 4 / 3
    print(
        f"{count:,} rows in {dives:,} dives: {timing.seconds:.1f} s ({cpu:.1f} s of CPU), "
        f"{timing.peak_gib:.1f} GiB, {len(page) / 1e6:.1f} MB; "
        f"{fullest / 1e6:.1f} MB with pictures at their limit"
    )
    return fullest < 15e6 and timing.seconds < 30


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1]).resolve(), *map(int, sys.argv[2:])))
