"""`Enhancer` and `Scorer` from Python, on one thread: python arrays.py CORPUS"""

import sys
import time
from pathlib import Path
from statistics import median

import cv2
import torch

from seasift.models import Enhancer, Scorer

SIZES = {"0.3 MP": (640, 480), "2 MP": (1920, 1080), "12 MP": (4096, 3000), "27 MP": (5568, 4872)}


def milliseconds(function, argument):
    """The median of seven calls."""
    times = []
    for _ in range(7):
        started = time.perf_counter()
        function(argument)
        times.append(1000 * (time.perf_counter() - started))
    return median(times)


def main(corpus):
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    reef = cv2.imread(str(min(Path(corpus).glob("survey/reefscan/**/*.jpg"))), cv2.IMREAD_COLOR_RGB)
    print(f"{'ms a frame':18} Enhancer  Scorer  in batches of 16")
    for float32 in (False, True):
        enhancer, scorer = Enhancer(float32=float32), Scorer(float32=float32)
        for name, size in SIZES.items():
            frame = cv2.resize(reef, size)
            alone = f"{milliseconds(enhancer, frame):8.1f} {milliseconds(scorer, frame):7.1f}"
            batched = milliseconds(scorer.batch, [frame] * 16) / 16
            print(f"{name + ', float32' * float32:18} {alone} {batched:7.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
