"""TIFF and BigTIFF, through tifffile."""

import io
import math

import numpy as np
from tifffile import COMPRESSION, PHOTOMETRIC, TiffFile, TiffPage

from . import exif
from .depth import to_picture
from .directories import Directories
from .picture import Picture, UnreadableError, check_size

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_NEW_SUBFILE_TYPE, _SUBFILE_TYPE = 254, 255
_REDUCED_OR_MASK = 0b101
_MOST_CHANNELS = 5


def page_offsets(content: bytes) -> list[int]:
    """Where each page starts. One that is lost to a cut counts, so that it gets its error."""
    source = Directories(content)
    offsets = list(source.chain())
    return [offset for offset in offsets if _is_page(source, offset)] or offsets[:1]


def decode(content: bytes, offset: int, white: int | None) -> Picture:
    if offset >= len(content):
        raise UnreadableError("the TIFF file is cut short")
    with TiffFile(io.BytesIO(content)) as file:
        file.filehandle.seek(offset)
        page = TiffPage(file, index=0)
        _check(page, len(content))
        samples = page.asarray(maxworkers=1)
        if page.axes.startswith("S"):
            samples = np.moveaxis(samples, 0, -1)
        profile = page.iccprofile if isinstance(page.iccprofile, bytes) else b""
        metadata = exif.read(content, profile, offset)
        return to_picture(_grey_or_rgb(samples, page), metadata, _stated_white(page) or white)


def _is_page(source: Directories, offset: int) -> bool:
    tags = source.read(offset, at_most=2)  # Tags are sorted, and these two have the lowest codes.
    new, old = (
        tags[code].numbers(source.order)[0] if code in tags else 0
        for code in (_NEW_SUBFILE_TYPE, _SUBFILE_TYPE)
    )
    return not (isinstance(new, int) and new & _REDUCED_OR_MASK) and old != 2


def _check(page: TiffPage, file_size: int) -> None:
    check_size(page.imagewidth, page.imagelength)
    if page.is_tiled:
        check_size(page.tilewidth, page.tilelength)
    if page.samplesperpixel > _MOST_CHANNELS or page.imagedepth > 1:
        raise UnreadableError("the TIFF file holds a volume or many bands, not a photograph")
    # tifffile would fill in what is missing with black.
    ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))
    if max(ends) > file_size:
        raise UnreadableError("the TIFF file is cut short")
    if np.count_nonzero(page.databytecounts) < math.prod(page.chunked):
        raise UnreadableError("part of the TIFF file's picture is missing")


def _grey_or_rgb(samples: np.ndarray, page: TiffPage) -> np.ndarray:
    most = 2**page.bitspersample - 1
    match page.photometric:
        case PHOTOMETRIC.PALETTE if page.colormap is not None:
            # The format asks for 16-bit colours, but old writers store 8-bit ones.
            colours = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
            return colours.astype(np.uint8).take(samples, axis=0)
        case PHOTOMETRIC.SEPARATED:
            light = (most - samples[..., :4]).astype(np.uint32)
            samples = (light[..., :3] * light[..., 3:] // most).astype(samples.dtype)
        case PHOTOMETRIC.MINISWHITE if samples.dtype.kind in "bu":
            samples = most - samples.astype(np.min_scalar_type(most))
        case PHOTOMETRIC.YCBCR if page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG):
            pass  # The JPEG decoder has made it RGB.
        case PHOTOMETRIC.MINISBLACK | PHOTOMETRIC.MINISWHITE | PHOTOMETRIC.RGB:
            pass
        case other:
            name = getattr(other, "name", other)
            raise UnreadableError(
                f"the TIFF file's colours are stored as {name}, which is not read"
            )
    return samples.astype(np.uint8) * np.uint8(255 // most) if most < 255 else samples


def _stated_white(page: TiffPage) -> int | None:
    if 8 < page.bitspersample < 16:
        return 2**page.bitspersample - 1
    # Some writers give the brightest value of this one picture here, which is not a depth.
    stated = int(np.max(page.tags.valueof("MaxSampleValue", 0)))
    return stated if stated in (2**depth - 1 for depth in range(9, 16)) else None
