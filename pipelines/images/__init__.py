"""The image codec: a file's bytes in, pixels and metadata out, and back. Thread-safe."""

from .codec import SUFFIXES, count_pages, decode, encode
from .jpeg import JPEG_QUALITY
from .metadata import Metadata
from .picture import MAX_PIXELS, Picture, UnreadableError

__all__ = [
    "JPEG_QUALITY",
    "MAX_PIXELS",
    "SUFFIXES",
    "Metadata",
    "Picture",
    "UnreadableError",
    "count_pages",
    "decode",
    "encode",
]
