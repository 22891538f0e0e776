"""The puzzle as a compiled search problem.

A state is three words, with five bits for each cell's tile. The blank's cell ends the last word.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gumption.core.kernels import Array, helper
from gumption.core.text import Progress
from gumption.solve.puzzles.boards import DIRECTIONS, Board, Puzzle
from gumption.solve.puzzles.heuristics import LOOKUPS, tables_for

Packed = tuple[int, int, int]

_BITS, _TILE, _CELLS_A_WORD = 5, 31, 12


class Tiles(NamedTuple):
    goal: Packed
    neighbours: Array
    """By cell and direction, with -1 beyond the edge."""
    distances: Array
    parts: Array
    penalties: Array
    adds_views: bool
    """Those four are the heuristic's `Tables`."""
    keys: Array
    """Scratch space."""

    def moves(self, state: Packed) -> range:
        return range(4)

    def follow(self, state: Packed, move: int) -> tuple[Packed, float]:
        blank = blank_of(state)
        cell = self.neighbours[blank, move]
        if cell < 0:
            return state, math.inf
        tile = state[cell // _CELLS_A_WORD] >> _BITS * (cell % _CELLS_A_WORD) & _TILE
        first, second, third = _toggled(_toggled(state, cell, tile), blank, tile)
        return (first, second, third & _TILE | cell << _BITS), 1.0

    def is_goal(self, state: Packed) -> bool:
        return state == self.goal

    def estimate(self, state: Packed) -> float:
        keys, total, word = self.keys, 0, 0
        for lookup in range(len(keys)):
            keys[lookup] = 0
        for cell in range(len(self.neighbours)):
            word = word >> _BITS if cell % _CELLS_A_WORD else state[cell // _CELLS_A_WORD]
            total += self.distances[cell, word & _TILE]
            for view in range(2 if len(keys) else 0):
                part = self.parts[cell, word & _TILE, view]
                keys[part["lookup"]] += part["key"]
        one = other = 0
        for lookup in range(len(keys) // 2):
            one += self.penalties[keys[2 * lookup]]
            other += self.penalties[keys[2 * lookup + 1]]
        return float(total + (one + other if self.adds_views else max(one, other)))


def tiles_problem(puzzle: Puzzle, heuristic: str, progress: Progress) -> Tiles:
    tables = tables_for(heuristic, puzzle.goal, puzzle.width, progress)
    keys = np.zeros(2 * LOOKUPS * (len(tables.penalties) > 0), np.uint32)
    return Tiles(pack(puzzle.goal), _neighbours(puzzle.height, puzzle.width), *tables, keys)


def pack(board: Board) -> Packed:
    state = 0, 0, board.index(0) << _BITS
    for cell, tile in enumerate(board):
        state = _toggled(state, cell, tile)
    return state


@helper
def blank_of(state: Packed) -> int:
    return state[2] >> _BITS


@helper
def _toggled(state: Packed, cell: int, tile: int) -> Packed:
    word, bits = cell // _CELLS_A_WORD, tile << _BITS * (cell % _CELLS_A_WORD)
    return (
        state[0] ^ bits * (word == 0),
        state[1] ^ bits * (word == 1),
        state[2] ^ bits * (word == 2),
    )


@lru_cache
def _neighbours(height: int, width: int) -> Array:
    cells = np.pad(np.arange(height * width).reshape(height, width), 1, constant_values=-1)
    shifted = (np.roll(cells, (-down, -across), (0, 1)) for down, across in DIRECTIONS.values())
    return np.column_stack([each[1:-1, 1:-1].ravel() for each in shifted])
