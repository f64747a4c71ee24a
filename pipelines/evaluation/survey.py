"""An enhancer's effect on survey frames, which have no references."""

import posixpath
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from rich.console import Group
from rich.text import Text

from ... import models
from ...models.metrics.survey import SurveyMeasures, survey_measures
from ..errors import UsageError
from ..storage import Address, Location
from ..tables import read_table
from ..training.datasets import file_names, find_pictures, read_picture, some
from .averages import median
from .display import progress, table
from .subject import Subject


@dataclass(frozen=True)
class SurveyEvaluation:
    """Medians over the frames."""

    model: str
    frames: int
    untouched: SurveyMeasures
    enhanced: SurveyMeasures

    def __rich__(self) -> Group:
        formats = (".2f", ".1f", ".3f", ".3f", ".2%")
        rows = [("Untouched", self.untouched), ("Enhanced", self.enhanced)]
        return Group(
            Text(f"Enhancer: {self.model}"),
            table(
                f"Medians over {self.frames:,} frames without references",
                ("", "Evenness ↑", "Cast ↓", "Detail ↑", "Pattern ↑", "Newly clipped ↓"),
                [(name, *map(format, astuple(measures), formats)) for name, measures in rows],
            ),
        )


def choose_frames(
    folder: Location, labels: Address | None, habitat: str | None, dives: Sequence[str]
) -> list[Location]:
    """The pictures below a folder, or only those in some of its folders or listed in a table."""
    if habitat and labels is None:
        raise UsageError("--habitat needs --labels: a table with the columns file and habitat.")
    names = find_pictures(folder)
    if not names:
        raise UsageError(f"{folder} is not a folder of pictures. Name one with --data.")
    if dives:
        names = _in_dives(folder, names, dives)
    if labels is not None:
        listed = _listed(Location.of(labels), habitat)
        names = [name for name in names if name in listed]
        if not names:
            raise UsageError(
                f"None of the chosen frames is among {some(sorted(listed))}. "
                f"Paths in the labels start at {folder}."
            )
    return [folder / name for name in names]


def evaluate_survey(frames: Sequence[Location], subject: Subject) -> SurveyEvaluation:
    weights, name = subject.fixed()
    enhance = models.Enhancer(weights, subject.device)
    untouched, enhanced = [], []
    for file in progress(frames, "Enhancing"):
        raw = read_picture(file)
        untouched.append(survey_measures(raw, raw))
        enhanced.append(survey_measures(raw, enhance(raw)))
    return SurveyEvaluation(name, len(frames), median(untouched), median(enhanced))


def _in_dives(folder: Location, names: Sequence[str], dives: Sequence[str]) -> list[str]:
    prefixes = tuple(f"{dive.strip('/')}/" for dive in dives)
    for prefix in prefixes:
        if not any(name.startswith(prefix) for name in names):
            found = some(sorted({posixpath.dirname(name) or "." for name in names}))
            raise UsageError(f"{folder} has no frames in {prefix}. Its dives are {found}.")
    return [name for name in names if name.startswith(prefixes)]


def _listed(labels: Location, habitat: str | None) -> set[str]:
    rows = read_table(labels, ("file", "habitat") if habitat else ("file",))
    names = [posixpath.normpath(name) for name in file_names(rows)]
    if not habitat:
        return set(names)
    habitats = [(cell or "").lower() for cell in rows["habitat"].to_pylist()]
    if habitat.lower() not in habitats:
        found = some(sorted(set(habitats) - {""})) or "none"
        raise UsageError(f"{labels} has no habitat {habitat}. It has {found}.")
    return {name for name, its in zip(names, habitats, strict=True) if its == habitat.lower()}
