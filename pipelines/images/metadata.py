"""What a file says about its frame."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from .directories import Directory

Subsampling = Literal["444", "422", "420"]


@dataclass(frozen=True)
class Tags:
    """The EXIF tags that stay true of an enhanced copy, in the byte order of their file."""

    order: str = "<"
    main: Directory = field(default_factory=dict)
    photo: Directory = field(default_factory=dict)
    gps: Directory = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Metadata:
    """Time, place and camera. When written, the named fields win over `tags`."""

    taken_at: datetime | None = None
    """The camera's clock, with no time zone."""
    utc_offset: str | None = None
    """Such as "+10:00", only if the file states it."""
    latitude: float | None = None
    longitude: float | None = None
    camera_serial: str | None = None
    orientation: int = 1
    """The EXIF value as stored. It is never applied to the pixels."""
    tags: Tags = field(default_factory=Tags, repr=False, compare=False)
    icc_profile: bytes = field(default=b"", repr=False, compare=False)
    subsampling: Subsampling = field(default="444", repr=False, compare=False)
    """How finely the source holds colour, and so how finely a JPEG copy must.

    Halving it wipes out a small laser dot, but is quicker and costs little if already done.
    """
