"""How much of one frame another shows again, judged from a 2 KB sketch of each.

Each tile of the later frame is sought in the earlier one. The frames overlap if the tiles that are
found agree on one shift, turn and scale, and most tiles which that puts in view are indeed there.
Text, lasers and lamps stay put, but fill too few tiles to pass.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from .pixels import Pixels, Size, halve

SKETCH_SIZE: Size = (96, 64)
_WEIGHTS = np.array([1, 5, 25], np.uint8)
"""A pixel of a sketch has five levels, so three fit in a byte."""
_UNPACKED = (np.arange(256)[:, None] // _WEIGHTS % 5 - 2).astype(np.float32)
_SOFTEN, _GAIN = 0.75, 1.9
"""A slight blur lets a tile match though it is turned or stretched."""
_FLAT = 0.5
"""Texture fainter than this many grey levels is not amplified."""

_TILE_WIDTH, _TILE_HEIGHT = 20, 16
_CORNERS = np.array([(x, y) for y in range(0, 49, 12) for x in range(0, 77, 19)])
_MARGIN = 4
"""How far a tile may hang over the earlier frame's edge."""
_SLACK = 4
"""How far relief and the lens may move a tile from its expected place."""
_LEAST_ENERGY = 0.5 * _TILE_WIDTH * _TILE_HEIGHT
_FOUND, _PRESENT = 0.35, 0.38
"""Correlations."""
_STANDS_OUT, _NEAR_BEST = 1.04, 0.95
"""Ratios to a tile's best correlation elsewhere."""
_FEWEST_TILES, _MOST_WARP = 4, 0.35
_AGREEING_MOVED, _AGREEING_STILL = 0.5, 0.8


