"""Turn the research corpus into the plain training sets that the packaged weights learn from.

    python -m seasift.pipelines.training.corpus {enhancer,scorer} CORPUS OUT

docs/models.md says what the corpus holds.
"""

import csv
import io
import random
from collections.abc import Iterable, Iterator
from itertools import compress, repeat
from typing import Literal

import numpy as np
import torch
import typer

from ...models import Enhancer
from ...models.faults import WORKING_SIZE, judge, measure
from ...models.faults.simulated import RUINS, ruin
from ...models.pixels import Pixels, halve, working_copy
from ...models.simulator.survey import dive
from ...models.training import flat_field
from ...models.training.teacher import SIZE, Teacher
from ...models.training.variants import framed, smoothed, variant, views
from ..images import encode
from ..storage import Location
from .datasets import find_opinions, find_pairs, find_pictures, read_picture

TRAINING_DIVES = ("060", "114")
"""The other towed dives are kept for evaluation."""

PAIRS = {"uieb": "pairs/uieb/train", "lsui": "pairs/lsui"}

# Folders whose pictures the teacher labels: how many of them, and how many pairs of views of each.
UNLABELLED = {
    "pairs/uieb/train/reference": (217, 6),
    "pairs/lsui/input": (336, 6),
    "pairs/lsui/reference": (336, 6),
    "pairs/euvp-dark/input": (2500, 1),
    "pairs/euvp-dark/reference": (5550, 2),
    "unlabelled/ruie": (1500, 1),
    "pairs/lol/train/reference": (484, 2),
}
ROUNDS_OF_LABELLED, ROUNDS_OF_TOWED = 20, 4
"""Each gives a pair of pictures from every frame."""
SIMULATED_DIVES = range(1000, 1100)
"""Their seeds, which neither the demo nor the tests use."""
PREFERENCE = 0.06
"""The least by which a reference or an enhanced survey frame is labelled above its original."""
RUINED_SCORE = 0.1
"""The lowest that people gave."""


class HeldOut:
    """Recognises test pictures. Public sets borrow from each other, under other names and sizes."""

    def __init__(self, files: Iterable[Location]) -> None:
        self.signatures = np.stack([self.signature(read_picture(file)) for file in files])

    def __contains__(self, pixels: Pixels) -> bool:
        return bool((self.signatures @ self.signature(pixels)).max() > 0.6)

    @staticmethod
    def signature(pixels: Pixels) -> np.ndarray:
        """Coarse edges, which survive re-encoding and enhancement."""
        green = working_copy(pixels, (24, 24))[..., 1].astype(np.float32)
        edges = np.concatenate([np.diff(green, 2, axis).ravel() for axis in (0, 1)])
        return edges / (np.linalg.norm(edges) + 1e-6)


def prepare_pairs(corpus: Location, out: Location) -> None:
    """Real pairs, and survey frames with their flat-fielded selves."""

    def write(name: str, raw: Pixels, reference: Pixels) -> None:
        for side, pixels in {"input": raw, "reference": reference}.items():
            (out / f"{side}/{name}.png").write(encode(working_copy(pixels, (256, 256)), "png"))

    test = HeldOut(pair.input for pair in find_pairs(str(corpus / "pairs/uieb/test")))
    for name, folder in PAIRS.items():
        for pair in find_pairs(str(corpus / folder)):
            if (raw := read_picture(pair.input)) not in test:
                write(f"{name}/{pair.name}", raw, read_picture(pair.reference))
    for number in TRAINING_DIVES:
        folder = corpus / f"survey/towed/{number}"
        for name in find_pictures(folder):
            raw = working_copy(read_picture(folder / name), flat_field.SIZE)
            write(f"towed/{number}/{name}", raw, flat_field.flattened(raw))


