"""Rank enhancement methods by how their results for the same scenes score."""

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from rich.console import Group
from rich.text import Text

from ... import models
from ...models.metrics.ranking import SIGNIFICANCE, Friedman, friedman, ranks
from ...models.metrics.underwater import uciqe, uiqm
from ...models.pixels import Pixels
from ..errors import UsageError
from ..storage import Address, Location
from ..training.datasets import match_pictures
from .display import progress, table
from .pictures import figure_file, read_measurable
from .sheet import draw_sheet
from .subject import Subject

Metric = Literal["quality", "uiqm", "uciqe"]


@dataclass(frozen=True)
class Method:
    name: str
    mean_rank: float
    mean_score: float
    scores: dict[str, float]
    """By scene."""


@dataclass(frozen=True)
class Comparison:
    metric: Metric
    model: str | None
    scenes: int
    methods: list[Method]
    """Best first."""
    test: Friedman | None
    """None for a single scene."""

    def __rich__(self) -> Group:
        by = f"the scorer {self.model}" if self.model else self.metric.upper()
        rows = [(m.name, f"{m.mean_rank:.2f}", f"{m.mean_score:.3f}") for m in self.methods]
        return Group(
            Text(f"Ranked by {by}"),
            table(f"Scenes: {self.scenes:,}", ("Method", "Mean rank ↓", "Mean score ↑"), rows),
            Text(f"\n{self._conclusion()}"),
        )

    def _conclusion(self) -> str:
        if (test := self.test) is None:
            return "One scene cannot show whether the methods differ by more than chance."
        figures = (
            f"Friedman χ² = {test.chi_square:.2f} (p = {test.chi_square_p:.2g}); "
            f"Iman–Davenport F = {test.iman_davenport:.2f} (p = {test.iman_davenport_p:.2g})."
        )
        if test.iman_davenport_p >= SIGNIFICANCE:
            return f"{figures}\nThese scenes do not show that the methods differ."
        return (
            f"{figures}\nThe methods differ. Any two do so at p < {SIGNIFICANCE} if their mean "
            f"ranks are more than {test.critical_difference:.2f} apart (Nemenyi)."
        )


def compare(
    folders: Sequence[Address],
    *,
    metric: Metric = "quality",
    scorer: Address | None = None,
    device: str = "cpu",
    sheet: Address | None = None,
) -> Comparison:
    """Each folder holds one method's results, under the same names whatever the extension."""
    locations = [Location.of(folder) for folder in folders]
    if len(locations) < 2 or len({str(location) for location in locations}) < len(locations):
        raise UsageError("Name two or more folders, each once: one for each method.")
    if scorer is not None and metric != "quality":
        raise UsageError(f"--metric {metric} uses no scorer. Leave out one of the two options.")
    sheet_file = None if sheet is None else figure_file(sheet)
    files = match_pictures(locations)
    measure, model = _measure(metric, Subject("scorer", scorer, device))

    scenes = progress(list(files.values()), "Scoring")
    scores = np.array([[measure(read_measurable(file)) for file in scene] for scene in scenes])
    mean_ranks = ranks(scores).mean(axis=0)
    order = np.lexsort((-scores.mean(axis=0), mean_ranks))
    names = _short_names(locations)
    methods = [
        Method(
            name=names[column],
            mean_rank=float(mean_ranks[column]),
            mean_score=float(scores[:, column].mean()),
            scores=dict(zip(files, scores[:, column].tolist(), strict=True)),
        )
        for column in order
    ]
    if sheet_file:
        best_first = {scene: [row[column] for column in order] for scene, row in files.items()}
        draw_sheet([method.name for method in methods], best_first, scores[:, order], sheet_file)
    test = friedman(scores) if len(files) > 1 else None
    return Comparison(metric, model, len(files), methods, test)


def _measure(metric: Metric, subject: Subject) -> tuple[Callable[[Pixels], float], str | None]:
    if metric != "quality":
        return {"uiqm": uiqm, "uciqe": uciqe}[metric], None
    weights, name = subject.fixed()
    return models.Scorer(weights, subject.device), name


def _short_names(folders: Sequence[Location]) -> list[str]:
    """Each folder's address without the parents that all share."""
    parents = [f"{folder.parent}/" for folder in folders]
    shared = posixpath.commonprefix(parents).rfind("/") + 1
    return [str(folder)[shared:] for folder in folders]
