"""The probabilistic roadmap (Kavraki and others 1996), in the plane or in any dimension."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from gumption.core.errors import InputError
from gumption.core.kernels import Array
from gumption.core.settings import check_at_least, is_finite
from gumption.core.text import Progress, duration
from gumption.solve.budgets import Budget, LimitError, silent, status_after, why_stopped
from gumption.solve.compiling import spending
from gumption.solve.motion.network import Finding, Network, shortcut
from gumption.solve.motion.reading import numbers_in, spelled
from gumption.solve.motion.scene import Scene, length_of
from gumption.solve.motion.walls import are_clear
from gumption.solve.outcomes import Outcome, shown

_FIRST_SAMPLES, _MOST_SAMPLES, _NEIGHBOURS = 500, 256_000, 12
_SECONDS = 60.0


@dataclass(frozen=True)
class _Space:
    sample: Callable[[int], Array]
    """Those of this many random points that are free."""
    are_clear: Callable[[Array, Array], Array]
    is_lazy: bool
    """Whether an edge is tested only once a way needs it (Bohlin and Kavraki 2000)."""
    first_samples: int = _FIRST_SAMPLES


@dataclass(frozen=True, repr=False, kw_only=True)
class Motion(Outcome):
    path: Array
    """Its points in rows, or None."""
    resolution: float
    checks: int
    seconds: float
    stopped_by: str

    @property
    def status(self) -> str:
        return status_after(self.stopped_by) if self.path is None else "solved"

    @property
    def length(self) -> float | None:
        return None if self.path is None else length_of(self.path)

    @property
    def verdict(self) -> str:
        effort = f"It tested {self.checks:,} points in {duration(self.seconds)}."
        if self.path is None:
            return (
                f"Found no path, though there may be one. {effort} {why_stopped(self.stopped_by)}"
            )
        checked = f"tested every {self.resolution:.3g} along its way"
        return f"Found a path of length {shown(self.length)}, {checked}. {effort}"

    def details(self) -> dict[str, Any]:
        path = None if self.path is None else self.path.tolist()
        return {"length": self.length, "path": path, "checks": self.checks, "seconds": self.seconds}


def roadmap(
    is_free: Callable[[Array], bool],
    start: Any,
    goal: Any,
    bounds: Any,
    *,
    resolution: float | None = None,
    seed: int = 0,
    limit: int | None = None,
    seconds: float | None = None,
    progress: Progress = silent,
) -> Motion:
    """A path through the points for which `is_free` holds. `bounds` has each axis's (low, high).

    Each move is tested at steps of `resolution` or less, by default a thousandth of the bounds'
    diagonal. It cannot see anything thinner than that.
    """
    check_at_least(seed=(seed, 0), limit=(limit, 1))
    low, high = np.reshape([numbers_in(axis, "bounds", "LOW,HIGH") for axis in bounds], (-1, 2)).T
    if not (len(low) and (low < high).all()):
        raise InputError("bounds needs a (low, high) for each axis, with low below high.")
    step = math.dist(low, high) / 1000 if resolution is None else resolution
    if not (is_finite(step) and step > 0):
        raise InputError(f"resolution must be a number above 0, not {resolution!r}.")
    names, ends = ",".join(f"Q{axis + 1}" for axis in range(len(low))), []
    for name, given in (("The start", start), ("The goal", goal)):
        ends.append(end := numbers_in(given, name, names))
        if (end < low).any() or (end > high).any():
            raise InputError(f"{name} {spelled(end)} is outside the bounds.")
        if not is_free(end.copy()):
            raise InputError(f"{name} {spelled(end)} is inside an obstacle: is_free says no.")
    random, budget = np.random.default_rng(seed), Budget(seconds, progress, _SECONDS)
    checks, way = 0, None

    def tested(point: Array) -> bool:
        nonlocal checks
        if not (checks := checks + 1) % 64:
            budget.check(f"prm: {checks:,} points tested")
        return bool(is_free(point.copy()))

    def sample(count: int) -> Array:
        points = random.uniform(low, high, (count, len(low)))
        return points[list(map(tested, points))]

    def can_move(first: Array, last: Array) -> bool:
        """Coarse steps first, since they find most collisions."""
        count = math.ceil(math.dist(first, last) / step)
        places = sorted(range(1, count), key=lambda place: -(place & -place))
        return all(tested(first + (last - first) * place / count) for place in places)

    space = _Space(sample, np.vectorize(can_move, [bool], signature="(n),(n)->()"), is_lazy=True)
    with spending(budget):
        way = _search(space, np.array(ends), budget, limit).way
    effort: dict[str, Any] = {"checks": checks, "seconds": budget.clock.counted}
    return Motion(path=way, resolution=step, stopped_by=budget.stopped_by, **effort)


def plan(
    scene: Scene, start: Array, goal: Array, budget: Budget, limit: int | None, seed: int
) -> Finding:
    random, region = np.random.default_rng(seed), scene.region(start)
    low, high = np.reshape(region.bounds, (2, 2))
    corners = shapely.get_coordinates(region)
    shapely.prepare(region)

    def sample(count: int) -> Array:
        """A third lie near corners, at all distances, which is where the narrow doors are."""
        points, some = random.uniform(low, high, (count, 2)), count // 3
        spreads = scene.size * 10 ** random.uniform(-4.5, -1.5, (some, 1))
        points[:some] = random.normal(random.choice(corners, some), spreads)
        return points[shapely.contains_xy(region, *points.T)]

    first = _FIRST_SAMPLES + min(2 * len(corners), _MOST_SAMPLES // 10)
    space = _Space(sample, partial(are_clear, scene.walls), is_lazy=False, first_samples=first)
    return _search(space, np.array([start, goal]), budget, limit)


def _search(space: _Space, ends: Array, budget: Budget, limit: int | None) -> Finding:
    """The roadmap doubles until it joins the start and the goal, which are its first two points."""
    points, drawn, most = ends, 0, limit or _MOST_SAMPLES
    known: dict[tuple[int, int], bool] = {}
    while drawn < most:
        more = min(max(drawn, space.first_samples), most - drawn)
        points, drawn = np.vstack([points, space.sample(more)]), drawn + more
        edges = _neighbours(points)
        if space.is_lazy:
            usable = np.array([known.get(pair, True) for pair in map(tuple, edges.tolist())])
        else:
            usable = space.are_clear(points[edges[:, 0]], points[edges[:, 1]])
        network = Network(points, edges)
        first, last = (network.links(end, [node]) for node, end in enumerate(ends))
        while (nodes := network.way(first, last, ends[1], usable)) is not None:
            legs = [(min(leg), max(leg)) for leg in pairwise(nodes.tolist())]
            for leg in legs:
                if leg not in known:
                    known[leg] = bool(space.are_clear(points[leg[0]], points[leg[1]]))
                usable[network.edge_between(*leg)] = known[leg]
            if all(map(known.get, legs)):
                return Finding(shortcut(space.are_clear, points[nodes]), points[edges[usable]])
            budget.check(f"prm: {len(points):,} points")
        budget.check(f"prm: {len(points):,} points")
    raise LimitError("--limit")


def _neighbours(points: Array) -> Array:
    """Each pair once, lower first."""
    count = min(_NEIGHBOURS + points.shape[1], len(points))
    others = KDTree(points).query(points, count)[1]
    own = np.arange(len(points))[:, None]
    pairs = np.minimum(own, others) * len(points) + np.maximum(own, others)
    return np.column_stack(np.divmod(np.unique(pairs[own != others]), len(points)))
