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
    odd = x & (layout.step - 1)
    return plane * layout.plane + y * layout.row + odd * (layout.row // 2) + x // layout.step


@helper
def integrate(pixels: Array, table: Array, layout: Layout) -> None:
    """Entry (x, y) gets the sum, and the sum of squares, of all that is above and left of it."""
    width = pixels.shape[1]
    for plane in (SUMS, SQUARES):
        for x in range(layout.row):
            table[plane * layout.plane + x] = 0
    # Unsigned, so that Numba does not allow for negative indices.
    row, squares, one = uintp(layout.row), uintp(layout.plane), uintp(1)
    pair = uintp(2 // layout.step)
    for y in range(pixels.shape[0]):
        line = pixels[y]
        even, odd = uintp(place(layout, SUMS, 0, y)), uintp(place(layout, SUMS, 1, y))
        table[even + row] = table[even + row + squares] = total = square_total = 0
        for x in range(0, width, 2):
            even += pair
            for at, value in (
                (odd, line[uintp(x)]),
                (even, line[min(uintp(x) + one, uintp(width - 1))]),
            ):
                total += value
                square_total += np.int64(value) * value
                table[at + row] = table[at] + total
                table[at + row + squares] = table[at + squares] + square_total
            odd += pair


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
        table[TILTED * layout.plane + x] = 0
    for y in range(1, height + 1):
        line, rising, falling = pixels[y - 1], diagonals[0, y:], diagonals[1, height - y :]
        even, odd = place(layout, TILTED, 0, y), place(layout, TILTED, 1, y)
        table[even] = rising[0] - falling[0]
        total = 0
        for x in range(1, width + 1):
            column = uintp(x)
            falling[column] += total
            total += line[uintp(x - 1)]
            rising[column] += total
            at = (odd if x & 1 else even) + (x >> 1 << (2 - layout.step))
            table[uintp(at)] = rising[column] - falling[column]
