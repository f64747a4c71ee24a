"""Units of work: what a worker is handed, what it reports, and the driver's tally of both."""

from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import groupby

from ..sources.frames import Entry, Piece, Reading
from ..sources.names import kind_of
from ..sources.reader import split
from ..sources.source import Source
from ..streams import prefetched

MOST_PIECES, MOST_BYTES = 512, 256 << 20
FEWEST_PIECES, FEWEST_BYTES = 8, 4 << 20


@dataclass(frozen=True)
class Unit:
    number: int
    pieces: tuple[Piece, ...]

    @property
    def weight(self) -> int:
        return sum(piece.weight for piece in self.pieces)


@dataclass
class Report:
    """What a worker has committed of a unit so far."""

    unit: int
    frames: int = 0
    errors: int = 0
    weight: int = 0
    written: int = 0
    """Bytes of enhanced images."""
    seconds: float = 0
    finished: bool = False
    skipped: dict[str, Counter[str]] = field(default_factory=dict)
    """Of each archive that was read whole."""
    interrupted: set[str] = field(default_factory=set)
    """Archives and videos that a passing fault kept from being read to their end."""
    fatal: str | None = None
    """Why the run cannot go on."""


class Ledger:
    """Cuts the backlog into units, and knows from the reports when a whole file is done."""

    def __init__(self, source: Source, reading: Reading, weight: int, workers: int) -> None:
        self.source, self.reading, self.weight, self.workers = source, reading, weight, workers
        self.open: dict[int, tuple[Unit, Report]] = {}
        self.pieces_left: Counter[Entry] = Counter()
        self.skipped: dict[Entry, Counter[str]] = {}
        self.total = Report(-1)

    def cut(self, files: Iterable[Piece]) -> Iterator[Piece]:
        """Archives and videos that would keep one worker busy long after the rest are split."""
        piece_bytes = self.weight // (8 * self.workers) + 1

        def cut_one(whole: Piece) -> tuple[Piece, list[Piece], Counter[str]]:
            reading = replace(self.reading, skipped=Counter())
            return whole, split(self.source, whole, reading, piece_bytes), reading.skipped

        with ThreadPoolExecutor(8) as pool:
            for images, alike in groupby(files, lambda piece: kind_of(piece.entry.file) == "image"):
                if images:
                    yield from alike
                    continue
                for whole, pieces, skipped in prefetched(cut_one, alike, pool, ahead=8):
                    self.weight += sum(piece.weight for piece in pieces) - whole.weight
                    self.pieces_left[whole.entry], self.skipped[whole.entry] = len(pieces), skipped
                    yield from pieces

    def units(self, pieces: Iterable[Piece]) -> Iterator[Unit]:
        """Large units cost little to hand out. The last are small, so workers end together."""
        number, handed_out, group, weight = 0, 0, [], 0
        for piece in pieces:
            group.append(piece)
            weight += piece.weight
            fair = min((self.weight - handed_out) / (3 * self.workers), MOST_BYTES)
            worthwhile = len(group) >= FEWEST_PIECES or weight >= FEWEST_BYTES
            if (weight >= fair and (worthwhile or piece.limit)) or len(group) >= MOST_PIECES:
                yield self.opened(Unit(number, tuple(group)))
                number, handed_out, group, weight = number + 1, handed_out + weight, [], 0
        if group:
            yield self.opened(Unit(number, tuple(group)))

    def opened(self, unit: Unit) -> Unit:
        self.open[unit.number] = unit, Report(unit.number)
        return unit

    def enter(self, report: Report) -> None:
        if report.unit not in self.open:
            return
        unit, before = self.open.pop(report.unit)
        if not report.finished:
            self.open[unit.number] = unit, report
        elif not any(piece.limit for piece in unit.pieces):
            report.weight = unit.weight
            self.close(unit, report)
        for name in ("frames", "errors", "weight", "written", "seconds"):
            gained = getattr(report, name) - getattr(before, name)
            setattr(self.total, name, getattr(self.total, name) + gained)

    def close(self, unit: Unit, report: Report) -> None:
        for entry in (piece.entry for piece in unit.pieces if piece.entry in self.skipped):
            if entry.file in report.interrupted:
                del self.skipped[entry]
            else:
                self.pieces_left[entry] -= 1
                self.skipped[entry].update(report.skipped.pop(entry.file, {}))

    def take_finished(self) -> dict[Entry, Counter[str]]:
        """The archives and videos finished since the last call, and what each had to skip."""
        finished = [entry for entry in self.skipped if not self.pieces_left[entry]]
        return {entry: self.skipped.pop(entry) for entry in finished}
