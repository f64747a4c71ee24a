"""Turn the research corpus into the plain training sets that the packaged weights learn from.

    python -m seasift.pipelines.training.corpus {enhancer,scorer} CORPUS OUT

docs/models.md says what the corpus holds.
"""

import csv
import io
import random
from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np
import torch
import typer

from ...models import Enhancer
from ...models.degradations import DEGRADATIONS
from ...models.faults import WORKING_SIZE, judge, measure
from ...models.faults.simulated import RUINS, ruin
from ...models.pixels import Pixels, halve, working_copy
from ...models.simulator.water import strobe_lit, sunlit
from ...models.tensors import to_frames, to_pixels, uniform
from ...models.training import flat_field
from ...models.training.augmentation import reframe
from ...models.training.teacher import SIZE, Teacher
from ..images import encode
from ..storage import Location
from .datasets import find_opinions, find_pairs, find_pictures, read_picture

TRAINING_DIVES = ("060", "114")
"""The other towed dives are kept for evaluation."""

PAIRS = {"uieb": "pairs/uieb/train", "lsui": "pairs/lsui"}

# Folders whose pictures the teacher labels: how many of them, and how many variants of each.
UNLABELLED = {
    "pairs/uieb/train/reference": (217, 4),
    "pairs/lsui/input": (336, 2),
    "pairs/lsui/reference": (336, 2),
    "pairs/euvp-dark/input": (1200, 1),
    "pairs/euvp-dark/reference": (1800, 1),
    "unlabelled/ruie": (500, 1),
    **{f"survey/towed/{dive}": (100, 3) for dive in TRAINING_DIVES},
}
VARIANTS_OF_LABELLED = 10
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
    for dive in TRAINING_DIVES:
        folder = corpus / f"survey/towed/{dive}"
        for name in find_pictures(folder):
            raw = working_copy(read_picture(folder / name), flat_field.SIZE)
            write(f"towed/{dive}/{name}", raw, flat_field.flattened(raw))


def prepare_opinions(corpus: Location, out: Location, enhancer: Enhancer) -> None:
    """People's scores, and many more pictures, labelled by a teacher fitted to those scores."""
    opinions = find_opinions(str(corpus / "scores/uwiqa"))
    train, unseen = ([o for o in opinions if o.split == split] for split in ("train", "test"))
    test = HeldOut(o.file for o in [*unseen, *find_opinions(str(corpus / "scores/uid2021"))])
    rows: list[tuple[str, float]] = []

    def write(name: str, pixels: Pixels, mos: float) -> None:
        rows.append((f"{name}/{len(rows):05}.png", round(mos, 4)))
        (out / rows[-1][0]).write(encode(working_copy(pixels, SIZE), "png"))

    def read(file: Location) -> Pixels:
        return working_copy(read_picture(file), (2 * SIZE[0], 2 * SIZE[1]))

    labelled = [read(opinion.file) for opinion in train]
    teacher = Teacher(labelled, [opinion.mos for opinion in train])
    for opinion, pixels in zip(train, labelled, strict=True):
        write("people", pixels, opinion.mos)

    def sources() -> Iterator[tuple[Pixels, int]]:
        yield from ((pixels, VARIANTS_OF_LABELLED) for pixels in labelled)
        for folder, (count, copies) in UNLABELLED.items():
            for name in random.sample(find_pictures(corpus / folder), count):
                if (pixels := read(corpus / folder / name)) not in test:
                    yield pixels, copies

    for pixels, copies in sources():
        variants = [variant(pixels, enhancer) for _ in range(copies)]
        for picture, mos in zip(variants, teacher(variants), strict=True):
            write("teacher", picture, mos)
    for picture in ruined(corpus, labelled, enhancer):
        write("ruined", picture, RUINED_SCORE)
    table = io.StringIO()
    csv.writer(table).writerows([("file", "mos"), *rows])
    (out / "labels.csv").write(table.getvalue().encode())


def ruined(corpus: Location, clear: list[Pixels], enhancer: Enhancer) -> Iterator[Pixels]:
    """Unusable frames, mostly enhanced. The teacher would take their noise for detail."""
    rng = np.random.default_rng(0)
    folders = [corpus / f"survey/towed/{dive}" for dive in TRAINING_DIVES]
    towed = [
        halve(read_picture(f / name), WORKING_SIZE) for f in folders for name in find_pictures(f)
    ]
    for pixels in towed:
        if judge(measure(pixels)).verdict == "reject":
            yield from (pixels, enhancer(pixels), enhancer(pixels[::-1]))
    for pixels in [*towed, *towed, *clear[::2]]:
        spoilt = ruin(working_copy(pixels, (2 * SIZE[0], 2 * SIZE[1])), rng.choice(RUINS), rng)
        yield enhancer(spoilt) if rng.random() < 0.7 else spoilt


def variant(pixels: Pixels, enhancer: Enhancer) -> Pixels:
    """A random crop: as it is, enhanced, exposed otherwise, under more water, or degraded."""
    crop = to_pixels(reframe(to_frames(pixels[None]), (2 * SIZE[0], 2 * SIZE[1]), smallest=0.5))[0]
    crop = working_copy(crop, SIZE)
    frames = to_frames(crop[None])
    if random.random() < 0.3:
        frames = frames.lerp(to_frames(enhancer(crop)[None]), min(random.uniform(0.3, 1.7), 1))
    draw = random.random()
    if draw < 0.25:
        frames = uniform(frames, 0.7, 1.15) * frames ** uniform(frames, 0.75, 1.3, channels=3)
    elif draw < 0.35:
        frames = random.choice([sunlit, sunlit, strobe_lit])(frames)
    elif draw < 0.42:
        frames = DEGRADATIONS[random.choice(["blur", "haze"])](frames, uniform(frames, 0, 0.5))
    return to_pixels(frames)[0]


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
