"""seasift beside its peers and its limit, on all cores: python throughput.py DATA [NAME...]"""

import os
import sys
import tempfile
from pathlib import Path

from timing import CORES, FEW, copies, seasift_run, steady

from seasift.pipelines.cluster import KEEP_MEMORY


def contender(name):
    script = Path(__file__).with_name("contenders.py")
    return lambda source, out: [sys.executable, script, name, source, out]


# Each with its frames for a core: on the towed survey, and at 12 MP. seasift's runs are the
# longest, since its report takes as long after 300 frames as after a million.
CONTENDERS = {
    "seasift": (seasift_run(), 2000, 500),
    "limit": (contender("limit"), 1200, 150),
    "recipe": (contender("recipe"), 300, 60),
    "cleanvision": (contender("cleanvision"), 300, 36),
    "no-enhance": (seasift_run("--no-enhance"), 1200, 300),
    "one-worker": (seasift_run("--workers", 1), 500, 0),
    "bare-worker": (contender("bare_worker"), 800, 0),
}
INPUTS = {"towed, 1.7 MP": "survey/towed/*/*.JPG", "AUV, 12 MP": "survey/auv/*.[jJ][pP][gG]"}


def main(data, *names):
    os.environ |= KEEP_MEMORY  # seasift gives its workers these, so every contender has them
    os.environ["OMP_NUM_THREADS"] = "1"  # as Ray does for its actors
    for index, (title, pattern) in enumerate(INPUTS.items()):
        frames, rates = sorted(Path(data).glob(pattern)), {}
        print(f"\n{title}, {CORES} cores\n{'':12} frames/s  seasift's ratio  start-up s  peak GiB")
        for name in dict.fromkeys(["seasift", *(names or CONTENDERS)]):
            command, *counts = CONTENDERS[name]
            if not (count := counts[index] * CORES):
                continue
            with tempfile.TemporaryDirectory() as folder:
                few, many = (copies(frames, n, Path(folder, str(n))) for n in (FEW, count))
                rates[name], short, long = steady(command, few, many, count)
            figures = f"{rates[name]:8.1f} {rates['seasift'] / rates[name]:16.2f}"
            start = short.seconds - FEW / rates[name]
            print(f"{name:12} {figures} {start:11.1f} {long.peak_gib:9.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
