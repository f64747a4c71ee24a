"""The things that a source is made of, from a listed file down to one frame."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple
from zipfile import ZipInfo

from ..images import Picture, UnreadableError
from .names import Filter

MAX_BYTES = 2 << 30
"""The largest image file or archive member."""

MAX_RATIO = 1100
"""How many times its own size an archive may unpack to. Deflate itself reaches 1032."""


class Entry(NamedTuple):
    """A listed file."""

    file: str
    size: int
    fingerprint: str
    """The size, a colon, and the ETag or modification time."""


class Member(NamedTuple):
    """An image in a tar or zip file, and the bytes that hold it."""

    key: str
    start: int
    end: int
    clash: bool
    zipped: ZipInfo | None = None


@dataclass(frozen=True)
class Piece:
    """As much of one file as a worker reads: by default, all of it."""

    entry: Entry
    weight: int
    """The bytes of the source that it stands for, by which progress is measured."""
    clash: bool = False
    """Another file's enhanced images could take this one's names."""
    member: Member | None = None
    slots: tuple[int, int | None] = (0, None)
    """Of a video, the intervals from the first up to the second."""
    done: frozenset[str] = frozenset()
    """Keys that need no more work."""
    limit: int | None = None
    """At most this many frames, for a sample."""


@dataclass(frozen=True)
class Frame:
    """An image to fetch. `load` raises OSError, or UnreadableError for a lasting fault."""

    key: str
    entry: Entry
    load: Callable[[], bytes | Picture]
    weight: int = 0
    clash: bool = False


@dataclass(frozen=True)
class Reading:
    """How frames are picked out of archives and videos, and a count of what is passed over."""

    filter: Filter = field(default_factory=Filter)
    interval: float = 1.0
    skipped: Counter[str] = field(default_factory=Counter)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise UnreadableError(
            f"the file holds {size:,} bytes, over the limit of {MAX_BYTES >> 30} GiB for one image"
        )


def ready(outcome: bytes | Picture | Exception) -> Callable[[], bytes | Picture]:
    """A `Frame.load` for what a stream has already given."""

    def load() -> bytes | Picture:
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    return load
