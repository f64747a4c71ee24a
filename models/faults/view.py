"""A frame as the checks see it: grey, at one scale, divided into cells."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..pixels import Pixels, Size, halve, working_copy

WORKING_SIZE: Size = (640, 480)
"""`halve(frame, WORKING_SIZE)` measures the same as the frame itself."""

_AREA = 640 * 416
_CELL = 32
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_REACH = np.ones((25, 25), np.uint8)
"""How far the coarsest filter feels the edge of a hidden region."""


@dataclass(frozen=True)
class View:
    source: np.ndarray
    """uint8, before the last resizing, which would disguise its noise."""
    grey: np.ndarray
    """uint8, a whole number of cells wide and high."""
    seen: np.ndarray
    """bool (rows, columns): the cells that the mask leaves. There is at least one."""

    @staticmethod
    def of(pixels: Pixels, mask: np.ndarray | None) -> View:
        pixels = halve(pixels, WORKING_SIZE)
        height, width = pixels.shape[:2]
        source = cv2.cvtColor(working_copy(pixels, (width, height)), cv2.COLOR_RGB2GRAY)
        # Enlarging a small frame would make it look blurred.
        scale = min(1, (_AREA / source.size) ** 0.5)
        rows, columns = (max(1, int(length * scale / _CELL)) for length in source.shape)
        grey = cv2.resize(source, (columns * _CELL, rows * _CELL), interpolation=cv2.INTER_AREA)
        view = View(source, grey, np.ones((rows, columns), bool))
        return view if mask is None else view._without(mask)

    def grid(self, picture: np.ndarray) -> np.ndarray:
        """The mean of each cell, (rows, columns), of a picture of this frame at any scale."""
        return cv2.resize(picture, self.seen.shape[::-1], interpolation=cv2.INTER_AREA)

    def cells(self, picture: np.ndarray) -> np.ndarray:
        """The means of the cells that are seen, in one dimension."""
        return self.grid(picture)[self.seen]

    def without_graphics(self) -> View:
        """Leave out burnt-in text and borders, which are sharp whatever the camera saw.

        They lie near the frame's edge, and jump to pure black or white as little under water does.
        """
        low, high = cv2.erode(self.grey, _NEIGHBOURS), cv2.dilate(self.grey, _NEIGHBOURS)
        drawn = (high - low > 128) & ((low < 16) | (high > 240))
        rows, columns = (length // 4 for length in drawn.shape)
        drawn[rows:-rows, columns:-columns] = False
        seen = self.seen & (self._touched(drawn.view(np.uint8)) == 0)
        # No overlay covers most of a frame: that is a scene of high contrast.
        return replace(self, seen=seen) if 2 * seen.sum() > self.seen.sum() else self

    def _without(self, mask: np.ndarray) -> View:
        if mask.dtype != bool or mask.ndim != 2 or mask.size == 0:
            raise ValueError(
                "A mask is a bool array, (height, width), True where the frame is to be ignored. "
                f"This one is {mask.dtype}, {mask.shape}."
            )
        hidden = cv2.resize(
            mask.view(np.uint8), self.grey.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT
        )
        if hidden.all():
            raise ValueError("The mask hides the whole frame. Is it the wrong way round?")
        touched = self._touched(hidden)
        return replace(self, seen=touched == touched.min())

    def _touched(self, hidden: np.ndarray) -> np.ndarray:
        """The share of each cell that the hidden pixels reach."""
        return self.grid(cv2.dilate(hidden, _REACH).astype(np.float32))
