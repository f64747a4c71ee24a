"""Cut a file of any kind into pieces, and read the frames of a piece."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from ..images import UnreadableError
from ..storage import Location
from . import archives
from .frames import Entry, Frame, Piece, Reading, check_size, ready
from .names import kind_of
from .source import Source

LARGEST_VIDEO_PIECE = 256 << 20


def split(source: Source, whole: Piece, reading: Reading, piece_bytes: int) -> list[Piece]:
    """Pieces of an archive or video that workers can read side by side.

    One that cannot be split, damaged ones included, goes whole to a worker, who says what is wrong.
    """
    entry, kind = whole.entry, kind_of(whole.entry.file)
    if kind == "video":
        piece_bytes = min(piece_bytes, LARGEST_VIDEO_PIECE)
    if entry.size <= piece_bytes or kind == "packed tar":
        return [whole]
    file, trial = source.locate(entry.file), replace(reading, skipped=Counter())
    try:
        if kind == "video":
            from .video import count_intervals

            count = count_intervals(file, entry, reading.interval)
            shortest = int(10 / reading.interval)  # each piece has to start from a key frame
            step = max(count * piece_bytes // entry.size, shortest, 1)
            starts = range(0, count, step)
            weight = entry.size // len(starts)
            stops = [*starts[1:], None]
            return [replace(whole, weight=weight, slots=s) for s in zip(starts, stops, strict=True)]
        index = archives.index_zip if kind == "zip" else archives.index_tar
        members = [member for member in index(file, entry, trial) if member.key not in whole.done]
    except (OSError, UnreadableError):
        return [whole]
    reading.skipped.update(trial.skipped)
    return [Piece(entry, member.end - member.start, whole.clash, member) for member in members]


def read(source: Source, piece: Piece, reading: Reading) -> Iterator[Frame]:
    """The frames still to do. An archive or video that fails gives one more, under its own key."""
    try:
        frames = frames_in(source.locate(piece.entry.file), piece, reading)
        for frame in islice((f for f in frames if f.key not in piece.done), piece.limit):
            yield replace(frame, clash=True) if piece.clash else frame
    except (OSError, UnreadableError) as error:
        yield Frame(piece.entry.file, piece.entry, ready(error))


def frames_in(file: Location, piece: Piece, reading: Reading) -> Iterator[Frame]:
    entry, kind = piece.entry, kind_of(piece.entry.file)
    if kind == "image":
        yield Frame(entry.file, entry, partial(read_image, file, entry), piece.weight)
    elif kind == "video":
        from .video import sample_video

        yield from sample_video(file, piece, reading)
    elif piece.member is None and kind != "zip":
        yield from archives.stream_tar(file, entry, reading)
    else:
        for member in [piece.member] if piece.member else archives.index_zip(file, entry, reading):
            load = partial(archives.read_member, file, member)
            yield Frame(member.key, entry, load, member.end - member.start, member.clash)


def read_image(file: Location, entry: Entry) -> bytes:
    check_size(entry.size)
    return file.read()
