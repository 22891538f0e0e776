"""A grid as a compiled search problem. A state is a cell's number, within a border of walls."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.core.errors import InputError
from gumption.core.kernels import Array

Point = tuple[int, int]
"""x and y, from the top left."""

# So short a fraction adds up exactly, and paths of equal length tie rather than reopen each other.
_DIAGONAL = round(math.sqrt(2) * 2**36) / 2**36
_ACROSS, _DOWN = (1, -1, 0, 0, 1, -1, 1, -1), (0, 0, 1, -1, 1, 1, -1, -1)


class Grid(NamedTuple):
    passable: Array
    costs: Array
    """Of entering each cell. Empty if all cost the same."""
    cheapest: float
    steps: Array
    """For each move, how far along the cells it goes by its x and by its y."""
    stride: int
    neighbours: int
    goal: tuple[int, int, int]
    """Its row, its column and its number."""
    landmarks: Array
    """By cell, its distance from each of a few others. It may have no columns."""

    def moves(self, state: int) -> range:
        return range(self.neighbours)

    def follow(self, state: int, move: int) -> tuple[int, float]:
        across, down = self.steps[move, 0], self.steps[move, 1]
        cell: Any = np.uint32(state + across + down)
        if not self.passable[cell]:
            return cell, math.inf
        cost = self.costs[cell] if len(self.costs) else self.cheapest
        if move < 4:
            return cell, cost
        is_clear = self.passable[state + across] and self.passable[state + down]
        return cell, cost * _DIAGONAL if is_clear else math.inf

    def is_goal(self, state: int) -> bool:
        return state == self.goal[2]

    def estimate(self, state: int) -> float:
        row = np.int64(np.uint32(state) // np.uint32(self.stride))  # The quickest division.
        across = abs(state - row * self.stride - self.goal[1])
        down = abs(row - self.goal[0])
        saved = (2 - _DIAGONAL) * min(across, down) if self.neighbours == 8 else 0.0
        bound = self.cheapest * (across + down - saved)
        for mark in range(self.landmarks.shape[1]):  # By the triangle inequality.
            bound = max(
                bound, abs(self.landmarks[state, mark] - self.landmarks[self.goal[2], mark])
            )
        return float(bound)

    def state_count(self) -> int:
        return len(self.passable)


@dataclass(frozen=True, eq=False)
class Map:
    name: str
    passable: NDArray[np.bool_]
    """By row and column."""
    costs: NDArray[np.float64] | None = None
    """Of entering each cell, if they are not all 1."""

    @property
    def stride(self) -> int:
        return int(self.passable.shape[1]) + 2

    def problem(self, goal: int, neighbours: int) -> Grid:
        if neighbours not in (4, 8):
            raise InputError(f"--neighbours is 4 or 8, not {neighbours!r}.")
        return Grid(
            *self._terrain, self.stride, int(neighbours), self.place(goal), np.zeros((0, 0))
        )

    def place(self, cell: int) -> tuple[int, int, int]:
        return *divmod(cell, self.stride), cell

    def cell(self, point: Point, subject: str) -> int:
        (x, y), (height, width) = point, self.passable.shape
        if not (0 <= x < width and 0 <= y < height):
            raise InputError(
                f"{subject} {x},{y} is off the map. X runs from 0 to {width - 1} across, "
                f"and Y from 0 to {height - 1} down."
            )
        if not self.passable[y, x]:
            raise InputError(f"{subject} {x},{y} is a wall. X counts across and Y down, from 0.")
        return (y + 1) * self.stride + x + 1

    def points(self, cells: Any) -> NDArray[np.int64]:
        """Rows of x and y."""
        rows, columns = np.divmod(np.array(cells, np.int64), self.stride)
        return np.column_stack([columns - 1, rows - 1])

    def length(self, cells: Any) -> float:
        jumps, costs = abs(np.subtract(cells[1:], cells[:-1], dtype=int)), self._terrain[1]
        steps = np.where((jumps == 1) | (jumps == self.stride), 1, math.sqrt(2))
        return float((steps * costs[cells[1:]] if len(costs) else steps).sum())

    @cached_property
    def _terrain(self) -> tuple[Array, Array, float, Array]:
        passable = np.pad(self.passable.astype(bool), 1).ravel()
        steps = np.column_stack([_ACROSS, np.multiply(_DOWN, self.stride)])
        if self.costs is None:
            return passable, np.zeros(0), 1.0, steps
        return passable, np.pad(self.costs.astype(float), 1).ravel(), float(self.costs.min()), steps
