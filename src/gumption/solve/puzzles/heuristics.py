"""Each heuristic is a set of tables, so that one compiled function evaluates them all.

A tile on a cell adds a distance, and adds to the key of one lookup in each of two views. The views
are rows and columns for linear conflicts, and a board and its mirror image for pattern databases.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from gumption.core.kernels import Array
from gumption.core.text import Progress
from gumption.solve.puzzles import patterns
from gumption.solve.puzzles.boards import LONGEST_SIDE, Board

HEURISTICS = ("misplaced", "manhattan", "conflict", "pdb")
LOOKUPS = 5
"""In each view."""

_PART = np.dtype([("lookup", np.uint32), ("key", np.uint32)])
_BASE = LONGEST_SIDE + 1


class Tables(NamedTuple):
    distances: Array
    """By cell and tile."""
    parts: Array
    """By cell, tile and view. The first view has the even lookups."""
    penalties: Array
    """By key. Key 0 has none."""
    adds_views: bool
    """Or else the larger counts."""


def tables_for(heuristic: str, goal: Board, width: int, progress: Progress) -> Tables:
    if heuristic != "pdb":
        return _by_distance(heuristic, goal, width)
    shape = patterns.Shape(len(goal) // width, width, goal.index(0))
    return _by_pattern(goal, shape)._replace(penalties=patterns.database(shape, progress))


@lru_cache
def _by_distance(heuristic: str, goal: Board, width: int) -> Tables:
    homes, is_tile = np.argsort(goal), np.arange(len(goal)) > 0
    row, column = np.divmod(np.arange(len(goal))[:, None], width)
    home_row, home_column = np.divmod(homes, width)
    steps = (abs(row - home_row) + abs(column - home_column)) * is_tile
    parts = np.zeros((len(goal), len(goal), 2), _PART)
    if heuristic != "conflict":
        distances = steps > 0 if heuristic == "misplaced" else steps
        return Tables(distances.astype(np.uint8), parts, np.zeros(0, np.uint8), True)
    views = (row, home_row, column, home_column), (column, home_column, row, home_row)
    for view, (line, home_line, place, home_place) in enumerate(views):
        parts["lookup"][..., view] = 2 * line + view
        parts["key"][..., view] = is_tile * (line == home_line) * (home_place + 1) * _BASE**place
    return Tables(steps.astype(np.uint8), parts, _conflicts(), True)


@cache
def _conflicts() -> Array:
    """Two moves for each tile that must leave its line, so that the rest are in order.

    A key has a digit for each cell of the line: its tile's place there, or 0 if it has none.
    """
    digits = np.arange(_BASE**LONGEST_SIDE) // _BASE ** np.arange(LONGEST_SIDE)[:, None] % _BASE
    in_order = np.zeros_like(digits)  # The longest rising run that ends at each cell.
    for cell, digit in enumerate(digits):
        before = (in_order * (digits < digit)).max(axis=0)
        in_order[cell] = (before + 1) * (digit > 0)
    return (2 * ((digits > 0).sum(axis=0) - in_order.max(axis=0))).astype(np.uint8)


@lru_cache
def _by_pattern(goal: Board, shape: patterns.Shape) -> Tables:
    """The databases speak of home cells rather than tiles, so they serve any goal."""
    cells = len(goal)
    parts = np.zeros((cells, cells, 2), _PART)
    for view, mirror in enumerate((np.arange(cells), shape.mirror)):
        for lookup, (group, offset) in enumerate(zip(shape.groups, shape.offsets, strict=False)):
            for digit, home in enumerate(group):
                part = parts[:, goal[mirror[home]], view]
                part["lookup"] = 2 * lookup + view
                part["key"] = mirror * cells**digit + offset * (digit == 0)
    return Tables(np.zeros((cells, cells), np.uint8), parts, np.zeros(0, np.uint8), False)
