"""An enhancer's output against reference pictures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import cv2
from rich.console import Group, RenderableType
from rich.text import Text

from ... import models
from ...models.metrics.fidelity import luma_psnr, psnr, ssim
from ...models.metrics.underwater import uciqe, uiqm
from ...models.pixels import Pixels, Size
from ..storage import Address
from ..training.datasets import Pair, find_pairs
from ..training.splits import folds
from .averages import Spread, mean, spread
from .display import progress, table
from .pictures import read_measurable_pair
from .subject import FIXED_WEIGHTS, Subject

SIZE = (256, 256)
_HEADER = ("", "PSNR", "Luma PSNR", "SSIM", "UIQM", "UCIQE")


@dataclass(frozen=True)
class Quality:
    psnr: float
    luma_psnr: float
    ssim: float
    uiqm: float
    uciqe: float


@dataclass(frozen=True)
class Change:
    untouched: Quality
    enhanced: Quality


@dataclass(frozen=True)
class PairsEvaluation:
    """Means over all pairs."""

    model: str
    pairs: int
    resized: Change
    """With input and reference both resized to 256×256 first."""
    native: Change
    folds: Spread[Quality] | None
    """Of the enhanced pictures at 256×256."""
    retrained: bool
    """Each pair was judged by weights trained on the other folds."""

    def __rich__(self) -> Group:
        return Group(*self._tables())

    def _tables(self) -> Iterator[RenderableType]:
        yield Text(f"Enhancer: {self.model}\nMeans over {self.pairs:,} pairs. Higher is better.")
        for title, change in (("At 256×256", self.resized), ("At native size", self.native)):
            rows = [("Untouched", change.untouched), ("Enhanced", change.enhanced)]
            yield table(title, _HEADER, [(name, *_cells(quality)) for name, quality in rows])
        if self.folds:
            numbered = [(f"Fold {n}", fold) for n, fold in enumerate(self.folds.each, start=1)]
            rows = [*numbered, ("Mean", self.folds.mean), ("Deviation", self.folds.deviation)]
            title = "Enhanced, by fold, at 256×256"
            yield table(title, _HEADER, [(name, *_cells(quality)) for name, quality in rows])
            if not self.retrained:
                yield Text(f"\n{FIXED_WEIGHTS}")


def evaluate_pairs(data: Address, subject: Subject, fold_count: int | None) -> PairsEvaluation:
    pairs = find_pairs(data)
    splits = [] if fold_count is None else folds(pairs, fold_count, subject.seed)
    name, measured = "", {}
    if subject.recipe:
        for split in progress(splits, "Training for each fold"):
            weights, name = subject.trained_on(split.train)
            measured |= _measure_all(split.held_out, models.Enhancer(weights, subject.device))
    else:
        weights, name = subject.fixed()
        measured = _measure_all(pairs, models.Enhancer(weights, subject.device))
    resized, native = zip(*measured.values(), strict=True)
    by_fold = [mean([measured[p.name][0].enhanced for p in split.held_out]) for split in splits]
    return PairsEvaluation(
        model=name,
        pairs=len(pairs),
        resized=_mean_change(resized),
        native=_mean_change(native),
        folds=spread(by_fold) if by_fold else None,
        retrained=bool(subject.recipe),
    )


def _measure_all(
    pairs: Sequence[Pair], enhance: Callable[[Pixels], Pixels]
) -> dict[str, tuple[Change, Change]]:
    """For each pair's name, the change at 256×256 and at native size."""

    def change(raw: Pixels, reference: Pixels) -> Change:
        return Change(_quality(raw, reference), _quality(enhance(raw), reference))

    measured = {}
    for pair in progress(pairs, "Enhancing"):
        raw, reference = read_measurable_pair(pair)
        resized = change(_resize(raw, SIZE), _resize(reference, SIZE))
        same = raw.shape == reference.shape == (*SIZE, 3)
        measured[pair.name] = resized, resized if same else change(raw, reference)
    return measured


def _quality(picture: Pixels, reference: Pixels) -> Quality:
    # Enlarging the smaller of the two would count its missing detail as error.
    height, width = map(min, picture.shape[:2], reference.shape[:2])
    both = _resize(picture, (width, height)), _resize(reference, (width, height))
    return Quality(psnr(*both), luma_psnr(*both), ssim(*both), uiqm(picture), uciqe(picture))


def _resize(pixels: Pixels, size: Size) -> Pixels:
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def _mean_change(changes: Sequence[Change]) -> Change:
    return Change(mean([c.untouched for c in changes]), mean([c.enhanced for c in changes]))


def _cells(quality: Quality) -> list[str]:
    decibels = [f"{value:.2f}" for value in (quality.psnr, quality.luma_psnr)]
    return decibels + [f"{value:.3f}" for value in (quality.ssim, quality.uiqm, quality.uciqe)]
