"""The way in and out. A file's format is told by its first bytes, never by its name."""

import logging
from typing import Literal

import numpy as np

from ...models.pixels import Pixels, Size
from . import bmp, exif, jpeg, netpbm, png, tiff, webp
from .metadata import Metadata
from .picture import Picture, UnreadableError

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".webp", ".bmp"}
    | {".pgm", ".ppm", ".pnm"}
)

_SIGNATURES = {
    "JPEG": jpeg.SIGNATURE,
    "PNG": png.SIGNATURE,
    "TIFF": tiff.SIGNATURES,
    "WebP": webp.SIGNATURE,
    "BMP": bmp.SIGNATURE,
    "PGM or PPM": netpbm.SIGNATURES,
}

# What these say of odd files is either harmless or becomes the frame's error.
for _library in ("tifffile", "imagecodecs"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)


def count_pages(content: bytes) -> int:
    """How many frames a file holds. Never fails: an unreadable file has one, which has an error."""
    return max(1, len(tiff.page_offsets(content))) if content.startswith(tiff.SIGNATURES) else 1


def decode(
    content: bytes, *, page: int = 0, bit_depth: int | None = None, at_least: Size | None = None
) -> Picture:
    """One frame of an image file, or `UnreadableError`.

    `page` counts from 0. `bit_depth` is that of the data in 16-bit files that state none. With
    `at_least`, a JPEG may come out smaller than stored, which is quicker, but not below that size.
    """
    if not content:
        raise UnreadableError("the file is empty")
    name = next((name for name, start in _SIGNATURES.items() if content.startswith(start)), None)
    if name is None:
        raise UnreadableError(f"the file is not an image in {', '.join(_SIGNATURES)} format")
    pages = tiff.page_offsets(content) if name == "TIFF" else [0]
    if not 0 <= page < len(pages):
        raise UnreadableError(f"the {name} file has no page {page + 1}")
    white = 2**bit_depth - 1 if bit_depth else None
    try:
        match name:
            case "JPEG":
                return jpeg.decode(content, at_least)
            case "PNG":
                return png.decode(content, white)
            case "TIFF":
                return tiff.decode(content, pages[page], white)
            case "WebP":
                return webp.decode(content)
            case "BMP":
                return bmp.decode(content)
            case _:
                return netpbm.decode(content, white)
    except UnreadableError:
        raise
    except MemoryError as error:
        raise UnreadableError(f"the {name} file needs more memory than is free") from error
    except Exception as error:  # Given bad bytes, the libraries raise errors of every type.
        raise UnreadableError(
            f"the {name} file is damaged, cut short or of a kind that is not read ({error})"
        ) from error


def encode(
    pixels: Pixels, image_format: Literal["jpeg", "png"], metadata: Metadata | None = None
) -> bytes:
    """A file of these pixels, with the EXIF and colour profile of `metadata`."""
    metadata = metadata or Metadata()
    pixels = np.ascontiguousarray(pixels)
    block, profile = exif.write(metadata), _profile(metadata, pixels)
    if image_format == "png":
        return png.encode(pixels, block, profile)
    return jpeg.encode(pixels, block, profile, metadata.subsampling)


def _profile(metadata: Metadata, pixels: Pixels) -> bytes:
    """Pixels stay in the original's colour space, so its profile holds unless that was CMYK."""
    profile = metadata.icc_profile
    space = b"GRAY" if pixels.ndim == 2 else b"RGB "
    whole = 0 < int.from_bytes(profile[:4]) <= len(profile) <= png.LARGEST_PROFILE
    return profile if whole and profile[16:20] == space else b""
