"""`seasift run` by size, format and number of frames: python inputs.py CORPUS [PART...]

Nothing was tuned on these cameras. The parts are sizes, formats, video and counts.
"""

import os
import sys
import tempfile
from pathlib import Path

import cv2
from throughput import contender
from timing import CORES, FEW, SEASIFT, copies, seasift_run, steady, timed

from seasift.pipelines import status
from seasift.pipelines.cluster import KEEP_MEMORY

REEF, ROV = "survey/reefscan/**/*.jpg", "survey/rov-dark/*.JPG"
SMALL, HD = (640, 480), (1920, 1080)


def resaved(corpus, size, suffix, folder):
    """A dozen reef frames, at another size and in another format."""
    files = []
    for number, path in enumerate(sorted(corpus.glob(REEF))[:12]):
        pixels = cv2.imread(str(path), cv2.IMREAD_REDUCED_COLOR_2)
        files.append(folder / f"{size[0]}-{number}{suffix}")
        cv2.imwrite(str(files[-1]), cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))
    return files


def beside_limit(name, frames, count):
    with tempfile.TemporaryDirectory() as folder:
        few, many = (copies(frames, n, Path(folder, str(n))) for n in (FEW, count * CORES))
        rate, _, long = steady(seasift_run(), few, many, count * CORES)
        limit = steady(contender("limit"), few, many, count * CORES)[0]
    share = f"{rate / limit:.0%} of the limit's {limit:.1f}"
    print(f"{name:14} {rate:6.1f} frames/s, {share}; largest process {long.largest_gib:.2f} GiB")


def sizes(corpus, folder):
    beside_limit("0.3 MP", resaved(corpus, SMALL, ".jpg", folder), 600)
    beside_limit("16 MP", sorted(corpus.glob(REEF)), 60)
    beside_limit("27 MP", sorted(corpus.glob(ROV)), 30)


def formats(corpus, folder):
    for suffix in (".jpg", ".png", ".tif", ".webp", ".bmp"):
        beside_limit(f"2 MP {suffix}", resaved(corpus, HD, suffix, folder), 120)


def video(corpus, folder):
    """Every frame of the clips is taken."""
    clips = sorted(corpus.glob("video/mbari/*.mp4"))
    runs = []
    for count in (CORES, 6 * CORES):
        source, out = copies(clips, count, folder / f"clips{count}"), folder / f"video{count}"
        seconds = timed(seasift_run("--interval", 0.01)(source, out)).seconds
        runs.append((status(out).totals.frames, seconds))
    (few, short), (many, long) = runs
    print(f"2 MP HEVC      {(many - few) / (long - short):6.1f} frames/s")


def counts(corpus, folder):
    frames = resaved(corpus, SMALL, ".jpg", folder)
    for count in (10, 10_000):
        source, out = copies(frames, count, folder / str(count)), folder / f"out{count}"
        run = timed(seasift_run()(source, out))
        print(f"{count:,} frames of 0.3 MP: {run.seconds:.1f} s, {run.peak_gib:.2f} GiB")
        for name, arguments in {
            "run, unchanged": ["run", source, "--out", out],
            "status": ["status", out],
            "report": ["report", out],
            "select": ["select", out, "--best", "20%", "--to", folder / f"{count}.txt"],
        }.items():
            print(f"  {name:16}{timed([SEASIFT, *arguments]).seconds:5.1f} s")


if __name__ == "__main__":
    os.environ |= KEEP_MEMORY
    for part in sys.argv[2:] or ["sizes", "formats", "video", "counts"]:
        with tempfile.TemporaryDirectory() as scratch:
            globals()[part](Path(sys.argv[1]), Path(scratch))
