"""A decoded frame, and the reasons why there may be none."""

from dataclasses import dataclass

from ...models.pixels import Pixels
from .metadata import Metadata

MAX_PIXELS = 250_000_000


class UnreadableError(Exception):
    """The bytes hold no picture that we can read. The message is the cause, in plain words."""


@dataclass(frozen=True, eq=False)
class Picture:
    """One frame on its stored grid, never rotated."""

    pixels: Pixels
    """Writable and contiguous. Smaller than `width` × `height` only if the caller allowed it."""
    width: int
    height: int
    metadata: Metadata
    damaged: bool = False
    """Part of the file is missing or corrupt, so some of the pixels are not the camera's."""
    bit_depth: int = 8
    """The depth from which the pixels were scaled to 8 bits."""
    depth_guessed: bool = False


def check_size(width: int, height: int) -> None:
    """Refuse a picture from its header alone, before any memory is spent on it."""
    if width * height > MAX_PIXELS:
        raise UnreadableError(
            f"the picture is {width} × {height} pixels, over the limit of "
            f"{MAX_PIXELS // 10**6} megapixels"
        )
    if width < 1 or height < 1:
        raise UnreadableError("the picture has no pixels")
