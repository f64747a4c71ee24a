"""Frames from video: the first in each interval, under its own timestamp."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from fractions import Fraction
from itertools import chain

import av
from av import VideoFrame, VideoStream
from av.container import InputContainer
from av.error import FFmpegError  # pyright: ignore[reportMissingModuleSource]

from ..images import Metadata, Picture, UnreadableError
from ..images.picture import check_size
from ..storage import Location
from .frames import Entry, Frame, Piece, Reading, ready

# Playlists and the like would have FFmpeg open whatever files or URLs they name.
FORMATS = "mov,matroska,avi,mpegts,mxf"
SEEK_FROM = 4
"""Seconds to the next wanted frame from which seeking beats decoding all between."""
RESTART_FROM = 5
"""Seconds by which time must go back to be more than frames out of order."""
AVI_UNKNOWN = 1 << 30
"""The length that a recorder writes when it cannot go back to fill it in."""
CLOCK = re.compile(r"(\d+):(\d+):(\d+\.?\d*)")
START_IN_NAME = re.compile(r"(?<!\d)([12]\d{7}T\d{6}(?:\.\d+)?Z)")
ORIENTATIONS = {90: 8, 180: 3, 270: 6}

Timed = Iterator[tuple[Fraction, VideoFrame]]
"""Frames with their seconds from the start."""


@contextmanager
def opened(file: Location, entry: Entry) -> Iterator[tuple[InputContainer, VideoStream]]:
    options = {"format_whitelist": FORMATS}
    try:
        with (
            file.open(entry.size, read_ahead=4 << 20) as stored,
            av.open(stored, "r", container_options=options) as video,
        ):
            stream = video.streams.best("video")
            if not isinstance(stream, VideoStream) or stream.cctx is None:
                raise UnreadableError("the file holds no video that can be decoded")
            check_size(stream.cctx.width, stream.cctx.height)
            stream.cctx.thread_count = 1
            yield video, stream
    except FFmpegError as error:
        raise UnreadableError(f"the video is damaged or cut short ({error.strerror})") from error


def count_intervals(file: Location, entry: Entry, interval: float) -> int:
    """By the header, which may be wrong: use it only to share out the work."""
    with opened(file, entry) as (video, _):
        return int((video.duration or 0) / av.time_base / interval) + 1


def sample_video(file: Location, piece: Piece, reading: Reading) -> Iterator[Frame]:
    interval = Fraction(str(reading.interval))
    with opened(file, piece.entry) as (video, stream):
        started = start_time(file.name, video)
        duration = (video.duration or 0) / av.time_base
        weight = int(piece.entry.size * min(reading.interval / duration, 1)) if duration else 0
        for seconds, frame in first_in_slots(video, stream, interval, *piece.slots):
            key = f"{piece.entry.file}/{int(seconds * 1000):09}ms"
            if not reading.filter.wants(key) or key in piece.done:
                continue
            taken = started and started + timedelta(seconds=float(seconds))
            metadata = Metadata(
                taken_at=taken and taken.replace(tzinfo=None),
                utc_offset=taken.isoformat()[-6:] if taken and taken.tzinfo else None,
                orientation=ORIENTATIONS.get(frame.rotation % 360, 1),
                subsampling="420" if "420" in frame.format.name else "444",
            )
            pixels = frame.reformat(format="rgb24", threads=1).to_ndarray().copy()
            picture = Picture(pixels, frame.width, frame.height, metadata, frame.is_corrupt)
            yield Frame(key, piece.entry, ready(picture), weight)


def first_in_slots(
    video: InputContainer, stream: VideoStream, interval: Fraction, slot: int, stop: int | None
) -> Timed:
    """The same frames whether the video is read whole, in pieces, or by seeking."""
    seeking = interval >= SEEK_FROM or stream.cctx.codec.intra_only
    frames = decode_from(video, stream, slot * interval)
    reached = Fraction(0)
    while found := next(frames, None):
        seconds, frame = found
        reached = max(reached, seconds + (frame.duration or 0) * tick_of(stream))
        if stop is not None and seconds >= stop * interval:
            return
        if seconds >= slot * interval:
            yield found
            slot = seconds // interval + 1
            if seeking:
                frames = decode_from(video, stream, slot * interval)
    if (stated := stated_length(video, stream)) > max(reached, slot * interval) + 1:
        raise UnreadableError(f"the video is cut short: it should last {stated:.0f} s")


def tick_of(stream: VideoStream) -> Fraction:
    """The seconds that the stream's timestamps count in."""
    tick = stream.time_base
    return Fraction(tick.numerator, tick.denominator) if tick else Fraction(1)


def stated_length(video: InputContainer, stream: VideoStream) -> float:
    """In seconds, by the header. Of AVI and Matroska, FFmpeg's own figure is only what is left."""
    tick = float(tick_of(stream))
    if video.format.name == "avi" and stream.frames < AVI_UNKNOWN:
        return stream.frames * tick
    if stream.duration is None and (tag := CLOCK.fullmatch(stream.metadata.get("DURATION", ""))):
        return (
            3600 * int(tag[1]) + 60 * int(tag[2]) + float(tag[3]) - (stream.start_time or 0) * tick
        )
    return (stream.duration or 0) * tick


def decode_from(video: InputContainer, stream: VideoStream, seconds: Fraction) -> Timed:
    """From a key frame at or before `seconds`."""
    origin, tick = stream.start_time or 0, tick_of(stream)
    early = 0
    while True:
        target = max(seconds - early, 0)
        if seconds:
            video.seek(
                origin + int(target / tick) - (0 if target else int(1 / tick)), stream=stream
            )
        timed = (((f.pts - origin) * tick, f) for f in video.decode(stream) if f.pts is not None)
        first = next(timed, None)
        # Some containers seek by decoding time or by guess, and land late.
        if not target or (first and first[0] <= seconds):
            yield from in_order(chain([first] if first else [], timed))
            return
        early = 2 * early + 1


def in_order(frames: Timed) -> Timed:
    """Where time starts again, the frames after would pass for ones that are already done."""
    latest = None
    for seconds, frame in frames:
        if latest is not None and seconds < latest - RESTART_FROM:
            raise UnreadableError(
                f"its clock starts again after {float(latest):.0f} s; split the video there"
            )
        latest = seconds
        yield seconds, frame


def start_time(name: str, video: InputContainer) -> datetime | None:
    """From a name such as `V4361_20211006T162656Z`, or else the header, which copying may reset."""
    in_name = START_IN_NAME.search(name)
    with suppress(ValueError):
        if in_name:
            return datetime.fromisoformat(in_name[1])
        # The header always claims UTC, but most cameras write their own clock there.
        return datetime.fromisoformat(video.metadata.get("creation_time", "")).replace(tzinfo=None)
    return None
