"""The drone's own map and its place on it, from the lidar and odometry alone."""

import cmath
import math

import numpy as np

from gumption.core.kernels import Array, helper, kernel
from gumption.rescue.indoors.buildings import CELL
from gumption.rescue.indoors.world import RANGE, TICK

MARGIN = 2.0
"""Metres of blank map around the building, for the drift of the drone's estimate."""

_HIT, _MISS, _SUREST = 3, 1, 60  # Evidence of a wall, in whole steps of log odds.
_SHORT_OF_THE_WALL = 0.1  # A ray clears nothing this close to its end, which noise may overshoot.
_FIRST_STEP, _HALVINGS, _LEVER = 0.02, 3, 4.0  # A turn is tried that moves a point so far away.
_TRUST_IN_ODOMETRY = 3000.0  # The echoes' worth that a square metre of correction costs.
_FULL_ECHO = 12.0


class Map:
    """It starts blank. Of the building it is told only how much paper it needs."""

    def __init__(self, shape: tuple[int, ...], start: tuple[float, float]) -> None:
        self.evidence = np.zeros(np.add(shape, 2 * round(MARGIN / CELL)), np.int8)
        """Above zero for a wall, below for floor, and zero where nothing is known."""
        self.pose = np.array([*np.add(start, MARGIN), 0.0])
        self._echoes = np.zeros(self.evidence.shape, np.float32)

    @property
    def place(self) -> complex:
        return complex(self.pose[0], self.pose[1])

    @property
    def nose(self) -> complex:
        return cmath.rect(1, self.pose[2])

    def update(self, ranges: Array, velocity: complex, turning: float) -> None:
        _update(
            self.evidence,
            self._echoes,
            self.pose,
            ranges,
            np.empty_like(ranges, complex),
            velocity,
            turning,
        )


@kernel
def _update(
    evidence: Array,
    echoes: Array,
    pose: Array,
    ranges: Array,
    points: Array,
    velocity: complex,
    turning: float,
) -> None:
    count = 0
    for ray in range(len(ranges)):
        if ranges[ray] < RANGE:
            points[count] = cmath.rect(ranges[ray], math.tau * ray / len(ranges))
            count += 1
    reckoned = complex(pose[0], pose[1]) + TICK * velocity * cmath.rect(1.0, pose[2])
    place, pose[2] = _matched(echoes, points[:count], reckoned, pose[2] + TICK * turning)
    pose[0], pose[1] = place.real, place.imag
    for ray in range(len(ranges)):
        direction = cmath.rect(1.0, pose[2] + math.tau * ray / len(ranges))
        # A ray with no echo may have been lost, unless its neighbours agree.
        beside = min(ranges[ray - 1], ranges[(ray + 1) % len(ranges)])
        if ranges[ray] < RANGE or beside >= RANGE:
            _trace(evidence, echoes, place, direction, ranges[ray])


@kernel
def _matched(
    echoes: Array, points: Array, reckoned: complex, heading: float
) -> tuple[complex, float]:
    """Climb from the odometry's pose to where the scan lies best on the echoes so far."""
    shift, turn, step = 0j, 0.0, _FIRST_STEP
    best = _fit(echoes, points, reckoned, heading)
    for _ in range(_HALVINGS):
        for across, along, round_ in ((1, 0, 0), (0, 1, 0), (0, 0, 1)):
            for signed in (step, -step):
                moved, turned = (
                    shift + signed * complex(across, along),
                    turn + signed * round_ / _LEVER,
                )
                doubt = _TRUST_IN_ODOMETRY * (abs(moved) ** 2 + (_LEVER * turned) ** 2)
                fit = _fit(echoes, points, reckoned + moved, heading + turned) - doubt
                if fit > best:
                    best, shift, turn = fit, moved, turned
                    break
        step /= 2
    return reckoned + shift, heading + turn


@kernel
def _fit(echoes: Array, points: Array, place: complex, heading: float) -> float:
    total, nose = 0.0, cmath.rect(1.0, heading)
    for point in points:
        total += _height(echoes, place + nose * point)
    return total / _FULL_ECHO


@kernel
def _trace(
    evidence: Array, echoes: Array, place: complex, direction: complex, length: float
) -> None:
    for step in range(int((length - _SHORT_OF_THE_WALL) / CELL) + 1):
        _weigh(evidence, place + step * CELL * direction, -_MISS)
    if length < RANGE:
        end = place + length * direction
        _weigh(evidence, end + 0.5 * CELL * direction, _HIT)
        _remember(echoes, end)


@helper
def _remember(echoes: Array, point: complex) -> None:
    """A stretch of wall that has its fill is left alone, so that it cannot follow a drift."""
    row, column, up, right = _between(point)
    if _is_on(echoes, row, column) and _height(echoes, point) < _FULL_ECHO:
        echoes[row, column] += (1 - up) * (1 - right)
        echoes[row, column + 1] += (1 - up) * right
        echoes[row + 1, column] += up * (1 - right)
        echoes[row + 1, column + 1] += up * right


@helper
def _height(echoes: Array, point: complex) -> float:
    row, column, up, right = _between(point)
    if not _is_on(echoes, row, column):
        return 0.0
    low = echoes[row, column] * (1 - right) + echoes[row, column + 1] * right
    high = echoes[row + 1, column] * (1 - right) + echoes[row + 1, column + 1] * right
    return float(low * (1 - up) + high * up)


@helper
def _weigh(evidence: Array, point: complex, change: int) -> None:
    row, column = int(point.imag / CELL), int(point.real / CELL)
    if _is_on(evidence, row, column):
        total = min(max(evidence[row, column] + change, -_SUREST // 3), _SUREST)
        evidence[row, column] = total or -1  # What was once seen is never unknown again.


@helper
def _between(point: complex) -> tuple[int, int, float, float]:
    """The corner of the grid before it, and how far past that it lies."""
    row, column = int(point.imag / CELL), int(point.real / CELL)
    return row, column, point.imag / CELL - row, point.real / CELL - column


@helper
def _is_on(grid: Array, row: int, column: int) -> bool:
    return bool(0 < row < grid.shape[0] - 1 and 0 < column < grid.shape[1] - 1)
