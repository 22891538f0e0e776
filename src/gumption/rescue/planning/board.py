"""The search as a routing problem: legs to fly, stops to land at, and the distances between."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import shapely
from scipy.spatial.distance import cdist

from gumption.core.errors import InputError
from gumption.core.kernels import Array
from gumption.rescue.planning.layouts import Layout, along_roads, around_zones
from gumption.rescue.scenarios.ground import Ground
from gumption.rescue.scenarios.scenario import Scenario
from gumption.solve.motion.scene import Scene
from gumption.solve.motion.visibility import VisibilityGraph

_LEGS, _MOST_LEGS = 1000, 6000  # More are shorter, so the time to plan hardly grows with the area.
_STOPS_APART, _MOST_STOPS = 300.0, 40


@dataclass(frozen=True, eq=False)
class Board:
    """Leg i runs from node 2i to node 2i + 1, or back. The stops are the nodes after those."""

    scenario: Scenario
    legs: Sequence[Array]
    arms: Array
    chances: Array

    @cached_property
    def stops(self) -> Array:
        """x, y, when its station is there, and whether that stays. A vehicle's come in order."""
        rows = []
        for station in self.scenario.stations:
            road, speed = station
            count = min(int(np.ceil(road.length / _STOPS_APART)), _MOST_STOPS)
            times = np.linspace(0, road.length / (speed or 1), count + 1)
            places = station.at(times)
            rows.append(np.column_stack([places, times, times == times[-1]]))
        return np.concatenate(rows)

    @cached_property
    def nodes(self) -> Array:
        return np.vstack([*(leg[[0, -1]] for leg in self.legs), self.stops[:, :2]])

    @cached_property
    def lengths(self) -> Array:
        return np.array([np.hypot(*np.diff(leg, axis=0).T).sum() for leg in self.legs])

    @cached_property
    def router(self) -> VisibilityGraph | None:
        """None in an open sky."""
        keep_out = self.scenario.keep_out
        return None if keep_out.is_empty else VisibilityGraph(Scene(keep_out, include=self.nodes))

    @cached_property
    def distances(self) -> Array:
        nodes = self.nodes
        return np.float32(self.router.distances(nodes) if self.router else cdist(nodes, nodes))


def lay_board(scenario: Scenario, ground: Ground, layout: Layout, *, roads: bool) -> Board:
    """With `roads`, there are legs along them too."""
    radius, inside = scenario.fleet.swath / 2, ground.chances > 0
    missed = ground.seen(*passes(layout.lines), radius).by < 0
    rims = around_zones(scenario, ground.points[missed & inside])
    first = along_roads(scenario) if roads else []
    lines = [*first, *layout.lines, *rims]
    if not lines:
        raise InputError(f"No-fly zones leave nowhere in {scenario.name} to fly.")
    arms = [0] * len(first) + layout.arms + [n % len(scenario.fleet) for n in range(len(rims))]
    pieces = _chopped(lines, scenario, ground)
    legs = [leg for own in pieces for leg in own]
    if len(legs) > _MOST_LEGS:
        raise InputError(
            f"{scenario.name} falls into {len(legs):,} legs, and the limit is {_MOST_LEGS:,}. "
            "Split the area, or simplify its zones and roads."
        )
    # Roads have the first claim on what they see, and rims only get what the lanes miss.
    counts = np.cumsum([0, *map(len, pieces)])[[0, len(first), len(lines) - len(rims), -1]]
    nearest = np.full(ground.chances.shape, -1)
    for start, stop in pairwise(counts):
        own = ground.seen(*passes(legs[start:stop]), radius).by
        nearest = np.where((nearest < 0) & (own >= 0), start + own, nearest)
    chances = np.bincount(nearest[nearest >= 0], ground.chances[nearest >= 0], len(legs))
    return Board(scenario, legs, np.repeat(arms, list(map(len, pieces))), chances)


def passes(lines: Sequence[Array]) -> tuple[Array, Array]:
    """Each straight stretch as x, y, x, y, and the line that it belongs to."""
    stretches = [np.hstack([line[:-1], line[1:]]) for line in lines]
    owners = np.repeat(np.arange(len(lines)), np.array(list(map(len, stretches)), int))
    return np.concatenate([np.empty((0, 4)), *stretches]), owners


def _chopped(lines: Sequence[Array], scenario: Scenario, ground: Ground) -> list[list[Array]]:
    """Legs are shortest where a find is likeliest, and none takes much of a battery."""
    fleet = scenario.fleet
    fine = shapely.segmentize(list(map(shapely.LineString, lines)), fleet.swath / 2)
    fine = list(map(shapely.get_coordinates, fine))
    steps = [np.hypot(*np.diff(line, axis=0).T) for line in fine]
    odds = [np.sqrt(0.2 + ground.density_at((line[1:] + line[:-1]) / 2)) for line in fine]
    each = sum(step @ own for step, own in zip(steps, odds, strict=True)) / _LEGS
    longest = max(fleet.swath, min(d.speed * d.usable_seconds for d in fleet.drones) / 12)
    pieces = []
    for line, step, own in zip(fine, steps, odds, strict=True):
        wanted = np.append(0, (step / np.clip(each / own, fleet.swath, longest)).cumsum())
        marks = np.linspace(0, wanted[-1], max(1, round(wanted[-1])) + 1)
        cuts = np.unique(wanted.searchsorted(marks).clip(max=len(step)))
        legs = (shapely.LineString(line[a : b + 1]) for a, b in pairwise(cuts))
        pieces.append([shapely.get_coordinates(leg.simplify(1e-6)) for leg in legs])
    return pieces
