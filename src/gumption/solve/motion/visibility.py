"""The shortest path, which bends only at corners and only grazes them (Nilsson 1969)."""

import math
from typing import Any

import numpy as np

from gumption.core.errors import InputError
from gumption.core.kernels import Array, helper, kernel
from gumption.core.text import Progress
from gumption.solve.budgets import Budget, LimitError, silent
from gumption.solve.motion.network import Finding, Network
from gumption.solve.motion.reading import numbers_in
from gumption.solve.motion.scene import Scene, length_of
from gumption.solve.motion.walls import Walls, are_clear, is_clear

_FIRST_CORNERS, _MOST_EDGES = 64, 20_000_000


class VisibilityGraph:
    """Built once, for many shortest paths in one scene."""

    def __init__(self, scene: Scene, limit: int = _MOST_EDGES, progress: Progress = silent) -> None:
        self.scene, self._corners = scene, _convex_corners(scene)
        try:
            self._network = _connect(scene, self._corners, Budget(None, progress), limit)
        except LimitError:
            raise InputError(f"The graph has over {limit:,} edges. Raise limit.") from None

    def path(self, start: Any, goal: Any) -> Array:
        """The shortest path's points, in rows. None if there is no path."""
        start, goal = numbers_in(start, "The start", "X,Y"), numbers_in(goal, "The goal", "X,Y")
        first, last = self.scene.admit(start, "The start"), self.scene.admit(goal, "The goal")
        way = _shortest(self.scene, self._corners, self._network, first, last)
        return None if way is None else self.scene.verified(start, way, goal)

    def distances(self, points: Any) -> Array:
        """The shortest path's length between each two points. Infinite where there is none."""
        given = np.reshape([numbers_in(point, "A point", "X,Y") for point in points], (-1, 2))
        points = np.reshape([self.scene.admit(point, "The point") for point in given], (-1, 2))
        seen = [_seen_from(self.scene, self._corners, point) for point in points]
        owners = np.repeat(np.arange(len(points)), list(map(len, seen)))
        corners = np.concatenate([np.empty(0, np.int64), *seen])
        last_legs = np.hypot(*(self._network.points[corners] - points[owners]).T)
        lengths = np.empty((len(points), len(points)))
        for row, point, nodes in zip(lengths, points, seen, strict=True):
            direct = are_clear(self.scene.walls, point, points)
            row[:] = np.where(direct, np.hypot(*(points - point).T), math.inf)
            if not direct.all():
                to_corners = self._network.spread(self._network.links(point, nodes))
                np.minimum.at(row, owners, to_corners[corners] + last_legs)
        steps = np.hypot(*(points - given).T)
        return lengths + (steps[:, None] + steps) * (lengths > 0)


def plan(
    scene: Scene, start: Array, goal: Array, budget: Budget, limit: int | None, seed: int
) -> Finding:
    """A path of length L stays in an ellipse, so it looks first at the corners nearest the line."""
    corners = _convex_corners(scene)
    detours = np.hypot(*(corners[:2].T - start).T) + np.hypot(*(corners[:2].T - goal).T)
    order, count = detours.argsort(kind="stable"), _FIRST_CORNERS
    while True:
        near = np.ascontiguousarray(corners[:, order[:count]])
        network = _connect(scene, near, budget, limit or _MOST_EDGES)
        way = _shortest(scene, near, network, start, goal)
        length = math.inf if way is None else length_of(way)
        needed = int(np.count_nonzero(detours < length))
        if needed <= count:
            return Finding(way, network.points[network.edges])
        count = min(needed, 3 * count)


def _convex_corners(scene: Scene) -> Array:
    """In columns: a corner's x and y, and the directions of its two edges."""
    points, _, behind, ahead = scene.outline
    juts = behind[:, 0] * ahead[:, 1] > behind[:, 1] * ahead[:, 0]
    return np.ascontiguousarray(np.hstack([points, behind, ahead])[juts].T)


def _connect(scene: Scene, corners: Array, budget: Budget, most: int) -> Network:
    count, total = corners.shape[1], 0
    parts, grazed = [np.empty((0, 2), np.int32)], np.empty(count, np.bool_)
    found, done = np.empty((64 * count, 2), np.int32), 0
    while done < count:
        done, added = _find_edges(scene.walls, corners, done, grazed, found)
        parts.append(found[:added].copy())
        if (total := total + added) > most:
            raise LimitError("--limit")
        budget.check(f"visibility: {done:,} of {count:,} corners")
    return Network(corners[:2].T.copy(), np.concatenate(parts))


def _shortest(scene: Scene, corners: Array, network: Network, start: Array, goal: Array) -> Array:
    if are_clear(scene.walls, start, goal):
        return np.array([start, goal])
    first, last = (network.links(end, _seen_from(scene, corners, end)) for end in (start, goal))
    nodes = network.way(first, last, goal)
    return None if nodes is None else np.vstack([start, network.points[nodes], goal])


def _seen_from(scene: Scene, corners: Array, point: Array) -> Array:
    seen = np.empty(corners.shape[1], np.bool_)
    _look_around(scene.walls, corners, point[0], point[1], seen)
    return np.flatnonzero(seen)


@kernel
def _find_edges(
    walls: Walls, corners: Array, first: int, grazed: Array, found: Array
) -> tuple[int, int]:
    """From some corners to the later ones. It returns the next corner, and how many it found."""
    count, added = corners.shape[1], 0
    last = min(count, first + 256)
    for corner in range(first, last):
        if added + count > len(found):
            return corner, added
        x, y = corners[0, corner], corners[1, corner]
        for other in range(np.uint64(corner + 1), np.uint64(count)):  # This loop vectorises.
            dx, dy = corners[0, other] - x, corners[1, other] - y
            grazed[other] = _grazes(corners, corner, dx, dy) & _grazes(corners, other, dx, dy)
        for to in range(corner + 1, count):
            if grazed[to] and is_clear(walls, x, y, corners[0, to], corners[1, to]):
                found[added, 0], found[added, 1], added = corner, to, added + 1
    return last, added


@kernel
def _look_around(walls: Walls, corners: Array, x: float, y: float, seen: Array) -> None:
    for corner in range(len(seen)):
        to_x, to_y = corners[0, corner], corners[1, corner]
        grazes = _grazes(corners, corner, to_x - x, to_y - y)
        seen[corner] = grazes and is_clear(walls, x, y, to_x, to_y)


@helper
def _grazes(corners: Array, corner: Any, dx: float, dy: float) -> Any:
    """Whether both of its edges lie on one side of a line in this direction."""
    behind = dx * corners[3, corner] - dy * corners[2, corner]
    ahead = dx * corners[5, corner] - dy * corners[4, corner]
    return behind * ahead >= -1e-12 * (dx * dx + dy * dy)
