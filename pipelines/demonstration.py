"""`seasift demo`: a simulated survey, and a run on it."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime, timedelta

from .errors import UsageError
from .processing.run import run
from .processing.summary import Summary
from .results.progress import Progress
from .storage import Address, Location, stopping_on_storage_errors

DIVES = {"dive-1": 1, "dive-2": 4}
"""Each with its seed."""
FRAMES = 24
TRUTH = "labels.csv"


def demo(
    folder: Address = "seasift-demo",
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Summary:
    """Write a survey to `folder`/survey, unless it is there, and run into `folder`/results."""
    folder = Location.of(folder)
    survey = folder / "survey"
    with stopping_on_storage_errors(f"write to {folder}"):
        if not (survey / TRUTH).exists():
            if foreign := set(survey.files()) - {key(d, i) for d in DIVES for i in range(FRAMES)}:
                raise UsageError(f"{survey} already holds {min(foreign)}. Name a new folder.")
            simulate(survey)
    return run(survey, folder / "results", on_progress=on_progress)


def simulate(survey: Location) -> None:
    """Frames with time and position, and a table of which were ruined and how."""
    from ..models.simulator.survey import dive
    from .images import Metadata, encode

    truth = ["file,usable,reason"]
    for number, (name, seed) in enumerate(DIVES.items()):
        for index, shot in enumerate(dive(FRAMES, seed)):
            metadata = Metadata(
                taken_at=datetime(2025, 3, 1, 9 + 2 * number) + timedelta(seconds=3 * index),
                utc_offset="+00:00",
                latitude=-44.2 + 1.4e-5 * index,
                longitude=147.1 + 2e-4 * number + 1e-7 * index**2,
            )
            (survey / key(name, index)).write(encode(shot.raw, "jpeg", metadata))
            truth.append(f"{key(name, index)},{not shot.ruined_by},{shot.ruined_by or ''}".lower())
    (survey / TRUTH).write("\n".join([*truth, ""]).encode())


def key(dive: str, index: int) -> str:
    return f"{dive}/frame_{index + 1:03}.jpg"
