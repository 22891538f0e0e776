"""Integral images: after one pass over a picture, any box's sum takes four reads.

Sums wrap around at 32 bits, which the differences between corners undo.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import uintp

from gumption.core.kernels import Array, helper

SUMS, SQUARES, TILTED = range(3)


class Layout(NamedTuple):
    """Where each entry of three integral images lies in one flat table.

    Windows that are scanned in turn have their corners side by side. With a step of 2, that takes
    a row's even columns first and its odd ones after.
    """

    plane: int
    row: int
    step: int


@helper
def place(layout: Layout, plane: Any, x: Any, y: Any) -> Any:
    parted = layout.step - 1
    return plane * layout.plane + y * layout.row + (x & parted) * (layout.row >> 1) + (x >> parted)


@helper
def integrate(pixels: Array, table: Array, layout: Layout) -> None:
    """Entry (x, y) gets the sum, and the sum of squares, of all that is above and left of it."""
    for x in range(layout.row):
        table[place(layout, SUMS, 0, 0) + x] = table[place(layout, SQUARES, 0, 0) + x] = 0
    for y in range(len(pixels)):
        above, squares_above = table[y * layout.row :], table[place(layout, SQUARES, 0, y) :]
        line, sums, squares = pixels[y], above[layout.row :], squares_above[layout.row :]
        sums[0] = squares[0] = total = square_total = 0
        for x in range(len(line)):
            total += line[x]
            square_total += np.int64(line[x]) * line[x]
            at = _column(layout, x + 1)
            sums[at], squares[at] = above[at] + total, squares_above[at] + square_total


@helper
def integrate_tilted(pixels: Array, table: Array, layout: Layout, diagonals: Array) -> None:
    """Entry (x, y) gets the sum of the triangle that opens upwards from the pixel before it.

    That is the running sums of rows added along one diagonal, less the same along the other.
    What lies beyond the picture's sides is left out, since it cancels in any box.
    """
    height, width = pixels.shape
    for x in range(diagonals.shape[1]):
        diagonals[0, x] = diagonals[1, x] = 0
    for x in range(layout.row):
        table[place(layout, TILTED, 0, 0) + x] = 0
    for y in range(1, height + 1):
        line, row = pixels[y - 1], table[place(layout, TILTED, 0, y) :]
        rising, falling = diagonals[0, y:], diagonals[1, height - y :]
        row[0], total = rising[0] - falling[0], 0
        for x in range(width):
            falling[x + 1] += total
            total += line[x]
            rising[x + 1] += total
            row[_column(layout, x + 1)] = rising[x + 1] - falling[x + 1]


@helper
def _column(layout: Layout, x: int) -> Any:
    """Unsigned, so that Numba does not allow for a negative index."""
    return uintp(place(layout, 0, x, 0))
