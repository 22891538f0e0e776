"""The simulated truth: a drone that lags and drifts, its lidar, and its odometry.

A pose is x, y and heading. Points in the drone's own frame are complex: forward, then left.
"""

import cmath
import math

import numpy as np

from gumption.core.draws import normal, uniform
from gumption.core.kernels import Array, helper, kernel
from gumption.rescue.indoors.buildings import CELL, RADIUS, Building

TICK = 0.1
RAYS = 128
"""Evenly spaced, anticlockwise from the nose."""
RANGE = 8.0
TOP_SPEED = 1.0

_LAG = 0.3  # Seconds for the velocity to follow a command.
_GUST, _YAW_WOBBLE = 0.025, 0.002  # For each tick.
_RANGE_NOISE, _LOST_RAYS = 0.02, 0.01
_SPEED_NOISE, _SPEED_BIAS, _GYRO_BIAS = 0.03, 0.015, 0.0015  # Metres and radians a second.
_REACH = math.ceil(RADIUS / CELL)


class World:
    def __init__(self, building: Building, stream: Array) -> None:
        self.building, self._stream = building, stream
        self.pose = np.array([*building.start, 0.0])
        self.seen = np.zeros_like(building.walls)
        self.has_collided = False
        self._velocity = np.zeros(1, complex)
        self._biases = np.array([normal(stream) for _ in range(3)])

    def scan(self) -> Array:
        ranges = np.empty(RAYS)
        cast(self.building.walls, self.pose, self.seen, self._stream, ranges)
        return ranges

    def fly(self, command: complex) -> tuple[complex, float]:
        """Follow it for a tick. Gives the velocity and the rate of turn, as odometry has them."""
        odometry = _fly(self.pose, self._velocity, command, self._biases, self._stream)
        self.has_collided |= touches(self.building.walls, self.pose[0], self.pose[1])
        return odometry


@kernel
def _fly(
    pose: Array, velocity: Array, command: complex, biases: Array, stream: Array
) -> tuple[complex, float]:
    nose = cmath.rect(1.0, pose[2])
    wanted = nose * command / max(1.0, abs(command) / TOP_SPEED)
    velocity[0] += (wanted - velocity[0]) * TICK / _LAG + _GUST * _draw(stream)
    turn = _YAW_WOBBLE * normal(stream)
    pose[0] += TICK * velocity[0].real
    pose[1] += TICK * velocity[0].imag
    pose[2] += turn
    error = _SPEED_BIAS * complex(biases[0], biases[1]) + _SPEED_NOISE * _draw(stream)
    return velocity[0] / nose + error, turn / TICK + _GYRO_BIAS * biases[2]


@helper
def _draw(stream: Array) -> complex:
    return complex(normal(stream), normal(stream))


@kernel
def touches(walls: Array, x: float, y: float) -> bool:
    for row in range(int(y / CELL) - _REACH, int(y / CELL) + _REACH + 1):
        for column in range(int(x / CELL) - _REACH, int(x / CELL) + _REACH + 1):
            across = max(abs(x - (column + 0.5) * CELL) - CELL / 2, 0.0)
            along = max(abs(y - (row + 0.5) * CELL) - CELL / 2, 0.0)
            if across**2 + along**2 < RADIUS**2 and walls[row, column]:
                return True
    return False


@kernel
def cast(walls: Array, pose: Array, seen: Array, stream: Array, ranges: Array) -> None:
    """A ray with no echo reads `RANGE`, as does one that is lost."""
    for ray in range(len(ranges)):
        ranges[ray] = RANGE
        if uniform(stream) >= _LOST_RAYS:
            distance = echo(walls, pose[0], pose[1], pose[2] + math.tau * ray / len(ranges), seen)
            if distance < RANGE:
                ranges[ray] = min(max(distance + _RANGE_NOISE * normal(stream), 0.0), RANGE)


@kernel
def echo(walls: Array, x: float, y: float, bearing: float, seen: Array) -> float:
    """The distance to a wall, marking each cell on the way (Amanatides and Woo 1987)."""
    column, next_column, column_step, column_gap = _crossings(x, math.cos(bearing))
    row, next_row, row_step, row_gap = _crossings(y, math.sin(bearing))
    distance = 0.0
    while distance < RANGE and not walls[row, column]:
        seen[row, column] = True
        if next_column < next_row:
            distance, next_column, column = (
                next_column,
                next_column + column_gap,
                column + column_step,
            )
        else:
            distance, next_row, row = next_row, next_row + row_gap, row + row_step
    return min(distance, RANGE)


@helper
def _crossings(at: float, slope: float) -> tuple[int, float, int, float]:
    """On one axis: the cell, the distance to its edge, the step, and the distance across a cell."""
    cell, gap = int(at / CELL), CELL / max(abs(slope), 1e-12)
    within = at / CELL - cell
    return cell, gap * (1 - within if slope > 0 else within), 1 if slope > 0 else -1, gap
