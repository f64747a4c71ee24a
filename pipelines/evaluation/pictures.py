"""The pictures that evaluation measures, and those that it draws."""

import io
import os
import posixpath
from pathlib import Path
from typing import TYPE_CHECKING

from ...models.metrics.underwater import UIQM_BLOCK
from ...models.pixels import Pixels
from ..errors import RunError, UsageError
from ..storage import Address, Location
from ..training.alignment import aligned
from ..training.datasets import Pair, read_oriented, read_picture

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".svg", ".pdf")


def read_measurable(file: Location) -> Pixels:
    return _measurable(read_picture(file), file)


def read_measurable_pair(pair: Pair) -> tuple[Pixels, Pixels]:
    raw, reference = aligned(pair, read_oriented(pair.input), read_oriented(pair.reference))
    return _measurable(raw, pair.input), _measurable(reference, pair.reference)


def _measurable(pixels: Pixels, file: Location) -> Pixels:
    height, width = pixels.shape[:2]
    if min(height, width) < UIQM_BLOCK:
        raise UsageError(
            f"{file} is {width}×{height} pixels, and the measures need {UIQM_BLOCK} each way. "
            "Replace or remove it."
        )
    return pixels


def figure_file(address: Address) -> Location:
    """Where a figure will go, checked before the work that it shows."""
    file = Location.of(address)
    if not file.name.lower().endswith(FIGURE_SUFFIXES):
        raise UsageError(f"Cannot draw {file}. End its name with {', '.join(FIGURE_SUFFIXES)}.")
    if file.is_local:
        nearest = next(folder for folder in Path(file.path).parents if os.access(folder, os.F_OK))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)) or file.fs.isdir(file.path):
            raise UsageError(f"Cannot write {file}. Name a file in a folder that you may write to.")
    return file


def save_figure(figure: "Figure", file: Location) -> None:
    content = io.BytesIO()
    figure.savefig(content, format=posixpath.splitext(file.name)[1][1:], dpi=120)
    try:
        file.write(content.getvalue())
    except OSError as error:
        raise RunError(f"Cannot write {file}: {error}") from error
