"""The path with the most clearance, along the lines that lie midway between obstacles.

Those are approximated by the Voronoi diagram of points on the obstacles' edges, which stand closer
together where the free space is narrow.
"""

import bisect
import math

import numpy as np
import shapely
from scipy.spatial import KDTree, Voronoi

from gumption.core.kernels import Array
from gumption.solve.budgets import Budget, LimitError
from gumption.solve.motion.network import Finding, Network
from gumption.solve.motion.scene import Scene
from gumption.solve.motion.walls import are_clear

_MOST_SITES = 500_000
_COARSEST, _FINEST = 1 / 100, 1 / 400  # Spacings, as shares of the world. The second can shrink.
_AS_WIDE = 0.98  # Passages within this share of the widest count as equal to it.


def plan(
    scene: Scene, start: Array, goal: Array, budget: Budget, limit: int | None, seed: int
) -> Finding:
    finest, best = _FINEST * scene.size, Finding(None, None)
    while len(sites := _sites(scene, finest, limit or _MOST_SITES)):
        budget.check(f"voronoi: {len(sites):,} points on the obstacles")
        found, clearance = _widest(scene, sites, start, goal)
        best = best if found.way is None else found
        if clearance >= finest or finest < 1e-8 * scene.size:
            break
        finest /= 4
    if best.way is None:
        raise LimitError("--limit")
    return best


def _sites(scene: Scene, finest: float, most: int) -> Array:
    """Each edge is halved until a disc four times as wide fits beside it. None if too many."""
    sites, following, *_ = scene.outline
    firsts, steps = sites, sites[following] - sites
    while len(firsts):
        if len(sites) > most:
            return sites[:0]
        lengths = np.hypot(*steps.T)
        room = KDTree(sites).query(firsts + steps / 2 + 2 * steps[:, ::-1] * (-1, 1))[0]
        long = (lengths > finest) & ((room < 2 * lengths) | (lengths > _COARSEST * scene.size))
        firsts, steps = firsts[long], steps[long] / 2
        sites = np.vstack([sites, firsts + steps])
        firsts, steps = np.vstack([firsts, firsts + steps]), np.vstack([steps, steps])
    return sites


def _widest(scene: Scene, sites: Array, start: Array, goal: Array) -> tuple[Finding, float]:
    """Of the ways whose narrowest place is widest, the shortest; and its clearance."""
    centre = sites.mean(axis=0)
    afar = scene.size * np.array([(-3, -3), (3, -3), (3, 3), (-3, 3)])  # They close every cell.
    diagram = Voronoi(np.vstack([sites - centre, afar]))
    points, edges = diagram.vertices + centre, np.array(diagram.ridge_vertices)
    inside = np.append(shapely.contains_xy(scene.free, *points.T), False)
    kept = np.flatnonzero(inside[edges].all(axis=1))
    kept = kept[are_clear(scene.walls, points[edges[kept, 0]], points[edges[kept, 1]])]
    network, segments = Network(points, edges[kept]), points[edges[kept]]
    nearest = shapely.points(diagram.points[diagram.ridge_points[kept, 0]] + centre)
    rooms = shapely.distance(nearest, shapely.linestrings(segments))

    def links(end: Array) -> Array:
        """To the corners of its cell that lead away from the nearest obstacle."""
        site = np.hypot(*(sites - end).T).argmin()
        nodes = np.array(diagram.regions[diagram.point_region[site]], np.int64)
        nodes = nodes[inside[nodes] & are_clear(scene.walls, end, points[nodes])]
        gains = (points[nodes] - end) @ (end - sites[site])
        return network.links(end, nodes[gains >= min(0, gains.max(initial=-math.inf))])

    first, last, levels = links(start), links(goal), np.unique(rooms)

    def way(level: float) -> Array:
        return network.way(first, last, goal, rooms >= level)

    passable = bisect.bisect(levels, False, key=lambda level: way(level) is None)
    if not passable:
        return Finding(None, segments), 0.0
    clearance = float(levels[passable - 1])
    return Finding(np.vstack([start, points[way(_AS_WIDE * clearance)], goal]), segments), clearance
