"""Back from rows to the frames that they were made from."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from ..images import Picture, UnreadableError, decode, encode
from ..results.manifest import Method
from ..results.schema import Row
from ..sources import reader
from ..sources.frames import Entry, Frame, Piece, Reading, ready
from ..sources.listing import described
from ..sources.names import kind_of
from ..sources.source import Source
from ..streams import prefetched

NEEDED = ["key", "file", "fingerprint", "sha256"]
"""The columns that a row must bring."""

LATER_PAGE = re.compile(r"/page(\d+)$")
SKIP_FROM = 10
"""Seconds of unwanted video from which starting afresh beats decoding on."""


@dataclass(frozen=True)
class Original:
    row: Row
    content: bytes = b""
    """An image file. Video frames and later pages are encoded in the run's image format."""
    problem: str | None = None
    """Why there is no content, in plain words."""


def read_originals(source: Source, method: Method, rows: Iterable[Row]) -> Iterator[Original]:
    """One for each row, a file at a time. Never a picture other than the one that was scored."""
    files: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        files[row["file"]].append(row)
    tasks = (task for file in files for task in tasks_for(source, method, file, files[file]))
    with ThreadPoolExecutor(16) as pool:
        ahead = 0 if source.location.is_local else 16
        for originals in prefetched(lambda task: task(), tasks, pool, ahead):
            yield from originals


def tasks_for(
    source: Source, method: Method, file: str, rows: list[Row]
) -> Iterator[Callable[[], list[Original]]]:
    wanted: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        wanted[file if kind_of(file) == "image" else LATER_PAGE.sub("", row["key"])].append(row)
    failure: Exception = UnreadableError("the file has changed since the run")
    try:
        for frame in frames_of(source, method, file, list(wanted)):
            if frame.key in wanted:
                yield partial(checked, frame, wanted.pop(frame.key), method)
            if not wanted:
                return
    except (OSError, UnreadableError) as error:
        failure = error
    for key in wanted:
        yield partial(checked, Frame(key, Entry(file, 0, ""), ready(failure)), wanted[key], method)


def frames_of(source: Source, method: Method, file: str, keys: list[str]) -> Iterator[Frame]:
    """These frames, among as few others as the kind of file allows."""
    place, reading = source.locate(file), Reading(interval=method.interval)
    if kind_of(file) == "image":
        yield Frame(file, Entry(file, 0, ""), place.read)
        return
    whole = Piece(described(file, place.info()), weight=0)
    if kind_of(file) == "video":
        pieces = [Piece(whole.entry, 0, slots=slots) for slots in stretches(keys, method.interval)]
    else:
        pieces = reader.split(source, whole, reading, piece_bytes=0)
    for piece in pieces:
        yield from reader.frames_in(place, piece, reading)


def stretches(keys: list[str], interval: float) -> list[tuple[int, int]]:
    """The runs of a video's intervals that hold these frames."""
    step = Fraction(str(interval)) * 1000
    runs: list[tuple[int, int]] = []
    for time in sorted(int(key.rpartition("/")[2].removesuffix("ms")) for key in keys):
        first, stop = time // step, -(-(time + 1) // step)  # a key's time is rounded down
        if runs and (first - runs[-1][1]) * interval < SKIP_FROM:
            first = runs.pop()[0]
        runs.append((first, stop))
    return runs


def checked(frame: Frame, rows: list[Row], method: Method) -> list[Original]:
    """The rows are pages of one frame."""
    try:
        content = frame.load()
        stored = content.pixels.data if isinstance(content, Picture) else content
        # Another build of the video decoder may round differently.
        untouched = (
            isinstance(content, Picture) and frame.entry.fingerprint == rows[0]["fingerprint"]
        )
        if not untouched and hashlib.sha256(stored).hexdigest() != rows[0]["sha256"]:
            raise UnreadableError("the file has changed since the run")
        return [Original(row, as_file(content, row["key"], method)) for row in rows]
    except (FileNotFoundError, NotADirectoryError):
        problem = "the file is no longer in the source"
    except OSError as error:
        problem = f"the file could not be read ({error.strerror or error})"
    except UnreadableError as error:
        problem = str(error)
    return [Original(row, problem=problem) for row in rows]


def as_file(content: bytes | Picture, key: str, method: Method) -> bytes:
    if isinstance(content, bytes):
        if not (page := LATER_PAGE.search(key)):
            return content
        content = decode(content, page=int(page[1]) - 1, bit_depth=method.bit_depth)
    return encode(content.pixels, method.image_format, content.metadata)
