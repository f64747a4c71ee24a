"""`--sample`: process a spread of frames, and estimate the whole from it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..sources.frames import Piece, Reading
from ..sources.names import kind_of
from ..sources.reader import split
from ..sources.source import Source
from .inventory import Inventory
from .units import Report

TYPICAL_FRAME = 1 << 20
"""The bytes of an archive or video that count as one frame, in sharing out the sample."""


@dataclass(frozen=True)
class Estimate:
    """For all that was left to do, the sample included, on the same workers."""

    frames: int
    seconds: float
    image_bytes: int


def sample(inventory: Inventory, source: Source, reading: Reading, count: int) -> Iterator[Piece]:
    total, passed, taken = sum(map(frames_in, inventory.pieces())), 0.0, 0
    for whole in inventory.pieces():
        passed += frames_in(whole)
        if (hits := round(count * passed / total) - taken) > 0:
            taken += hits
            is_image = kind_of(whole.entry.file) == "image"
            pieces = [whole] if is_image else split(source, whole, reading, whole.weight // hits)
            chosen = min(hits, len(pieces))
            for index in range(chosen):
                piece = pieces[(2 * index + 1) * len(pieces) // (2 * chosen)]
                yield replace(piece, limit=(hits + index) // chosen)


def frames_in(whole: Piece) -> float:
    return 1 if kind_of(whole.entry.file) == "image" else max(whole.weight / TYPICAL_FRAME, 1)


def estimate(sampled: Report, weight: int, workers: int) -> Estimate | None:
    if not sampled.weight:
        return None
    scale = weight / sampled.weight
    return Estimate(
        round(scale * sampled.frames),
        scale * sampled.seconds / workers,
        round(scale * sampled.written),
    )
