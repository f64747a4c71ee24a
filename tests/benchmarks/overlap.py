"""How often overlap is found between neighbouring frames, and between frames that share nothing.

python tests/benchmarks/overlap.py CORPUS
"""

import csv
import sys
from itertools import combinations, pairwise
from pathlib import Path

import av

from seasift.models.overlap import Sketch, overlap, sketch
from seasift.pipelines.images import decode


def sketch_of(pixels):
    return Sketch.unpack(sketch(pixels), pixels.shape[1::-1])


def stills(files):
    return [sketch_of(decode(file.read_bytes(), at_least=(640, 480)).pixels) for file in files]


def each_second(file):
    sketches = []
    with av.open(file) as video:
        for frame in video.decode(video=0):
            if frame.time >= len(sketches):
                sketches.append(sketch_of(frame.to_ndarray(format="rgb24")))
    return sketches


def show(name, pairs):
    shares = sorted(overlap(*pair) for pair in pairs)
    found = [share for share in shares if share]
    spread = f", from {found[0]:.2f} to {found[-1]:.2f}" if found else ""
    print(f"{name:<44}{len(found):>5} of {len(shares)} pairs{spread}")


def main(corpus):
    survey = Path(corpus, "survey")
    folders = sorted({file.parent for file in survey.glob("reefscan/**/*.jpg")})
    runs = {str(f.relative_to(survey)): stills(sorted(f.glob("*.jpg"))) for f in folders}
    runs |= {
        file.name[:40]: each_second(file) for file in sorted(Path(corpus).glob("video/*/*.mp4"))
    }
    for name, sketches in runs.items():
        show(name, pairwise(sketches))
    reefs = combinations(list(runs.values())[: len(folders)], 2)
    show("reefscan, different transects", ((a, b) for x, y in reefs for a in x for b in y))
    with (survey / "towed-labels.csv").open() as labels:
        sand = [
            survey / "towed" / r["file"]
            for r in csv.DictReader(labels)
            if r["habitat"] == "sediment"
        ]
    show("towed, bare sediment", combinations(stills(sand), 2))


if __name__ == "__main__":
    main(sys.argv[1])
