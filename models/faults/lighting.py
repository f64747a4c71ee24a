"""How much light a frame got, and where."""

import cv2
import numpy as np

from .view import View

_WHITE = 250
_UNLIT = 0.4
"""Of the lit side's grey level: an eighth of its light."""
_FEATURELESS = 1.0
_FLARE = 5
"""Grey levels added before taking ratios, so that those between blacks stay near 1."""


def brightness(view: View, level: np.ndarray) -> float:
    return float(np.quantile(level[view.seen], 0.98))


def clipped(view: View) -> float:
    white = cv2.threshold(view.grey, _WHITE - 1, 255, cv2.THRESH_BINARY)[1]
    return float(view.cells(white).mean() / 255)


def unlit(view: View, level: np.ndarray, texture: np.ndarray) -> float:
    # Against the brightest side, not the brightest spot: neither a vignetted frame nor an animal
    # in black water has a lit side.
    rows, columns = (max(1, round(length / 4)) for length in level.shape)
    sides = np.s_[:rows], np.s_[-rows:], np.s_[:, :columns], np.s_[:, -columns:]
    strips = [level[side][view.seen[side]] for side in sides]
    lit = max((np.median(strip) for strip in strips if strip.size), default=0)
    return float(np.mean((level < _UNLIT * lit) & (texture < _FEATURELESS), where=view.seen))


def shadow_edge(view: View, eighth: np.ndarray) -> float:
    """`eighth` is the frame at an eighth of its scale."""
    seen = cv2.resize(view.seen.view(np.uint8), eighth.shape[::-1], interpolation=cv2.INTER_NEAREST)
    light = np.where(seen, eighth + _FLARE, np.nan)
    return max(_fall(turned) for turned in (light, light[::-1], light.T, light.T[::-1]))


def _fall(light: np.ndarray) -> float:
    """The most light lost in going up across a row above which all is as dark. NaN is masked."""
    height, width = light.shape
    reach = max(1, round(0.06 * height))
    # Letterbox bars are narrower than a quarter of the frame.
    rows = np.arange(max(reach, height // 4), min(height - reach, int(0.85 * height)))
    dark, darker = light[rows - reach], light[np.maximum(rows - 3 * reach, 0)]
    # Vignetting falls on just as steeply beyond any row; a shadow's edge does not.
    kept = dark / light[rows + reach] * np.maximum(dark / darker, 1)
    known = np.isfinite(kept).sum(axis=1)
    rows, kept, known = (each[2 * known > width] for each in (rows, kept, known))
    # Rocks and reef crests are not straight: the fall must hold along nine tenths of the row.
    across = np.sort(kept)[np.arange(len(rows)), (0.9 * known).astype(int)]
    total, count = np.nansum(light, axis=1).cumsum(), np.isfinite(light).sum(axis=1).cumsum()
    above = total[rows] / count[rows]
    below = (total[-1] - total[rows]) / (count[-1] - count[rows])
    return 1 - float(np.maximum(across, above / below).min(initial=1))
