"""Derive the verdicts' thresholds, and count each towed dive with those of the other dives.

    python tests/benchmarks/verdicts.py CORPUS

The rule: each threshold lies halfway between the worst usable frame and the mildest faulty one.

- Usable: the labelled frames, and all but the worst 2% of UIEB's training pictures, which stand for
  other cameras and have no labels. For brightness they count as if underexposed by three stops.
- Faulty: the frames labelled with that fault, and all but the mildest 5% of its simulations. Only
  values past the worst usable frame count, since a fault may show in just one of its measures.
"""

import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, fields
from pathlib import Path

import cv2
import numpy as np

from seasift.models.faults import VERDICTS, WORKING_SIZE, Measures, Thresholds, judge, measure
from seasift.models.faults.simulated import RUINS, ruin
from seasift.models.pixels import halve
from seasift.pipelines.evaluation.verdicts import read_labels
from seasift.pipelines.storage import Location
from seasift.pipelines.training.datasets import find_pictures, read_picture

CAUSES = {
    "min_brightness": ["black"],
    "max_clipped": ["blown_out"],
    "max_unlit": ["part_lit"],
    "max_shadow_edge": ["part_lit"],
    "min_detail": ["too_far"],
    "min_sharpness": ["defocus", "motion"],
}
THREE_STOPS = (1 / 8) ** (1 / 2.2)
OTHER_CAMERAS = "pairs/uieb/train/input"
CHECKS = [
    *(f"survey/{name}" for name in ("rov-dark", "rov-mono", "fish-mono", "overlay", "reefscan")),
    *(f"survey/{name}" for name in ("auv", "diver", "lagoon")),
    "pairs/uieb/test/input",
    "pairs/lsui/input",
    "unlabelled/ruie",
]


@dataclass(frozen=True)
class Frame:
    dive: str
    kind: str
    """`usable`, or the fault."""
    simulated: bool
    measures: Measures


def towed_frames(corpus):
    rng = np.random.default_rng(0)
    for label in read_labels(corpus / "survey/towed-labels.csv"):
        pixels = halve(read_picture(label.file), WORKING_SIZE)
        yield Frame(label.dive, "usable" if label.usable else label.reason, False, measure(pixels))
        for fault in RUINS if label.usable else ():
            yield Frame(label.dive, fault, True, measure(ruin(pixels, fault, rng)))


def pictures(path):
    folder = Location.of(path)
    return (halve(read_picture(folder / name), WORKING_SIZE) for name in find_pictures(folder))


def threshold(name, frames, others):
    bound, quantity = name.split("_", 1)
    sign = 1 if bound == "max" else -1

    def badness(measures):
        return [sign * getattr(each, quantity) for each in measures]

    def towed(kinds, simulated):
        return badness(f.measures for f in frames if f.kind in kinds and f.simulated == simulated)

    usable = max(*towed(["usable"], False), np.quantile(badness(others), 0.98))
    if quantity == "brightness":
        usable *= THREE_STOPS
    faulty = [*towed(CAUSES[name], False), np.quantile(towed(CAUSES[name], True), 0.05)]
    mildest = min((value for value in faulty if value > usable), default=usable)
    return float(f"{sign * (usable + mildest) / 2:.2g}")


def derive(frames, others):
    return Thresholds(**{name: threshold(name, frames, others) for name in CAUSES})


def report(title, groups):
    print(f"\n{title:40}", *(f"{verdict:>7}" for verdict in VERDICTS))
    for name, judgements in sorted(groups.items()):
        counts = Counter(judgement.verdict for judgement in judgements)
        print(f"{name:40}", *(f"{counts[verdict]:7}" for verdict in VERDICTS))


def main(corpus):
    cv2.setNumThreads(1)
    frames = list(towed_frames(corpus))
    others = [measure(pixels) for pixels in pictures(corpus / OTHER_CAMERAS)]

    print("left out", *(field.name for field in fields(Thresholds)))
    counted = defaultdict(list)
    for dive in [*sorted({frame.dive for frame in frames}), "none"]:
        limits = derive([frame for frame in frames if frame.dive != dive], others)
        print(dive, *vars(limits).values())
        for frame in (frame for frame in frames if frame.dive == dive):
            group = f"{'simulated' if frame.simulated else 'labelled'} {frame.kind}"
            counted[group].append(judge(frame.measures, limits))
    print("packaged", *vars(Thresholds()).values())
    report("Each dive left out", counted)

    rng = np.random.default_rng(1)
    checked = defaultdict(list)
    for folder in CHECKS:
        for pixels in pictures(corpus / folder):
            checked[folder].append(judge(measure(pixels)))
            if folder.startswith("survey") and checked[folder][-1].verdict == "keep":
                for fault in RUINS:
                    checked[f"simulated {fault}"].append(judge(measure(ruin(pixels, fault, rng))))
    report("Other cameras, packaged thresholds", checked)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
