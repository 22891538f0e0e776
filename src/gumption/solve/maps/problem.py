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
    stride: int
    neighbours: int
    goal: int
    landmarks: Array
    """By cell, its distance from each of a few others. It may have no columns."""

    def moves(self, state: int) -> range:
        return range(self.neighbours)

    def follow(self, state: int, move: int) -> tuple[int, float]:
        across, down = _ACROSS[move], _DOWN[move] * self.stride
        cell = state + across + down
        if not self.passable[cell]:
            return cell, math.inf
        cost = self.costs[cell] if len(self.costs) else self.cheapest
        if move < 4:
            return cell, cost
        is_clear = self.passable[state + across] and self.passable[state + down]
        return cell, cost * _DIAGONAL if is_clear else math.inf

    def is_goal(self, state: int) -> bool:
        return state == self.goal

    def estimate(self, state: int) -> float:
        across = abs(state % self.stride - self.goal % self.stride)
        down = abs(state // self.stride - self.goal // self.stride)
        saved = (2 - _DIAGONAL) * min(across, down) if self.neighbours == 8 else 0.0
        bound = self.cheapest * (across + down - saved)
        for mark in range(self.landmarks.shape[1]):  # By the triangle inequality.
            bound = max(bound, abs(self.landmarks[state, mark] - self.landmarks[self.goal, mark]))
        return bound

    def blank_index(self) -> Any:
        return np.zeros(len(self.passable), np.int32)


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
        return Grid(*self._terrain, self.stride, int(neighbours), goal, np.zeros((0, 0)))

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
        points = self.points(cells)
        steps = np.hypot(*np.diff(points, axis=0).T)
        x, y = points[1:].T
        return float((steps if self.costs is None else steps * self.costs[y, x]).sum())

    @cached_property
    def _terrain(self) -> tuple[Array, Array, float]:
        passable = np.pad(self.passable, 1).ravel()
        if self.costs is None:
            return passable, np.zeros(0), 1.0
        return passable, np.pad(self.costs, 1).ravel(), float(self.costs.min())
