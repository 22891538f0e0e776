"""A tour's length, and what a move does to it, for the optimisers."""

import math

import numpy as np

from gumption.core.kernels import Array, kernel
from gumption.optimize import REVERSE, ROTATE, Compiled, Move, Permutation
from gumption.solve.tours.cities import Floats

_NEAREST, _FARTHER = 7, 3


def problem(distances: Floats) -> tuple[Compiled, Permutation]:
    # A few far partners let a tour change the order in which it visits clusters.
    ranks = [*range(_NEAREST), *(_NEAREST * 2.5 ** np.arange(1, _FARTHER + 1)).astype(int)]
    ranks = [rank for rank in ranks if rank < len(distances) - 1]
    near = [_nearest(row, city, ranks[-1] + 1)[ranks] for city, row in enumerate(distances)]
    return Compiled(length, change, distances), Permutation(len(distances), np.array(near))


def _nearest(row: Floats, city: int, count: int) -> Array:
    closest = np.argpartition(row, count)[: count + 1]
    closest = closest[row[closest].argsort(kind="stable")]
    return closest[closest != city]


@kernel
def length(tour: Array, distances: Array) -> float:
    total = 0.0
    for slot in range(len(tour)):
        total += distances[int(tour[slot - 1]), int(tour[slot])]
    return total


@kernel
def change(tour: Array, move: Move, distances: Array) -> float:
    """From the two, three or four edges that the move replaces."""
    if move.last - move.first + 1 == len(tour):
        return math.nan if move.kind != REVERSE else 0.0
    before, first, last = int(tour[move.first - 1]), int(tour[move.first]), int(tour[move.last])
    after = int(tour[move.last + 1 - len(tour)])
    lost = distances[before, first] + distances[last, after]
    if move.kind == ROTATE:
        left, right = int(tour[move.middle - 1]), int(tour[move.middle])
        gained = distances[before, right] + distances[last, first] + distances[left, after]
        return float(gained - lost - distances[left, right])
    gained = distances[before, last] + distances[first, after]
    if move.kind != REVERSE and move.last - move.first > 1:
        second, next_to_last = int(tour[move.first + 1]), int(tour[move.last - 1])
        gained += distances[last, second] + distances[next_to_last, first]
        lost += distances[first, second] + distances[next_to_last, last]
    return float(gained - lost)
