"""A scorer's predictions against people's opinions."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass

import numpy as np
from rich.console import Group, RenderableType
from rich.text import Text

from ... import models
from ...models.metrics.agreement import Agreement, agreement
from ...models.metrics.underwater import uciqe, uiqm
from ..errors import UsageError
from ..storage import Address, Location
from ..training.curriculum import TRAINING
from ..training.datasets import Opinion, find_opinions, some
from ..training.splits import hold_out
from .averages import Spread, spread
from .display import progress, table
from .pictures import figure_file, read_measurable, save_figure
from .subject import FIXED_WEIGHTS, Subject

METHODS = {"scorer": "Scorer", "uiqm": "UIQM", "uciqe": "UCIQE"}
HELD_OUT_SHARE = 0.2
_HEADER = ("", "SROCC", "KROCC", "PLCC")


@dataclass(frozen=True)
class ScorerEvaluation:
    """`overall` and `repeats` have the keys of `METHODS`."""

    model: str
    pictures: int
    split: str | None
    overall: dict[str, Agreement] | None
    """None when retrained, since no one model is judged on all the pictures."""
    repeats: dict[str, Spread[Agreement]] | None
    retrained: bool
    lowered: dict[str, float] | None
    """For each degradation, the share of pictures whose score it lowers."""
    notes: list[str]

    def __rich__(self) -> Group:
        return Group(*self._tables())

    def _tables(self) -> Iterator[RenderableType]:
        yield Text(f"Scorer: {self.model}")
        pictures = f"{self.pictures:,} {f'{self.split} ' if self.split else ''}pictures"
        if self.overall:
            rows = [(METHODS[m], *_cells(found)) for m, found in self.overall.items()]
            yield table(f"Agreement with opinion on {pictures}", _HEADER, rows)
        if self.repeats:
            title = f"Over {len(self.repeats['scorer'].each)} 80/20 splits by scene of {pictures}"
            rows = [
                (METHODS[m], *map("{} ± {}".format, _cells(found.mean), _cells(found.deviation)))
                for m, found in self.repeats.items()
            ]
            yield table(title, _HEADER, rows)
        if self.lowered:
            rows = [(name, f"{share:.0%}") for name, share in self.lowered.items()]
            yield table("Pictures that score lower once degraded", ("", "Share"), rows)
        yield from (Text(f"\n{note}") for note in self.notes)


@dataclass(frozen=True)
class _Scored:
    opinion: Opinion
    scores: dict[str, float]
    """By method."""
    lowered: dict[str, bool]
    """By degradation."""


def evaluate_scorer(
    data: Address,
    *,
    model: Address | None = None,
    device: str = "cpu",
    split: str | None = None,
    repeats: int | None = None,
    recipe: str | None = None,
    epochs: int | None = None,
    decomposer: Address | None = None,
    seed: int = 0,
    degradations: bool = True,
    plot: Address | None = None,
) -> ScorerEvaluation:
    """`data` is a table of `file` and `mos`, or a folder that holds one as `labels.csv`.

    With a `recipe`, each of the `repeats` trains on 80% of the scenes and is judged on the rest.
    """
    subject = Subject("scorer", model, device, recipe, epochs, seed, decomposer)
    if recipe and repeats is None:
        raise UsageError("--recipe trains anew for each split. Add --repeats: the paper uses 10.")
    plot_file = None if plot is None else figure_file(plot)
    if repeats is not None and repeats < 2:
        raise UsageError(f"A spread needs 2 or more --repeats, not {repeats}.")
    listed = find_opinions(data)
    opinions = _choose(listed, split)
    splits = [hold_out(opinions, HELD_OUT_SHARE, seed + n) for n in range(repeats or 0)]

    name, parts = "", []
    if recipe:
        for part in progress(splits, "Training for each split"):
            weights, name = subject.trained_on(part.train)
            parts.append(_score(part.held_out, models.Scorer(weights, device), degradations))
        scored = [picture for part in parts for picture in part]
    else:
        weights, name = subject.fixed()
        scored = _score(opinions, models.Scorer(weights, device), degradations)
        by_name = {picture.opinion.name: picture for picture in scored}
        parts = [[by_name[opinion.name] for opinion in part.held_out] for part in splits]
    if plot_file:
        _plot(parts[0] if recipe else scored, plot_file)
    return ScorerEvaluation(
        model=name,
        pictures=len(opinions),
        split=split,
        overall=None if recipe else {method: _agreement(scored, method) for method in METHODS},
        repeats={m: spread([_agreement(p, m) for p in parts]) for m in METHODS} if parts else None,
        retrained=bool(recipe),
        lowered=_shares_lowered(scored) or None,
        notes=[] if recipe else _cautions(opinions, listed, repeated=bool(splits)),
    )


def _choose(opinions: list[Opinion], split: str | None) -> list[Opinion]:
    chosen = [opinion for opinion in opinions if split is None or opinion.split == split.lower()]
    if not chosen:
        found = some(sorted({opinion.split for opinion in opinions if opinion.split})) or "none"
        raise UsageError(f"No row has the split {split}. The table's splits: {found}.")
    if len({opinion.mos for opinion in chosen}) < 2:
        raise UsageError(
            f"Every chosen picture has the mos {chosen[0].mos:g}, so there is no order to agree "
            "with. Add pictures with other scores."
        )
    return chosen


def _cautions(chosen: Sequence[Opinion], listed: Sequence[Opinion], repeated: bool) -> list[str]:
    cautions = [FIXED_WEIGHTS] if repeated else []
    if not any(opinion.split for opinion in listed):
        return cautions
    taught = {opinion.scene for opinion in listed if opinion.split in TRAINING}
    if any(opinion.split in TRAINING for opinion in chosen):
        cautions.append(
            "This includes the table's train split, which flatters a scorer that learnt from it. "
            "Choose another with --split."
        )
    elif shared := taught & {opinion.scene for opinion in chosen}:
        cautions.append(
            f"The table's train split shows some of the same scenes ({some(sorted(shared))}), "
            "which flatters a scorer that learnt from it."
        )
    return cautions


def _score(
    opinions: Sequence[Opinion], scorer: "models.Scorer", degradations: bool
) -> list[_Scored]:
    from .degraded import lowers_score

    scored = []
    for opinion in progress(opinions, "Scoring"):
        pixels = read_measurable(opinion.file)
        scores = {"scorer": scorer(pixels), "uiqm": uiqm(pixels), "uciqe": uciqe(pixels)}
        scored.append(
            _Scored(opinion, scores, lowers_score(scorer, pixels) if degradations else {})
        )
    return scored


def _agreement(scored: Sequence[_Scored], method: str) -> Agreement:
    return agreement([s.scores[method] for s in scored], [s.opinion.mos for s in scored])


def _shares_lowered(scored: Sequence[_Scored]) -> dict[str, float]:
    return {name: float(np.mean([s.lowered[name] for s in scored])) for name in scored[0].lowered}


def _plot(scored: Sequence[_Scored], file: Location) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.8), layout="constrained")
    opinions = np.array([s.opinion.mos for s in scored])
    panels = figure.subplots(1, len(METHODS), sharey=True, squeeze=False)[0]
    for panel, (method, label) in zip(panels, METHODS.items(), strict=True):
        predictions = np.array([s.scores[method] for s in scored])
        panel.scatter(predictions, opinions, s=14, alpha=0.5, linewidths=0)
        if np.ptp(predictions):
            panel.plot(*np.polynomial.Polynomial.fit(predictions, opinions, 1).linspace(2), "k")
        found = _agreement(scored, method)
        panel.set(xlabel=label, title=f"SROCC {found.srocc:.3f}   PLCC {found.plcc:.3f}")
    panels[0].set_ylabel("Mean opinion score")
    save_figure(figure, file)


def _cells(found: Agreement) -> list[str]:
    return [f"{value:.3f}" for value in astuple(found)]
