"""The ground as sample points, each with its chance of holding the missing person."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from gumption.core.errors import InputError
from gumption.core.files import TableSource
from gumption.core.kernels import Array, kernel
from gumption.rescue.scenarios.scenario import Scenario

_MOST_CELLS = 500_000
_ROAD_REACH, _ROAD_FAVOUR = 25.0, 6.0
_MEDIAN_IN_SCALES = 1.678  # Of the distance, where the density falls off exponentially.
_DOUBT = 0.02  # The chance that all that is known is wrong.


class Sightings(NamedTuple):
    """For each cell, the best of the passes that saw it."""

    rank: Array
    """Its time, or its distance. Infinite if there was none."""
    by: Array
    is_shared: Array
    """Whether passes with different owners saw it."""


@dataclass(frozen=True, eq=False)
class Ground:
    """One point in each cell of a grid, placed at random so that no lane lines up with them."""

    corner: Array
    cell: float
    points: Array
    """By column and row."""
    chances: Array
    """They sum to one, and are zero only outside the area."""

    def density_at(self, points: Array) -> Array:
        """One on average."""
        cells = ((points - self.corner) // self.cell).astype(int)
        column, row = cells.clip(0, np.subtract(self.chances.shape, 1)).T
        return self.chances[column, row] * np.count_nonzero(self.chances)

    def heart(self, square_metres: float) -> Array:
        """The middle of the likeliest ground of that size. Cells that tie are all taken."""
        ranked = np.sort(self.chances[self.chances > 0])[::-1]
        least = ranked[min(int(square_metres / self.cell**2), len(ranked) - 1)]
        return self.points[self.chances >= least].mean(axis=0)

    def seen(self, passes: Array, owners: Array, radius: float, times: Array = None) -> Sightings:
        """`passes` are straight: x, y, x, y. With `times` the first wins, or else the nearest."""
        shape = self.chances.shape
        seen = Sightings(np.full(shape, np.inf), np.full(shape, -1), np.zeros(shape, bool))
        spans = np.zeros((0, 2)) if times is None else np.ascontiguousarray(times, float)
        local = np.ascontiguousarray(passes - np.tile(self.corner, 2))
        _sweep(self.points - self.corner, self.cell, local, owners, spans, radius, seen)
        return seen


def lay_ground(scenario: Scenario, likelihood: TableSource | None, spread_km: float) -> Ground:
    corner, far = np.reshape(scenario.area.bounds, (2, 2))
    cell = min(scenario.fleet.swath / 4, np.sqrt(scenario.area.area / 10_000))
    cell = float(max(cell, np.sqrt(np.prod(far - corner) / _MOST_CELLS)))
    cells = np.indices(np.ceil((far - corner) / cell).astype(int)).transpose(1, 2, 0)
    points = corner + cell * (cells + np.random.default_rng(0).random(cells.shape))
    shapely.prepare(scenario.area)
    if not (inside := shapely.contains_xy(scenario.area, *points.transpose(2, 0, 1))).any():
        raise InputError(f"The parts of {scenario.name} are too small for how far apart they are.")
    own, odds = points[inside], np.ones(inside.sum())
    if not scenario.last_known.is_empty:
        distances = np.hypot(*(own - scenario.last_known.coords[0]).T)
        odds *= np.exp((distances.min() - distances) * _MEDIAN_IN_SCALES / (1000 * spread_km))
    if not scenario.roads.is_empty:
        shapely.prepare(verges := scenario.roads.buffer(_ROAD_REACH, quad_segs=2))
        odds *= np.where(shapely.contains_xy(verges, *own.T), _ROAD_FAVOUR, 1)
    if likelihood is not None:
        odds *= _mapped(likelihood, scenario, own)
    if not odds.sum():
        raise InputError("--likelihood is zero all over the area. Are lat and lon swapped?")
    chances = np.zeros(inside.shape)
    chances[inside] = (1 - _DOUBT) * odds / odds.sum() + _DOUBT / len(odds)
    return Ground(corner, cell, points, chances)


def _mapped(source: TableSource, scenario: Scenario, points: Array) -> Array:
    """Each row's value holds out to about the rows' usual spacing."""
    from scipy.spatial import KDTree

    from gumption.core.tables import read_table

    table = read_table(source)
    spellings = ("lon", "lng", "long", "longitude"), ("lat", "latitude")
    names = [
        table.find(*each) for each in (*spellings, ("probability", "likelihood", "weight", "p"))
    ]
    if None in names or len(table) < 2:
        raise InputError(f"{table.source} needs two rows or more of lat, lon and probability.")
    longitudes, latitudes, values = (table.numbers(str(name)) for name in names)
    if (unfit := (np.abs(latitudes) > 90) | (np.abs(longitudes) > 360) | (values < 0)).any():
        raise InputError(f"{table.where(int(unfit.argmax()))}: a value is out of range.")
    tree = KDTree(scenario.frame.metres(np.column_stack([longitudes, latitudes])))
    spacing = np.median(tree.query(tree.data, 2)[0][:, 1])
    nearest = tree.query(points, distance_upper_bound=max(1.5 * spacing, scenario.fleet.swath))[1]
    return np.append(values, 0)[nearest]


@kernel
def _sweep(
    points: Array,
    cell: float,
    passes: Array,
    owners: Array,
    times: Array,
    radius: float,
    seen: Sightings,
) -> None:
    for index in range(len(passes)):
        x, y = passes[index, 0], passes[index, 1]
        dx, dy = passes[index, 2] - x, passes[index, 3] - y
        square = max(dx * dx + dy * dy, 1e-9)
        first = max(0, int((min(x, x + dx) - radius) / cell))
        for column in range(first, min(len(points), int((max(x, x + dx) + radius) / cell) + 1)):
            enters = min(max((column * cell - radius - x) / (dx or 1e-9), 0), 1)
            leaves = min(max(((column + 1) * cell + radius - x) / (dx or 1e-9), 0), 1)
            low = max(0, int((y + min(enters * dy, leaves * dy) - radius) / cell))
            high = int((y + max(enters * dy, leaves * dy) + radius) / cell) + 1
            for row in range(low, min(points.shape[1], high)):
                east, north = points[column, row, 0] - x, points[column, row, 1] - y
                share = min(max((east * dx + north * dy) / square, 0), 1)
                rank = (east - share * dx) ** 2 + (north - share * dy) ** 2
                if rank > radius * radius:
                    continue
                if len(times):
                    rank = times[index, 0] + share * (times[index, 1] - times[index, 0])
                seen.is_shared[column, row] |= 0 <= seen.by[column, row] != owners[index]
                if rank < seen.rank[column, row]:
                    seen.rank[column, row], seen.by[column, row] = rank, owners[index]