def sketch(pixels: Pixels, mask: np.ndarray | None = None) -> bytes:
    """The frame's texture, without its lighting. `mask` is True where it is to be ignored."""
    small = halve(pixels, (3 * SKETCH_SIZE[0] // 2, 3 * SKETCH_SIZE[1] // 2))
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY) if small.ndim == 3 else small
    grey = cv2.resize(grey.astype(np.float32), SKETCH_SIZE, interpolation=cv2.INTER_AREA)
    # A plain mirror would put a ridge along the edge of every slope of light.
    texture = np.pad(grey, 6, "reflect", reflect_type="odd")
    texture = (texture - cv2.GaussianBlur(texture, (13, 13), 2))[6:-6, 6:-6]
    texture = texture - cv2.GaussianBlur(texture, (0, 0), 3)
    texture /= np.sqrt(cv2.GaussianBlur(texture * texture, (0, 0), 3) + _FLAT**2)
    if mask is not None:
        hidden = cv2.resize(mask.view(np.uint8), SKETCH_SIZE, interpolation=cv2.INTER_NEAREST)
        texture[cv2.dilate(hidden, np.ones((5, 5), np.uint8)) > 0] = 0
    levels = (np.rint(1.3 * texture).clip(-2, 2) + 2).astype(np.uint8)
    return (levels.reshape(-1, 3) @ _WEIGHTS).tobytes()


@dataclass(frozen=True, eq=False)
class Sketch:
    texture: np.ndarray
    """float32 (height, width), of about unit strength wherever there is any."""
    aspect: float
    """Of a pixel: its width over its height."""

    @staticmethod
    def unpack(stored: bytes, frame_size: Size) -> Sketch:
        texture = _UNPACKED[np.frombuffer(stored, np.uint8)].reshape(SKETCH_SIZE[::-1])
        texture = cv2.GaussianBlur(texture, (0, 0), _SOFTEN) * _GAIN
        return Sketch(texture, frame_size[0] / frame_size[1] * SKETCH_SIZE[1] / SKETCH_SIZE[0])


def overlap(earlier: Sketch, later: Sketch) -> float:
    """The share of the later frame that the earlier one shows, or 0 if none is certain."""
    likeness = _likeness(earlier.texture, later.texture)
    peaks, found = _peaks(likeness)
    # As complex numbers, a turn with a change of scale is one product.
    to_plane = np.array([later.aspect, 1j])
    middle = np.array([_TILE_WIDTH, _TILE_HEIGHT]) / 2
    tiles, places = (_CORNERS + middle) @ to_plane, (peaks - _MARGIN + middle) @ to_plane
    for _ in range(2):  # an overlay may outvote the seabed
        agreeing = _largest_agreement(tiles, places, found)
        if agreeing.sum() < _FEWEST_TILES:
            break
        warp, shift = np.polyfit(tiles[agreeing], places[agreeing], 1)
        expected = warp * tiles + shift
        corners = np.stack([expected.real / later.aspect, expected.imag], 1) - middle + _MARGIN
        if _borne_out(likeness, corners, still=np.abs(expected - tiles).mean() < _SLACK):
            return _shared_area(warp, shift, later.aspect)
        found &= ~agreeing
    return 0.0


def _likeness(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    """(tiles, y, x): the correlation of each tile with each place. Blank places match nothing."""
    ground = np.pad(earlier, _MARGIN)
    window = np.ones((_TILE_HEIGHT, _TILE_WIDTH), np.float32)
    strength = np.sqrt(cv2.matchTemplate(ground * ground, window, cv2.TM_CCORR).clip(_LEAST_ENERGY))
    maps = []
    for x, y in _CORNERS:
        tile = later[y : y + _TILE_HEIGHT, x : x + _TILE_WIDTH]
        tile = tile / max(float(np.vdot(tile, tile)), _LEAST_ENERGY) ** 0.5
        maps.append(cv2.matchTemplate(ground, tile, cv2.TM_CCORR))
    return np.stack(maps) / strength


def _peaks(likeness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each tile's best place (x, y), and whether it beats all others: ripples fit in many."""
    peaks, found = [], []
    for scores in likeness.copy():
        _, best, _, (x, y) = cv2.minMaxLoc(scores)
        scores[max(y - _SLACK, 0) : y + _SLACK + 1, max(x - _SLACK, 0) : x + _SLACK + 1] = 0
        peaks.append((x, y))
        found.append(best > max(_FOUND, _STANDS_OUT * scores.max()))
    return np.array(peaks), np.array(found)


def _largest_agreement(tiles: np.ndarray, places: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Each pair of found tiles proposes a movement. Which tiles bear out the best one?"""
    one, other = np.nonzero(np.triu(np.outer(found, found), 1))
    warps = (places[one] - places[other]) / (tiles[one] - tiles[other])
    expected = warps[:, None] * (tiles - tiles[one, None]) + places[one, None]
    agreeing = (np.abs(expected - places) <= _SLACK) & found
    agreeing &= np.abs(warps - 1)[:, None] <= _MOST_WARP
    return agreeing[agreeing.sum(1).argmax()] if len(agreeing) else np.zeros_like(found)


def _borne_out(likeness: np.ndarray, corners: np.ndarray, still: bool) -> bool:
    """Are the tiles that should be in view alike near their expected corners?

    An overlay proposes that nothing has moved, so that takes more proof.
    """
    present = [
        scores[max(y - 2, 0) : y + 3, max(x - 2, 0) : x + 3].max()
        > max(_PRESENT, _NEAR_BEST * scores.max() if still else 0)
        for scores, (x, y) in zip(likeness, np.rint(corners).astype(int), strict=True)
        if 0 <= y < scores.shape[0] and 0 <= x < scores.shape[1]
    ]
    needed = (_AGREEING_STILL if still else _AGREEING_MOVED) * len(present)
    return sum(present) >= max(needed, _FEWEST_TILES + 1)


def _shared_area(warp: complex, shift: complex, aspect: float) -> float:
    width, height = SKETCH_SIZE
    y, x = np.ogrid[0.5:height, 0.5:width]
    places = warp * (x * aspect + 1j * y) + shift
    across, down = places.real / aspect, places.imag
    return float(np.mean((across > 0) & (across < width) & (down > 0) & (down < height)))
