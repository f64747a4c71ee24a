"""A camera towed over the simulated seabed."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import torch

from ..faults.simulated import RUINS, ruin
from ..pixels import Pixels, Size
from ..tensors import to_frames, to_pixels
from .seabed import seabed
from .water import strobe_lit

ADVANCE = 0.7
"""How far the camera moves between frames, in frame heights."""


@dataclass(frozen=True)
class Shot:
    raw: Pixels
    clear: Pixels
    """The same view with no water in the way."""
    ruined_by: str | None


def dive(frames: int, seed: int, size: Size = (960, 640), ruined_every: int = 4) -> Iterator[Shot]:
    """Overlapping strobe-lit frames. Every few, one is ruined, in each known way in turn."""
    rng = np.random.default_rng(seed)
    width, height = size
    step = int(ADVANCE * height)
    strip = seabed((width, height + step * (frames - 1)), rng)
    for index in range(frames):
        top = step * (frames - 1 - index)
        clear = strip[top : top + height].copy()
        for offset in (-0.04, 0.04):  # the lasers that give the scale
            cv2.circle(clear, (int((0.5 + offset) * width), height * 3 // 5), 2, (255, 30, 30), -1)
        with torch.random.fork_rng([]):
            torch.manual_seed(seed)  # one dive, one rig and one water
            raw = to_pixels(strobe_lit(to_frames(clear[None])))[0]
        ruined, turn = divmod(index + 1, ruined_every or frames + 1)
        fault = RUINS[(seed + ruined) % len(RUINS)] if turn == 0 else None
        yield Shot(ruin(raw, fault, rng) if fault else raw, clear, fault)
