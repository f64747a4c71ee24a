"""Picking the best frames of a dive without favouring any stretch of it."""

import math

import numpy as np

EARTH_RADIUS = 6_371_000


def shares(sizes: np.ndarray, total: int) -> np.ndarray:
    """`total` dealt out in proportion. Rounding is carried on, so small dives get their turn."""
    reached = (2 * np.cumsum(sizes) * total + sizes.sum()) // max(2 * sizes.sum(), 1)
    return np.diff(reached, prepend=0)


def even_stretches(places: np.ndarray, length: int, count: int) -> np.ndarray:
    """For each usable place in a dive of `length` frames, which of `count` stretches it is in.

    A frame stands for the removed frames beside it, up to one stretch of them. So a poor part of
    the dive gets its share, and a long gap does not crowd its share against its edges.
    """
    edges = np.concatenate([[0], (places[:-1] + places[1:] + 1) / 2, [length]])
    weights = np.minimum(np.diff(edges), length / count)
    middles = np.cumsum(weights) - weights / 2
    turns = np.arange(count)
    starts = np.searchsorted(middles, turns * weights.sum() / count)
    # No stretch may be empty.
    starts = np.maximum.accumulate(starts - turns).clip(max=len(places) - count) + turns
    return np.repeat(turns, np.diff(starts, append=len(places)))


def best_in_each(stretches: np.ndarray, quality: np.ndarray) -> np.ndarray:
    """The index of the best in each run of equal values. Of equals, the first."""
    begins = np.diff(stretches, prepend=np.nan) != 0
    run = np.cumsum(begins) - 1
    tops = np.flatnonzero(quality == np.maximum.reduceat(quality, np.flatnonzero(begins))[run])
    return tops[np.diff(run[tops], prepend=-1) != 0]


def along_track(latitude: np.ndarray, longitude: np.ndarray, step: float) -> np.ndarray:
    """Metres travelled at each frame. Frames with no position lie between their neighbours.

    Before the first fix and after the last it is NaN: nothing says that the camera stood still.
    Measured in chords of at least `step`: adding up every fix would count its jitter as travel.
    """
    known = np.flatnonzero(~np.isnan(latitude + longitude))
    north, east = np.radians(latitude[known]), np.radians(longitude[known])
    unit = [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    points = (EARTH_RADIUS * np.stack(unit, 1)).tolist()
    metres, start, behind, furthest = [], points[0], 0.0, 0.0
    for point in points:
        chord = math.dist(start, point)
        furthest = max(furthest, behind + chord)
        metres.append(furthest)
        if chord >= step:
            start, behind = point, behind + chord
    return np.interp(np.arange(len(latitude)), known, metres, left=np.nan, right=np.nan)
