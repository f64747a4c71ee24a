"""The page's pictures: fetched once each, small, and within a budget of time and bytes."""

import base64
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import simplejpeg

from ....models.pixels import Pixels, halve
from ...errors import SeasiftError
from ...images import UnreadableError, decode
from ...results.manifest import Method
from ...results.schema import Row
from ...sources.names import kind_of
from ...sources.source import Source
from ...storage import Address, Location
from ..originals import read_originals

MOST_BYTES = 9_000_000
"""Of all pictures together. In the page they take a third more."""
JPEG_QUALITY = 62
FEWEST_THREADS, MOST_THREADS, PIXELS_IN_HAND = 4, 16, 32_000_000
SKIPPED = "it would take long to fetch; `seasift report --all-pictures` waits for it"


class View(NamedTuple):
    key: str
    enhanced: bool


Outcome = bytes | str
"""A JPEG file, or why there is none."""


@dataclass(frozen=True)
class Allowance:
    seconds: float = 20
    """After which no picture is started."""
    packed_bytes: float = 32 << 20
    """Of compressed tar files, in which a frame can only be reached through all before it."""


@dataclass(frozen=True)
class Darkroom:
    out: Location
    source: Address
    method: Method
    allowance: Allowance

    def develop(self, sides: Mapping[View, int], rows: Mapping[str, Row]) -> dict[View, Outcome]:
        """Each view with its longer side at most as asked. The first are fetched first."""
        deadline = time.monotonic() + self.allowance.seconds

        def batch(views: list[View]) -> Iterator[tuple[View, Outcome]]:
            wanted = [rows[view.key] for view in views]
            files = self.enhanced(wanted) if views[0].enhanced else self.originals(wanted)
            while time.monotonic() < deadline and (found := next(files, None)):
                view, content = View(found[0], views[0].enhanced), found[1]
                yield (
                    view,
                    content if isinstance(content, str) else self.small(content, sides[view]),
                )

        outcomes: dict[View, Outcome] = dict.fromkeys(sides, SKIPPED)
        with ThreadPoolExecutor(threads_for(rows.values())) as pool:
            for done in pool.map(list, map(batch, self.batches(list(sides), rows))):
                outcomes.update(done)
        return within_budget(outcomes)

    def batches(self, views: list[View], rows: Mapping[str, Row]) -> Iterator[list[View]]:
        """The views that come from one file, for each file that the allowance covers."""
        files: dict[View, list[View]] = defaultdict(list)
        for view in views:
            files[view if view.enhanced else View(rows[view.key]["file"], False)].append(view)
        left = self.allowance.packed_bytes
        for file, batch in files.items():
            if not file.enhanced and kind_of(file.key) == "packed tar":
                size = int(rows[batch[0].key]["fingerprint"].partition(":")[0])
                if size > left:
                    continue
                left -= size
            yield batch

    def enhanced(self, rows: list[Row]) -> Iterator[tuple[str, Outcome]]:
        for row in rows:
            try:
                yield row["key"], (self.out / row["enhanced"]).read()
            except (OSError, SeasiftError):
                yield row["key"], "the enhanced image could not be read"

    def originals(self, rows: list[Row]) -> Iterator[tuple[str, Outcome]]:
        try:
            source = Source.open(Location.of(self.source))
            for original in read_originals(source, self.method, rows):
                yield original.row["key"], original.problem or original.content
        except (OSError, SeasiftError):
            yield from ((row["key"], "the source could not be reached") for row in rows)

    def small(self, content: bytes, side: int) -> Outcome:
        # In any usual shape of frame, the shorter side is over half the longer.
        least = side // 2, side // 2
        try:
            pixels = decode(content, bit_depth=self.method.bit_depth, at_least=least).pixels
        except UnreadableError as error:
            return str(error)
        return as_jpeg(pixels, side)


def threads_for(rows: Collection[Row]) -> int:
    """Many hide a distant store's delay, but each may hold a whole frame."""
    # For a video it holds a decoder too, and for an archive the members that it reads ahead.
    if any(kind_of(row["file"]) != "image" for row in rows):
        return FEWEST_THREADS
    largest = max((row["width"] * row["height"] for row in rows if row["width"]), default=1)
    return min(max(PIXELS_IN_HAND // largest, FEWEST_THREADS), MOST_THREADS)


def as_jpeg(pixels: Pixels, side: int) -> bytes:
    """It has no metadata, so the page gives away no more than it shows."""
    height, width = pixels.shape[:2]
    scale = min(1, side / max(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    pixels = cv2.resize(halve(pixels, size), size, interpolation=cv2.INTER_LINEAR)
    if pixels.ndim == 2:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    return simplejpeg.encode_jpeg(pixels, JPEG_QUALITY, "RGB", "420")


def within_budget(outcomes: dict[View, Outcome]) -> dict[View, Outcome]:
    """Shrink the largest files until all fit."""
    files = {view: found for view, found in outcomes.items() if isinstance(found, bytes)}
    while sum(map(len, files.values())) > MOST_BYTES:
        largest = max(files, key=lambda view: len(files[view]))
        pixels = decode(files[largest]).pixels
        files[largest] = as_jpeg(pixels, max(pixels.shape[:2]) * 3 // 4)
    return outcomes | files


def data_url(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
