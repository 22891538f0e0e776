"""The way to the nearest edge of the known (Yamauchi 1997), on the drone's own map."""

import math
from typing import NamedTuple

import numpy as np

from gumption.core.kernels import Array, kernel
from gumption.rescue.indoors.buildings import CELL, RADIUS
from gumption.solve.searching.running import Limits, Method, attempt

_TIGHTEST = RADIUS + 0.11  # From the middle of a wall's cell.
_ROOMY, _CRAMPED_COST = 0.7, 8.0
_ESCAPE, _ESCAPE_COST = 3, 50.0  # A drone that is too near a wall may edge out, by so many cells.
_AROUND, _WORTH_A_LOOK = 2, 12  # A frontier has this many unknown cells within so many of it.
_NEAR = round(_ROOMY / CELL)
_DISTANCES = CELL * np.hypot(*np.mgrid[-_NEAR : _NEAR + 1, -_NEAR : _NEAR + 1] - 0.5)
_TOLLS = np.where(
    _DISTANCES < _TIGHTEST,
    np.inf,
    1 + _CRAMPED_COST * np.clip((_ROOMY - _DISTANCES) / (_ROOMY - _TIGHTEST), 0, 1) ** 2,
).astype(np.float32)
"""Of entering each cell around a wall's. Routes join cells' corners, and so fit a gap of 0.6 m."""


class Quest(NamedTuple):
    """A search problem. A state is a cell's number."""

    costs: Array
    evidence: Array
    given_up: Array
    steps: Array
    stride: int
    home: int
    """The goal, or -1 to seek a frontier."""

    def moves(self, state: int) -> range:
        return range(8)

    def follow(self, state: int, move: int) -> tuple[int, float]:
        cell = state + self.steps[move]
        return cell, self.costs[cell] * (1.0 if move < 4 else math.sqrt(2))

    def is_goal(self, state: int) -> bool:
        if self.home >= 0 or self.evidence[state] or self.given_up[state]:
            return state == self.home
        unknown = 0
        for down in range(-_AROUND, _AROUND + 1):
            for across in range(-_AROUND, _AROUND + 1):
                unknown += self.evidence[state + down * self.stride + across] == 0
        return unknown >= _WORTH_A_LOOK

    def estimate(self, state: int) -> float:
        return 0.0

    def state_count(self) -> int:
        return len(self.costs)


def route(evidence: Array, given_up: Array, start: complex, home: complex | None = None) -> Array:
    """Points from `start` to the nearest frontier, or else to `home`. Empty if there is no way."""
    costs, stride = np.ones(evidence.shape, np.float32), evidence.shape[1]
    _charge_tolls(evidence, _TOLLS, costs)
    for place in (start, home or start):
        near = around(place, _ESCAPE)
        costs[near] = np.where(evidence[near] > 0, np.inf, np.minimum(costs[near], _ESCAPE_COST))
    costs[:_NEAR] = costs[-_NEAR:] = costs[:, :_NEAR] = costs[:, -_NEAR:] = np.inf
    steps = np.array([1, -1, stride, -stride, stride + 1, stride - 1, 1 - stride, -1 - stride])
    first, last = (
        round(p.imag / CELL) * stride + round(p.real / CELL) for p in (start, home or start)
    )
    flat = costs.ravel(), evidence.ravel(), given_up.ravel()
    quest = Quest(*flat, steps, stride, -1 if home is None else last)
    found = attempt(quest, first, Method("ucs"), Limits(), len, lambda line: None)
    rows, columns = np.divmod(np.asarray(found.path, int), stride)
    return CELL * (columns + 1j * rows)


def around(place: complex, cells: int) -> tuple[slice, slice]:
    row, column = int(place.imag / CELL), int(place.real / CELL)
    return np.s_[max(row - cells, 0) : row + cells + 1, max(column - cells, 0) : column + cells + 1]


@kernel
def _charge_tolls(evidence: Array, tolls: Array, costs: Array) -> None:
    side = len(tolls)
    for row in range(evidence.shape[0] - side):
        for column in range(evidence.shape[1] - side):
            if evidence[row + side // 2, column + side // 2] > 0:
                for down in range(side):
                    for across in range(side):
                        here = row + down, column + across
                        costs[here] = max(costs[here], tolls[down, across])
