"""All that a worker needs to know. It travels through Ray, so workers need no shared disk."""

from dataclasses import dataclass, field

from ..results.journal import Journal
from ..results.manifest import Manifest
from ..settings import Write
from ..sources.frames import Reading
from ..sources.source import Source


@dataclass(frozen=True)
class Job:
    source: Source
    reading: Reading
    journal: Journal
    manifest: Manifest
    contents: dict[str, bytes] = field(repr=False)
    """The weights and the mask."""
    images: Write
    frame_timeout: float