def prepare_opinions(corpus: Location, out: Location, enhancer: Enhancer) -> None:
    """People's scores, and many more pictures, labelled by a teacher fitted to those scores."""
    opinions = find_opinions(str(corpus / "scores/uwiqa"))
    train, unseen = ([o for o in opinions if o.split == split] for split in ("train", "test"))
    test = HeldOut(o.file for o in [*unseen, *find_opinions(str(corpus / "scores/uid2021"))])
    labelled = [read(opinion.file) for opinion in train]
    palettes = [working_copy(pixels, SIZE) for pixels in labelled]
    teacher = Teacher(palettes, [opinion.mos for opinion in train])
    folders = [corpus / f"survey/towed/{number}" for number in TRAINING_DIVES]
    towed = [read(folder / name) for folder in folders for name in find_pictures(folder)]
    rejected = [judge(measure(pixels)).verdict == "reject" for pixels in towed]
    usable = [pixels for pixels, bad in zip(towed, rejected, strict=True) if not bad]

    def examples() -> Iterator[tuple[str, Pixels, float]]:
        for opinion, pixels in zip(train, labelled, strict=True):
            yield "people", pixels, opinion.mos
        for pixels, copies in sources(corpus, labelled, map(enhancer, usable), test):
            parts = [part for _ in range(copies) for part in views(pixels, labelled)]
            variants = [variant(part, enhancer, palettes) for part in parts]
            yield from zip(repeat("teacher"), variants, teacher(variants))
        for pair in improved(corpus, usable, enhancer):
            if pair[0] not in test:
                parts = framed(*pair)
                yield from zip(repeat("preferred"), parts, preferred(*teacher(parts)))
        for pixels in ruined(compress(towed, rejected), [*towed, *towed, *labelled[::2]], enhancer):
            yield "ruined", pixels, RUINED_SCORE

    table = io.StringIO()
    rows = csv.writer(table)
    # Many pictures show one scene, so none may be held out for validation.
    rows.writerow(["file", "mos", "scene"])
    for number, (folder, pixels, mos) in enumerate(examples()):
        name = f"{folder}/{number:05}.png"
        (out / name).write(encode(working_copy(pixels, SIZE), "png"))
        rows.writerow([name, round(mos, 4), "all"])
    (out / "labels.csv").write(table.getvalue().encode())


def sources(
    corpus: Location, labelled: list[Pixels], seabed: Iterable[Pixels], test: HeldOut
) -> Iterator[tuple[Pixels, int]]:
    """Pictures, each with the number of times to take its views."""
    yield from zip(labelled, repeat(ROUNDS_OF_LABELLED))
    yield from zip(seabed, repeat(ROUNDS_OF_TOWED))
    for folder, (count, copies) in UNLABELLED.items():
        for name in random.sample(find_pictures(corpus / folder), count):
            if (pixels := read(corpus / folder / name)) not in test:
                yield pixels, copies


def read(file: Location) -> Pixels:
    return halve(read_picture(file), WORKING_SIZE)


def improved(
    corpus: Location, towed: list[Pixels], enhancer: Enhancer
) -> Iterator[tuple[Pixels, Pixels]]:
    """Pictures, each with a better one of the same scene."""
    for folder in PAIRS.values():
        yield from ((read(p.input), read(p.reference)) for p in find_pairs(str(corpus / folder)))
    for pixels in towed:
        yield from [(pixels, enhancer(pixels))] * ROUNDS_OF_TOWED
        for _ in range(2 * ROUNDS_OF_TOWED):
            yield (sandy := smoothed(pixels)), enhancer(sandy)
    for seed in SIMULATED_DIVES:
        yield from ((shot.raw, enhancer(shot.raw)) for shot in dive(4, seed, ruined_every=0))


def preferred(worse: float, better: float) -> tuple[float, float]:
    """Part two scores until the second leads. The teacher takes a strobe's cone for contrast."""
    shortfall = max(worse + PREFERENCE - better, 0)
    return worse - shortfall / 2, better + shortfall / 2


def ruined(rejects: Iterable[Pixels], others: list[Pixels], enhancer: Enhancer) -> Iterator[Pixels]:
    """Unusable frames, mostly enhanced. The teacher would take their noise for detail."""
    rng = np.random.default_rng(0)
    for pixels in rejects:
        yield from (pixels, enhancer(pixels), enhancer(pixels[::-1]))
    for pixels in others:
        spoilt = ruin(working_copy(pixels, (2 * SIZE[0], 2 * SIZE[1])), rng.choice(RUINS), rng)
        yield enhancer(spoilt) if rng.random() < 0.7 else spoilt


def prepare(
    kind: Literal["enhancer", "scorer"], corpus: str, out: str, enhancer: str | None = None
) -> None:
    """Write the training set for one network. The scorer's includes an enhancer's output."""
    random.seed(0)
    torch.manual_seed(0)
    if kind == "enhancer":
        prepare_pairs(Location.of(corpus), Location.of(out))
    else:
        prepare_opinions(Location.of(corpus), Location.of(out), Enhancer(enhancer))


if __name__ == "__main__":
    typer.run(prepare)
