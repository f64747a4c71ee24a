"""How well the verdicts agree with a table of usable and unusable frames."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass

import numpy as np
from rich.console import Group
from rich.text import Text

from ...models.faults import VERDICTS, WORKING_SIZE, Thresholds, Verdict, judge, measure
from ...models.faults.simulated import RUINS, ruin
from ...models.pixels import Pixels, halve
from ..errors import UsageError
from ..storage import Address, Location
from ..tables import booleans, place, read_table, texts
from ..training.datasets import read_picture
from .display import progress, table


@dataclass(frozen=True)
class Label:
    name: str
    file: Location
    usable: bool
    reason: str

    @property
    def dive(self) -> str:
        return posixpath.dirname(self.name) or "."


@dataclass(frozen=True)
class Counts:
    keep: int
    review: int
    reject: int

    @staticmethod
    def of(verdicts: list[str]) -> "Counts":
        counted = Counter(verdicts)
        return Counts(*(counted[verdict] for verdict in VERDICTS))


@dataclass(frozen=True)
class Disagreement:
    """A usable frame that is not kept, or an unusable one that is not rejected."""

    file: str
    usable: bool
    verdict: Verdict
    faults: tuple[str, ...]


@dataclass(frozen=True)
class VerdictFigures:
    usable: Counts
    unusable: Counts
    unusable_by_reason: dict[str, Counts]
    usable_by_dive: dict[str, Counts]
    unusable_by_dive: dict[str, Counts]
    simulated: dict[str, Counts]
    """The usable frames, ruined in each way. Empty unless asked for."""
    disagreements: list[Disagreement]
    missing: list[str]
    """Labelled frames that do not exist. They are in no count."""

    def __rich__(self) -> Group:
        sections = {
            "Labelled frames": {"usable": self.usable, "unusable": self.unusable},
            "Unusable frames, by reason": self.unusable_by_reason,
            "Unusable frames, by dive": self.unusable_by_dive,
            "Usable frames, by dive": self.usable_by_dive,
            "Usable frames with a simulated fault": self.simulated,
        }
        parts: list = [
            table(title, ("", *VERDICTS, "rejected"), [_row(*item) for item in groups.items()])
            for title, groups in sections.items()
            if groups
        ]
        if self.missing:
            count, first = len(self.missing), self.missing[0]
            parts.append(Text(f"\nNot found, so not counted: {count}, such as {first}.", "yellow"))
        return Group(*parts)


def evaluate_verdicts(
    data: Address,
    images: Address | None = None,
    *,
    simulate: bool = False,
    seed: int = 0,
    thresholds: Thresholds | None = None,
) -> VerdictFigures:
    """Judge the frames that `read_labels` finds. With `simulate`, ruin the usable ones too."""
    labels = read_labels(data, images)
    found = {label for label in labels if label.file.is_file()}
    if not found:
        raise UsageError(
            f"None of the labelled frames exists: there is no {labels[0].file}, for one. "
            "Name the folder that the table's paths start from with --images."
        )
    thresholds = thresholds or Thresholds()
    rng = np.random.default_rng(seed)
    judged: list[tuple[Label, Verdict]] = []
    simulated: list[tuple[str, Verdict]] = []
    disagreements = []
    for label in progress([label for label in labels if label in found], "Judging"):
        pixels = halve(read_picture(label.file), WORKING_SIZE)
        result = judge(measure(pixels), thresholds)
        judged.append((label, result.verdict))
        if result.verdict != ("keep" if label.usable else "reject"):
            disagreements.append(Disagreement(label.name, label.usable, *astuple(result)))
        if simulate and label.usable:
            simulated.extend(_ruined(pixels, thresholds, rng))
    usable = [(label, verdict) for label, verdict in judged if label.usable]
    unusable = [(label, verdict) for label, verdict in judged if not label.usable]
    return VerdictFigures(
        usable=Counts.of([verdict for _, verdict in usable]),
        unusable=Counts.of([verdict for _, verdict in unusable]),
        unusable_by_reason=_grouped([(label.reason, verdict) for label, verdict in unusable]),
        usable_by_dive=_grouped([(label.dive, verdict) for label, verdict in usable]),
        unusable_by_dive=_grouped([(label.dive, verdict) for label, verdict in unusable]),
        simulated=_grouped(simulated),
        disagreements=disagreements,
        missing=[label.name for label in labels if label not in found],
    )


def read_labels(data: Address, images: Address | None = None) -> list[Label]:
    """The rows of a table with `file`, `usable` and perhaps `reason`.

    Paths start at `images`. By default they start at the table's folder or, for a table named
    `NAME-labels.csv`, at the folder `NAME` beside it if there is one.
    """
    location = Location.of(data)
    rows = read_table(location, ("file", "usable"), ("reason",))
    if not rows.num_rows:
        raise UsageError(f"{location} has no rows. Add one for each frame.")
    folder = _folder_of(location) if images is None else Location.of(images)
    columns = texts(rows, "file"), booleans(rows, "usable"), rows["reason"].to_pylist()
    labels: dict[str, Label] = {}
    for row, (text, usable, reason) in enumerate(zip(*columns, strict=True)):
        name = posixpath.normpath(text.replace("\\", "/"))
        if name in labels:
            raise UsageError(f"{place(rows, row)} lists {name} again. Give each frame one label.")
        file = Location(folder.fs, posixpath.normpath(posixpath.join(folder.path, name)))
        labels[name] = Label(name, file, usable, (reason or "not given").lower())
    return list(labels.values())


def _folder_of(labels: Location) -> Location:
    named = labels.parent / posixpath.splitext(labels.name)[0].removesuffix("-labels")
    return named if named.fs.isdir(named.path) else labels.parent


def _ruined(
    pixels: Pixels, thresholds: Thresholds, rng: np.random.Generator
) -> Iterator[tuple[str, Verdict]]:
    for fault in RUINS:
        yield fault, judge(measure(ruin(pixels, fault, rng)), thresholds).verdict


def _grouped(verdicts: Sequence[tuple[str, str]]) -> dict[str, Counts]:
    groups = defaultdict(list)
    for name, verdict in verdicts:
        groups[name].append(verdict)
    return {name: Counts.of(groups[name]) for name in sorted(groups)}


def _row(name: str, counts: Counts) -> list[str]:
    frames = sum(astuple(counts))
    return [name, *map(str, astuple(counts)), f"{counts.reject / frames:.0%}" if frames else ""]
