"""A correction at full size, in one pass that reads and writes each pixel once.

Whole-array operations would take three times as long. Importing this compiles the pass.
"""

import numba
import numpy as np
from numba.extending import register_jitable

from ..pixels import Pixels

Value = np.float32
Triple = tuple[Value, Value, Value]
Matrix = tuple[Triple, ...]

BLACK, WHITE, HALF = Value(0), Value(255), Value(0.5)
RELAXED = {"contract", "nnan", "nsz"}
"""Liberties with floats that let the compiler take many pixels at once."""

# Tuples stay in registers, where arrays would be read again after each pixel is written.
TRIPLE = numba.types.UniTuple(numba.float32, 3)
MATRIX = numba.types.UniTuple(TRIPLE, 3)
SIGNATURE = numba.uint8[:, :, ::1], numba.float32[:, :, ::1], MATRIX, MATRIX, TRIPLE


@register_jitable(fastmath=RELAXED)
def product(matrix: Matrix, red: Value, green: Value, blue: Value) -> Triple:
    return (
        matrix[0][0] * red + matrix[0][1] * green + matrix[0][2] * blue,
        matrix[1][0] * red + matrix[1][1] * green + matrix[1][2] * blue,
        matrix[2][0] * red + matrix[2][1] * green + matrix[2][2] * blue,
    )


@register_jitable(fastmath=RELAXED)
def between(above: Value, below: Value, share: Value) -> Value:
    return above + share * (below - above)


@register_jitable(fastmath=RELAXED)
def shown(value: Value, tone: Triple) -> np.int32:
    value = min(max(value, BLACK), WHITE)
    return np.int32(HALF + value * (tone[0] + value * (tone[1] + value * tone[2])))


@numba.njit(SIGNATURE, nogil=True, fastmath=RELAXED)
def render(pixels: Pixels, maps: np.ndarray, mix: Matrix, unmix: Matrix, tone: Triple) -> None:
    """Correct RGB `pixels` in place. The other arguments are for values from 0 to 255.

    `maps` is (rows, 6, the picture's width). `tone` has the coefficients of x, x² and x³.
    """
    height, width = pixels.shape[:2]
    for y in range(height):
        place = max((y + 0.5) * len(maps) / height - 0.5, 0)
        above, below = maps[int(place)], maps[min(int(place) + 1, len(maps) - 1)]
        share, row = Value(place % 1), pixels[y].reshape(-1)
        for x in range(width):
            r, g, b = product(mix, row[3 * x], row[3 * x + 1], row[3 * x + 2])
            r, g, b = product(
                unmix,
                between(above[0, x] * r + above[3, x], below[0, x] * r + below[3, x], share),
                between(above[1, x] * g + above[4, x], below[1, x] * g + below[4, x], share),
                between(above[2, x] * b + above[5, x], below[2, x] * b + below[5, x], share),
            )
            row[3 * x] = shown(r, tone)
            row[3 * x + 1] = shown(g, tone)
            row[3 * x + 2] = shown(b, tone)
