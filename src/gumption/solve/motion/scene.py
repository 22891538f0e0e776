"""Where a robot's centre may be."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import shapely

from gumption.core.errors import InputError
from gumption.core.kernels import Array
from gumption.core.settings import is_finite
from gumption.solve.motion.reading import LARGEST, numbers_in, read_obstacles, spelled
from gumption.solve.motion.walls import filed

_MARGIN = 0.1  # Of the scene's longer side.
_ARC_SIDES = 16  # In a quarter turn.
_ARC_GROWTH = 1 / math.cos(0.75 * math.pi / 2 / _ARC_SIDES)  # So that even a chord keeps clear.

# Shares of the scene's size: a gap that counts as shut, a slip that counts as rounding, and less.
_SHUT, _ROUNDING, _INSET = 1e-8, 1e-9, 1e-11


class Outline(NamedTuple):
    """Each vertex of the free space, which lies to the left of the way ahead."""

    points: Array
    following: Array
    """The next vertex's row."""
    behind: Array
    ahead: Array
    """Unit vectors towards the vertices before and after."""


class Scene:
    """Obstacles, grown by a robot's radius. A path may touch them, but never pass between two
    that touch each other.

    `bounds` is left, bottom, right and top. With none, the world is the obstacles and any points
    to `include`, with a margin.
    """

    def __init__(
        self,
        obstacles: Any,
        *,
        bounds: Any = None,
        radius: float = 0.0,
        include: Any = (),
        max_vertices: int | None = None,
    ) -> None:
        if not (is_finite(radius) and 0 <= radius < LARGEST):
            raise InputError(f"--radius must be a number of at least 0, not {radius!r}.")
        parts, self.radius = read_obstacles(obstacles, max_vertices), float(radius)
        points = np.vstack([shapely.get_coordinates(parts), np.reshape(include, (-1, 2))])
        self.bounds = _given_bounds(bounds) if bounds is not None else _around(points, radius)
        self.size = float((self.bounds[2:] - self.bounds[:2]).max())
        self._scale = max(self.size, np.abs(self.bounds).max() / 100)
        thin = shapely.get_dimensions(parts) < 2
        parts[thin] = shapely.buffer(
            parts[thin], _SHUT * self._scale, cap_style="square", quad_segs=1
        )
        self.obstacles = shapely.disjoint_subset_union_all(parts)
        grown = self.obstacles
        if radius:
            grown = shapely.buffer(grown, radius * _ARC_GROWTH, quad_segs=_ARC_SIDES)
        self.free = _with_gaps_shut(shapely.box(*self.bounds) - grown, _SHUT * self._scale)
        if self.free.is_empty:
            raise InputError("The obstacles fill the whole world. Widen --bounds.")
        shapely.prepare([self.free, self.obstacles])
        self.outline = _outline(self.free)
        self.walls = filed(_inset_edges(self.outline, _INSET * self._scale))

    def admit(self, point: Array, name: str) -> Array:
        """The point itself, or the free one beside it if only rounding or an arc shuts it out."""
        if shapely.intersects_xy(self.free, *point):
            return point
        spot, slack = shapely.Point(point), _ROUNDING * self._scale
        step = shapely.shortest_line(self.free, spot)
        fits = self.obstacles.distance(spot) >= self.radius - slack
        if fits and step.length <= slack + 2 * (_ARC_GROWTH - 1) * self.radius:
            return shapely.get_coordinates(step)[0]
        if (point < self.bounds[:2]).any() or (point > self.bounds[2:]).any():
            fault = f"is outside the world, {spelled(self.bounds)}. Widen --bounds"
        elif self.obstacles.contains(spot):
            fault = "is inside an obstacle. Move it"
        elif self.radius:
            room = self.obstacles.distance(spot)
            fault = f"is {room:.4g} from an obstacle, too near for --radius {self.radius:g}"
        else:
            fault = "is where obstacles touch, so its side of them is unclear. Move it a little"
        raise InputError(f"{name} {spelled(point)} {fault}.")

    def region(self, point: Array) -> Any:
        """The part of the free space that can be reached from an admitted point."""
        if len(self._regions) == 1:
            return self._regions[0]
        return self._regions[shapely.distance(self._regions, shapely.Point(point)).argmin()]

    def verified(self, start: Array, way: Array, goal: Array) -> Array:
        """The whole path, from a way between admitted points. Shapely checks it, not our rays."""
        if not self._roomy.covers(shapely.linestrings(way)):
            raise RuntimeError("A planned path crosses an obstacle. Please report this fault.")
        points = np.vstack([start, way, goal])
        moves = np.abs(np.diff(points, axis=0)).max(axis=1) > _ROUNDING * self._scale
        return np.vstack([start, points[1:][moves][:-1], goal])

    def clearance(self, path: Array) -> float | None:
        """The least distance from a path to the obstacles as they were given."""
        if self.obstacles.is_empty:
            return None
        return float(self.obstacles.distance(shapely.linestrings(path)))

    @cached_property
    def _regions(self) -> Array:
        return shapely.get_parts(self.free)

    @cached_property
    def _roomy(self) -> Any:
        roomy = shapely.buffer(self.free, _ROUNDING * self._scale, join_style="mitre")
        shapely.prepare(roomy)
        return roomy


