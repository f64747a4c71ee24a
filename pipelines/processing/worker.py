"""The worker: a unit in, images written and rows committed. For either device, without Ray."""

import itertools
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, replace

import cv2
import torch

from ..errors import RunError
from ..images import UnreadableError
from ..sources.frames import Frame, Piece, ready
from ..sources.names import kind_of
from ..sources.reader import read
from ..storage import stopping_on_storage_errors
from ..streams import grouped, prefetched
from .analysis import Analysis, Content, Page
from .crashes import Deadline, Notebook
from .job import Job
from .units import Report, Unit

COMMIT_SECONDS = 3
"""About the most work that stopping a worker can lose."""
TRANSFER_BYTES = 64 << 20
"""About the most that is read ahead."""


@dataclass(frozen=True)
class Pace:
    """How much is in flight at once."""

    frames: int
    """In a batch of the networks."""
    pixels: int
    """Closes a batch of large frames early."""
    threads: int
    """That decode and encode beside the networks. With none, one thread does all."""
    transfers: int


ONE_BY_ONE = Pace(frames=1, pixels=1, threads=0, transfers=0)


class Worker:
    def __init__(self, job: Job, device: str = "cpu", threads: int = 1) -> None:
        torch.set_num_threads(1)
        cv2.setNumThreads(1)
        self.job = job
        self.analysis = Analysis(job, device)
        self.deadline = Deadline(job.frame_timeout)
        if device == "cpu":
            self.pace = Pace(frames=4, pixels=26_000_000, threads=0, transfers=8)
        else:
            self.pace = Pace(frames=32, pixels=100_000_000, threads=threads, transfers=32)
        self.storage = ThreadPoolExecutor(2 * self.pace.transfers)
        self.codec = ThreadPoolExecutor(threads)

    def process(self, unit: Unit, *, after_crash: bool = False) -> Iterator[Report]:
        """A report after each commit. The last is `finished`, or says why the run must stop."""
        report, rows = Report(unit.number), []
        started = committed = time.monotonic()
        try:
            with stopping_on_storage_errors(f"write to {self.job.journal.out}"):
                notebook = Notebook(self.job.journal, unit.number) if after_crash else None
                for page in self.finished_pages(unit, report, notebook):
                    rows.append(page.row)
                    count(page, report)
                    # The pages of one file are committed together, so that none can go missing.
                    if page.last and time.monotonic() - committed > COMMIT_SECONDS:
                        self.job.journal.commit(rows)
                        rows, committed = [], time.monotonic()
                        yield replace(report, seconds=committed - started)
                if rows:
                    self.job.journal.commit(rows)
            report.finished = True
        except RunError as error:
            report.fatal = str(error)
        finally:
            self.deadline.stop()
        yield replace(report, seconds=time.monotonic() - started)

    def finished_pages(
        self, unit: Unit, report: Report, notebook: Notebook | None
    ) -> Iterator[Page]:
        pace = ONE_BY_ONE if notebook else self.pace
        analysis, codec_ahead = self.analysis, 2 * pace.threads
        sizes = [p.weight for p in unit.pieces if p.member or kind_of(p.entry.file) == "image"]
        transfers = min(pace.transfers, TRANSFER_BYTES // max([*sizes, 1]) + 1)

        def inferred(pages: Iterator[Page]) -> Iterator[Page]:
            for batch in grouped(pages, pace.frames, lambda page: page.area, pace.pixels):
                self.infer(batch)
                yield from batch

        frames = (frame for piece in unit.pieces for frame in self.frames(piece, report, notebook))
        fetched = prefetched(self.fetch, frames, self.storage, transfers)
        pages = (page for frame, content in fetched for page in analysis.pages(frame, content))
        pages = inferred(prefetched(analysis.prepare, pages, self.codec, codec_ahead))
        pages = prefetched(analysis.render, pages, self.codec, codec_ahead)
        self.deadline.restart()
        for page in prefetched(self.store, pages, self.storage, transfers):
            self.deadline.restart()
            yield page

    def infer(self, batch: Sequence[Page]) -> None:
        """A card that runs out of memory gets half as many frames at once from then on."""
        while batch:
            part = batch[: self.pace.frames]
            try:
                self.analysis.infer(part)
            except torch.OutOfMemoryError as error:
                if len(part) == 1:
                    raise RunError(
                        "The GPU is out of memory even for one frame. Use fewer --workers."
                    ) from error
                self.pace = replace(self.pace, frames=len(part) // 2)
            else:
                batch = batch[len(part) :]

    def frames(self, piece: Piece, report: Report, notebook: Notebook | None) -> Iterator[Frame]:
        reading, kind = replace(self.job.reading, skipped=Counter()), kind_of(piece.entry.file)
        frames = read(self.job.source, piece, reading)
        streamed = kind in ("tar", "packed tar") and piece.member is None
        for position in itertools.count():
            # A video is decoded as it is read, before the frame has a key.
            step = f"{piece.entry.file} from {piece.slots[0]}, step {position}"
            if notebook and kind == "video" and (error := notebook.take_up(step)):
                yield Frame(piece.entry.file, piece.entry, ready(error))
                return
            # Passing over the rest of a large archive may rightly take hours.
            with self.deadline.paused() if streamed else nullcontext():
                frame = next(frames, None)
            if frame is None:
                break
            error = notebook and notebook.take_up(frame.key)
            yield replace(frame, load=ready(error)) if error else frame
        if reading.skipped:
            report.skipped[piece.entry.file] = reading.skipped

    def fetch(self, frame: Frame) -> tuple[Frame, Content]:
        try:
            content = frame.load()
        except (OSError, UnreadableError) as error:
            source = self.job.source
            if isinstance(error, OSError) and not source.location.exists():
                raise RunError(f"{source.location} can no longer be reached.") from error
            content = error
        return replace(frame, load=ready(b"")), content

    def store(self, page: Page) -> Page:
        if page.image is not None:
            self.job.journal.write(page.row["enhanced"], page.image)
        return page


def count(page: Page, report: Report) -> None:
    report.frames += 1
    report.errors += page.row["status"] == "error"
    report.weight += page.frame.weight * page.last
    report.written += len(page.image or b"")
    if page.row["retry"] and page.row["key"] == page.row["file"]:
        report.interrupted.add(page.row["file"])
