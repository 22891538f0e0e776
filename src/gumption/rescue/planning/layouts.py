"""Lines that cover the area between them: lanes, expanding squares or spirals.

A layout has an arm for each drone. Flown in order, its arms are the usual search patterns.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely import affinity

from gumption.core.kernels import Array
from gumption.rescue.scenarios.scenario import Scenario

_SHORTEST = 1.0
_ARC_SAG = 0.03  # Of the spacing. Arms are that much closer, so that their chords leave no gap.


class Layout(NamedTuple):
    lines: list[Array]
    arms: list[int]
    """Each line's."""


def lawnmower(scenario: Scenario, spacing: float, turned: float = 0.0) -> Layout:
    """Strips side by side, with lanes the long way of the area, or `turned` from it."""
    sides = np.diff(shapely.get_coordinates(shapely.oriented_envelope(scenario.area)), axis=0)
    east, north = sides[np.hypot(*sides.T).argmax()]
    angle = np.degrees(np.arctan2(north, east)) + turned
    level = affinity.rotate(scenario.area, -angle, (0, 0))
    left, bottom, right, top = level.bounds
    floors = np.linspace(bottom, top, int(np.ceil((top - bottom) / spacing - 0.01)) + 1)
    lanes = []
    for number, (low, high) in enumerate(pairwise(floors)):
        parts = shapely.get_parts(level & shapely.box(left, low, right, high))
        ends = [[(a, (low + high) / 2), (b, (low + high) / 2)] for a, b in _spans(parts)]
        lanes += [lane[::-1] for lane in ends[::-1]] if number % 2 else ends
    turned_back = affinity.rotate(shapely.MultiLineString(lanes), angle, (0, 0))
    lines = [line for lane in turned_back.geoms for line in _flyable(lane, scenario.keep_out)]
    # Equal shares of the length, so a strip may end partway along a lane.
    lengths = np.array([shapely.LineString(line).length for line in lines])
    arms = (lengths.cumsum() - lengths / 2) / lengths.sum() * len(scenario.fleet)
    return Layout(lines, arms.astype(int).tolist())


def spiral(scenario: Scenario, spacing: float) -> Layout:
    """The drones' arms interleave, so that all start at the centre."""
    return _spiral(scenario, spacing, len(scenario.fleet), _datum(scenario))


def double_spiral(scenario: Scenario, spacing: float, centre: Array) -> Layout:
    """Two arms for each drone. It is for when time is too short to see it all, so none overlap."""
    return _spiral(
        scenario, spacing / (1 - _ARC_SAG), 2 * len(scenario.fleet), shapely.Point(centre)
    )


def _spiral(scenario: Scenario, spacing: float, count: int, start: Any) -> Layout:
    pitch = count * spacing * (1 - _ARC_SAG) / (2 * np.pi)

    def arm(number: int, reach: float) -> Array:
        angles = [0.0]
        while (radius := pitch * angles[-1]) < reach + count * spacing:
            angles.append(angles[-1] + np.sqrt(8 * _ARC_SAG * spacing / (radius + count * spacing)))
        return (
            pitch * np.array(angles) * np.exp(1j * (np.array(angles) + 2 * np.pi * number / count))
        )

    return _outwards(scenario, spacing, count, start, arm)


def square(scenario: Scenario, spacing: float) -> Layout:
    """Each drone takes every nth ring, from the centre outwards."""
    count = len(scenario.fleet)

    def arm(number: int, reach: float) -> Array:
        halves = spacing * (np.arange(number, reach / spacing + 1, count) + 0.5)
        return (halves[:, None] * np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j, 1 + 1j])).ravel()

    return _outwards(scenario, spacing, count, _datum(scenario), arm)


PATTERNS: dict[str, Callable[[Scenario, float], Layout]] = {
    "lawnmower": lawnmower,
    "square": square,
    "spiral": spiral,
}


def along_roads(scenario: Scenario) -> list[Array]:
    within = shapely.line_merge(scenario.roads & scenario.area)
    parts = shapely.get_parts(shapely.simplify(within, 5))
    return [line for part in parts if part.length for line in _flyable(part, scenario.keep_out)]


def around_zones(scenario: Scenario, missed: Array) -> list[Array]:
    """Where a zone blocks a lane, the strip beside it is seen from the zone's own rim."""
    reach = scenario.fleet.swath / 2
    if scenario.keep_out.is_empty or not len(missed):
        return []
    rims = scenario.keep_out.buffer(0.5, join_style="mitre").boundary
    points, ring = shapely.get_coordinates(
        shapely.segmentize(shapely.get_parts(rims), reach), return_index=True
    )
    steps = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1)[np.diff(ring) == 0])
    helpful = shapely.STRtree(steps).query(shapely.points(missed), "dwithin", 1.5 * reach)[1]
    joined = shapely.line_merge(shapely.MultiLineString(list(steps[np.unique(helpful)])))
    return [shapely.get_coordinates(part) for part in shapely.get_parts(joined)]


def _datum(scenario: Scenario) -> Any:
    return scenario.area.centroid if scenario.last_known.is_empty else scenario.last_known


def _outwards(
    scenario: Scenario, spacing: float, count: int, start: Any, arm: Callable[[int, float], Array]
) -> Layout:
    reach = np.hypot(*(shapely.get_coordinates(scenario.area) - start.coords[0]).T).max()
    near = scenario.area.buffer(scenario.fleet.swath / 2, join_style="mitre").simplify(1)
    barred = shapely.box(*start.buffer(3 * reach + 200 * spacing).bounds) - near | scenario.keep_out
    lines, arms = list[Array](), list[int]()
    for number in range(count):
        if len(points := arm(number, reach) + complex(start.x, start.y)):
            own = _flyable(shapely.linestrings(points.real, points.imag), barred)
            lines, arms = lines + own, arms + [number] * len(own)
    return Layout(lines, arms)


def _spans(parts: Any) -> list[tuple[float, float]]:
    """The stretches of x that they take up."""
    spans: list[tuple[float, float]] = []
    for left, _, right, _ in sorted(part.bounds for part in parts if part.area > 0):
        if spans and left <= spans[-1][1]:
            left, right = spans[-1][0], max(right, spans.pop()[1])
        spans.append((left, right))
    return spans


def _flyable(line: Any, barred: Any) -> list[Array]:
    """What is left of a line, in its own order and direction."""
    points = shapely.get_coordinates(line)
    steps = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1))
    shapely.prepare(barred)
    lines: list[list[Array]] = []
    for step, start, is_cut in zip(steps, points, shapely.intersects(barred, steps), strict=False):
        kept = shapely.get_parts(step - barred) if is_cut else [step]
        stretches = [shapely.get_coordinates(part) for part in kept if part.length > 1e-6]
        for first, *_, last in sorted(stretches, key=lambda each: np.hypot(*(each[0] - start))):
            if lines and np.array_equal(lines[-1][-1], first):
                lines[-1].append(last)
            else:
                lines.append([first, last])
    return [np.array(line) for line in lines if shapely.LineString(line).length > _SHORTEST]