def length_of(path: Array) -> float:
    return math.fsum(np.linalg.norm(np.diff(path, axis=0), axis=1))


def _given_bounds(given: Any) -> Array:
    bounds = numbers_in(given, "--bounds", "LEFT,BOTTOM,RIGHT,TOP")
    if (bounds[:2] >= bounds[2:]).any():
        raise InputError(f"--bounds {spelled(bounds)} is empty. It is LEFT,BOTTOM,RIGHT,TOP.")
    return bounds


def _around(points: Array, radius: float) -> Array:
    if not len(points):
        raise InputError("A scene with no obstacles needs --bounds.")
    margin = (_MARGIN * np.ptp(points, axis=0).max() or 1.0) + 2 * radius
    return np.concatenate([points.min(axis=0) - margin, points.max(axis=0) + margin])


def _with_gaps_shut(free: Any, width: float) -> Any:
    """Plug each vertex that lies on an edge other than its own two. A slit has one at each end."""
    if free.is_empty:
        return free
    points, following, *_ = _outline(free)
    edges = shapely.STRtree(shapely.linestrings(np.stack([points, points[following]], axis=1)))
    near = edges.query(shapely.points(points), "dwithin", width / 2)[0]
    pinches = np.unique(points[np.bincount(near, minlength=len(points)) > 2], axis=0)
    if not len(pinches):
        return free
    return free - shapely.union_all(shapely.box(*(pinches - width).T, *(pinches + width).T))


def _outline(free: Any) -> Outline:
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(free)))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    moves_on = (np.diff(points, axis=0) != 0).any(axis=1) & (np.diff(ring) == 0)
    points, ring = points[:-1][moves_on], ring[:-1][moves_on]
    following = np.arange(1, len(points) + 1)
    lasts = np.flatnonzero(np.diff(ring, append=-1))
    following[lasts] = np.append(0, lasts[:-1] + 1)
    ahead = points[following] - points
    ahead /= np.hypot(*ahead.T)[:, None]
    behind = np.empty_like(ahead)
    behind[following] = -ahead
    return Outline(points, following, behind, ahead)


def _inset_edges(outline: Outline, depth: float) -> Array:
    """Just inside the obstacles, so that a ray along an edge or from a corner meets nothing."""
    points, following, behind, ahead = outline
    mitre = np.maximum(1 - (ahead * behind).sum(axis=1, keepdims=True), 1e-3)
    inset = points + depth * (ahead - behind)[:, ::-1] * (1, -1) / mitre
    return np.hstack([inset, inset[following]])
