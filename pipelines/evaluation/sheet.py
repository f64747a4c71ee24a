"""Several methods' results for the same scenes, side by side."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...models.pixels import halve
from ..storage import Location
from ..training.datasets import read_picture
from .pictures import save_figure

MOST_SCENES = 12


def draw_sheet(
    methods: Sequence[str],
    files: Mapping[str, Sequence[Location]],
    scores: np.ndarray,
    file: Location,
) -> None:
    """A column for each method and a row for each of a few scenes, spread evenly through `files`.

    `scores` is (scenes, methods).
    """
    from matplotlib.figure import Figure

    scenes = list(files)
    shown = np.linspace(0, len(scenes) - 1, min(len(scenes), MOST_SCENES)).round().astype(int)
    figure = Figure(
        figsize=(2.6 * len(methods) + 0.3, 2.2 * len(shown) + 0.3), layout="constrained"
    )
    panels = figure.subplots(len(shown), len(methods), squeeze=False)
    for row, index in zip(panels, shown, strict=True):
        for panel, picture, score in zip(row, files[scenes[index]], scores[index], strict=True):
            panel.imshow(halve(read_picture(picture), (320, 240)))
            panel.set(xticks=[], yticks=[], frame_on=False)
            weight = "bold" if score == scores[index].max() else "normal"
            panel.set_xlabel(f"{score:.3f}", weight=weight)
        row[0].set_ylabel(_tail(scenes[index]), fontsize=8, parse_math=False)
    for panel, method in zip(panels[0], methods, strict=True):
        panel.set_title(_tail(method), fontsize=10, parse_math=False)
    save_figure(figure, file)


def _tail(name: str, most: int = 28) -> str:
    return name if len(name) <= most else f"…{name[1 - most :]}"
