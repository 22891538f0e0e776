"""Range finders. One walk along the track serves the whole fan.

As the walk goes on, the two edges close in on the fan from its two sides. So at each station
only the outermost rays that are still travelling need a test.
"""

import math

from gumption.core.kernels import Array, helper, kernel
from gumption.racing.sensors import RANGE
from gumption.racing.simulator.road import MARGIN


@kernel
def cast(
    road: Array, station: int, along: float, across: float, yaw: float, fan: Array, ranges: Array
) -> None:
    """From a place in a cell: `along` it from 0 to 1, and `across` it from 0 at the right edge.

    `yaw` is from the track's heading. `fan` holds unit complex numbers, from left to right.
    """
    here, ahead = road[station], road[station + 1]
    near, far = _gate(here, across), _gate(ahead, across)
    origin = near + along * (far - near)
    heading = here.heading + along * (ahead.heading - here.heading)
    tangent = complex(math.cos(heading), math.sin(heading))
    turn = complex(math.cos(yaw), math.sin(yaw))
    first = 0
    while first < len(fan):  # Each run of rays that point forwards, or that point backwards.
        forwards, last = (turn * fan[first]).real >= 0, first
        while last + 1 < len(fan) and ((turn * fan[last + 1]).real >= 0) == forwards:
            last += 1
        start, step = (station, 1) if forwards else (station + 1, -1)
        _walk(road, start, step, origin, tangent * turn, fan, ranges, first, last)
        first = last + 1


@helper
def _walk(
    road: Array,
    start: int,
    step: int,
    origin: complex,
    nose: complex,
    fan: Array,
    ranges: Array,
    first: int,
    last: int,
) -> None:
    left, right = _sides(road[start], step, origin)
    leftmost, rightmost = nose * fan[first], nose * fan[last]
    for station in range(start + step, start + step * MARGIN, step):
        next_left, next_right = _sides(road[station], step, origin)
        while first <= last and _cross(leftmost, next_left) < 0:
            ranges[first], first = _distance(leftmost, left, next_left), first + 1
            leftmost = nose * fan[min(first, last)]
        while first <= last and _cross(rightmost, next_right) > 0:
            ranges[last], last = _distance(rightmost, right, next_right), last - 1
            rightmost = nose * fan[max(first, last)]
        if first > last:
            return
        left, right = next_left, next_right
    for ray in range(first, last + 1):
        ranges[ray] = RANGE


@helper
def _sides(station: Array, step: int, origin: complex) -> tuple[complex, complex]:
    """The edges on the walker's left and right, from the car."""
    left, right = _point(station.left) - origin, _point(station.right) - origin
    return (left, right) if step > 0 else (right, left)


@helper
def _gate(station: Array, across: float) -> complex:
    return _point(station.right) + across * (_point(station.left) - _point(station.right))


@helper
def _point(edge: Array) -> complex:
    return complex(edge.x, edge.y)


@helper
def _cross(first: complex, second: complex) -> float:
    return first.real * second.imag - first.imag * second.real


@helper
def _distance(ray: complex, start: complex, end: complex) -> float:
    return min(RANGE, abs(_cross(start, end) / _cross(ray, end - start)))
