"""seasift beside its peers and its limit, on all cores: python throughput.py DATA [NAME...]"""

import os
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from timing import CORES, FEW, copies, seasift_run, steady

from seasift.pipelines.cluster import KEEP_MEMORY


def contender(name):
    script = Path(__file__).with_name("contenders.py")
    return lambda source, out: [sys.executable, script, name, source, out]


ROUNDS = 3  # of all contenders in turn, since a machine's pace drifts

# Each with its frames for a core: on the towed survey, and at 12 MP. seasift's runs are the
# longest, since its report takes as long after 300 frames as after a million. The bare
# worker takes as many, since writing slows as the disk cache fills.
CONTENDERS = {
    "seasift": (seasift_run(), 2000, 500),
    "bare-worker": (contender("bare_worker"), 2000, 0),
    "one-worker": (seasift_run("--workers", 1), 1000, 0),
    "limit": (contender("limit"), 1200, 150),
    "recipe": (contender("recipe"), 300, 60),
    "cleanvision": (contender("cleanvision"), 300, 36),
    "no-enhance": (seasift_run("--no-enhance"), 1200, 300),
}
INPUTS = {"towed, 1.7 MP": "survey/towed/*/*.JPG", "AUV, 12 MP": "survey/auv/*.[jJ][pP][gG]"}


def measure(name, frames, count):
    """The rate, the seconds of start-up and the peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        few, many = (copies(frames, n, Path(folder, str(n))) for n in (FEW, count))
        rate, short, long = steady(CONTENDERS[name][0], few, many, count)
    return rate, short.seconds - FEW / rate, long.peak_gib


def main(data, *names):
    os.environ |= KEEP_MEMORY  # seasift gives its workers these, so every contender has them
    os.environ["OMP_NUM_THREADS"] = "1"  # as Ray does for its actors
    for column, (title, pattern) in enumerate(INPUTS.items(), 1):
        frames = sorted(Path(data).glob(pattern))
        counts = {name: CONTENDERS[name][column] for name in ["seasift", *(names or CONTENDERS)]}
        runs = {name: [] for name, count in counts.items() if count}
        for _, name in product(range(ROUNDS), runs):
            runs[name].append(measure(name, frames, counts[name] * CORES))
        print(f"\n{title}, {CORES} cores")
        print(f"{'':12} frames/s  start-up s  peak GiB  seasift's ratio  in each round")
        for name, rounds in runs.items():
            rate, start, peak = np.median(rounds, axis=0)
            ratios = np.divide(runs["seasift"], rounds)[:, 0]
            figures = f"{rate:8.1f} {start:11.1f} {peak:9.2f} {np.median(ratios):16.2f}"
            print(f"{name:12} {figures}  {ratios.round(2)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
