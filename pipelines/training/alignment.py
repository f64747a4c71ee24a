"""Making sure that a pair's two pictures show the same thing in the same place."""

import math

import numpy as np

from ...models.pixels import Pixels, working_copy
from ..errors import UsageError
from .datasets import Pair

# For each EXIF orientation: whether to mirror, and then the quarter turns to the left.
UPRIGHT = {2: (1, 0), 3: (0, 2), 4: (1, 2), 5: (1, 1), 6: (0, 3), 7: (1, 3), 8: (0, 1)}


def aligned(
    pair: Pair, raw: tuple[Pixels, int], reference: tuple[Pixels, int]
) -> tuple[Pixels, Pixels]:
    """The pixels of both, each given with its EXIF orientation. A misshapen pair is refused."""
    both = raw[0], reference[0]
    if raw[1] != reference[1]:
        # Editors turn the pixels and clear the tag. Scripts often just drop it.
        both = max(both, (upright(*raw), upright(*reference)), key=lambda two: likeness(*two))
    if misshapen(*both):
        shapes = [
            f"{file} is {pixels.shape[1]}×{pixels.shape[0]}"
            for file, pixels in zip((pair.input, pair.reference), both, strict=True)
        ]
        raise UsageError(f"{' but '.join(shapes)}. Undo the crop or the turn, or remove the pair.")
    return both


def upright(pixels: Pixels, orientation: int) -> Pixels:
    mirrored, turns = UPRIGHT.get(orientation, (0, 0))
    return np.ascontiguousarray(np.rot90(pixels[:, ::-1] if mirrored else pixels, turns))


def likeness(first: Pixels, second: Pixels) -> float:
    """The covariance of coarse edges, which an edit of colour and light leaves in place."""
    greens = [working_copy(pixels, (32, 32))[..., 1].astype(float) for pixels in (first, second)]
    return float(np.vdot(*(np.array(np.gradient(green)) for green in greens)))


def misshapen(first: Pixels, second: Pixels) -> bool:
    """Whether one must be a crop of the other, or turned. Public sets squeeze pictures square."""
    aspects = [pixels.shape[1] / pixels.shape[0] for pixels in (first, second)]
    return 1 not in aspects and abs(math.log(aspects[0] / aspects[1])) > 0.05
