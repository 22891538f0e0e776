"""From a schedule to the waypoints that are flown.

Drones are kept apart whatever their timing. Each cruises at a height of its own, climbs over a
pad of its own, and steers round the pads of those that fly higher.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import shapely

from gumption.core.errors import InputError
from gumption.core.kernels import Array
from gumption.rescue.planning.board import Board
from gumption.rescue.planning.dispatch import HOVER, SEARCH, TAKE_OFF
from gumption.rescue.planning.radio import Trajectory
from gumption.rescue.planning.schedules import turning_seconds
from gumption.rescue.scenarios.fleet import CLIMB
from gumption.rescue.scenarios.scenario import MARGIN, Scenario, kept_out
from gumption.solve.motion.scene import Scene
from gumption.solve.motion.visibility import VisibilityGraph

_STRAIGHT = 0.05
_PAD_RINGS = 12


@dataclass(frozen=True, eq=False)
class Sortie:
    """One battery. It climbs at its first point, and comes down at its last."""

    drone: int
    start: float
    altitude: float
    speed: float
    points: Array
    holds: Array
    """Seconds of hovering at each point, as a relay."""

    @property
    def arrivals(self) -> Array:
        legs = np.hypot(*np.diff(self.points, axis=0).T) / self.speed
        waits = np.append(0, turning_seconds(self.points)) + self.holds[:-1]
        return self.start + self.altitude / CLIMB + np.append(0, (legs + waits).cumsum())

    @property
    def end(self) -> float:
        return float(self.arrivals[-1] + self.altitude / CLIMB)


def spell_out(board: Board, moves: Array) -> tuple[list[Sortie], float]:
    """Also the most seconds by which any runs over its place in the schedule."""
    flights = np.split(moves, np.flatnonzero(moves["kind"] == TAKE_OFF))[1:]
    fleet, pads = board.scenario.fleet, _pads(board, flights)
    sorties, overrun = [], 0.0
    for drone in range(len(fleet)):
        higher = [pad for (owner, _), pad in pads.items() if owner > drone]
        sky = _Sky(board, higher)
        for flight in (each for each in flights if each["drone"][0] == drone):
            ends = pads[drone, flight["node"][0]], pads[drone, flight["node"][-1]]
            points, holds = _route(board, flight, ends, sky)
            start, speed = float(flight["time"][0]), fleet.drones[drone].speed
            sorties.append(Sortie(drone, start, fleet.altitude(drone), speed, points, holds))
            overrun = max(overrun, sorties[-1].end - flight["time"][-1])
    return sorties, overrun


def trajectories(scenario: Scenario, sorties: Sequence[Sortie]) -> list[Trajectory]:
    def knots(sortie: Sortie) -> Array:
        arrivals = sortie.arrivals
        times = np.column_stack([arrivals, arrivals + sortie.holds]).ravel()
        times[[0, -1]] = sortie.start, sortie.end
        return np.column_stack([times, sortie.points.repeat(2, axis=0), times == times[-1]])

    each = (
        np.vstack([np.empty((0, 4)), *(knots(s) for s in sorties if s.drone == drone)])
        for drone in range(len(scenario.fleet))
    )
    return [Trajectory(own[:, 0], own[:, 1:3], own[:, 3] > 0) for own in each]


class _Sky:
    """Where one drone may fly. Near a pad it may use a part of the zones' margin."""

    def __init__(self, board: Board, pads: list[Array]) -> None:
        scenario, self._board = board.scenario, board
        half, spots = scenario.fleet.airspace.separation_m + 0.5, np.reshape(pads, (-1, 2))
        self._columns = shapely.union_all(shapely.box(*(spots - half).T, *(spots + half).T))
        self._barred = self._columns | kept_out(scenario.zones, MARGIN / 3)
        self._blocking = scenario.keep_out.buffer(-1e-3)
        shapely.prepare([self._columns, self._blocking])

    def way(self, points: Array) -> Array:
        """Through these points, or as near as it may go."""
        if self._board.router:
            points = _mended(points, self._blocking, self._board.router)
        if not self._columns.intersects(shapely.LineString(points)):
            return points
        points, rim = points.copy(), self._barred.buffer(0.01).boundary
        for index in np.flatnonzero(shapely.intersects_xy(self._columns, *points.T)):
            points[index] = shapely.shortest_line(rim, shapely.Point(points[index])).coords[0]
        return _mended(points, self._columns, self._router)

    @cached_property
    def _router(self) -> VisibilityGraph:
        around = shapely.get_coordinates(
            shapely.multipoints(self._board.nodes).envelope.buffer(500)
        )
        return VisibilityGraph(Scene(self._barred, include=around))


def _mended(points: Array, barred: Any, router: VisibilityGraph) -> Array:
    steps = np.stack([points[:-1], points[1:]], axis=1)
    blocked = shapely.intersects(barred, shapely.linestrings(steps))
    ways = (router.path(*step) if cut else step for step, cut in zip(steps, blocked, strict=True))
    return np.vstack([points[:1], *(way[1:] for way in ways)])


def _route(
    board: Board, flight: Array, ends: tuple[Array, Array], sky: _Sky
) -> tuple[Array, Array]:
    halves, hold = [[ends[0]]], 0.0
    for before, move in pairwise(flight[:-1]):
        if move["kind"] == SEARCH:
            halves[-1] += list(board.legs[move["node"] // 2][:: 1 if move["node"] % 2 else -1])
        elif move["kind"] == HOVER:
            halves[-1].append(post := board.nodes[move["node"]])
            halves, hold = [*halves, [post]], move["time"] - before["time"]
    halves[-1].append(ends[1])
    lines = (shapely.LineString(sky.way(np.array(half))) for half in halves)
    out, *back = (shapely.get_coordinates(line.simplify(_STRAIGHT)) for line in lines)
    points = np.vstack([out, *(each[1:] for each in back)])
    return points, hold * (np.arange(len(points)) == len(out) - 1)


def _pads(board: Board, flights: Sequence[Array]) -> dict[tuple[int, int], Array]:
    """For each drone at each stop that it uses, the nearest free point of a lattice."""
    scenario, first = board.scenario, board.nodes[2 * len(board.legs)]
    pitch = 3 * scenario.fleet.airspace.separation_m
    offsets = np.indices((2 * _PAD_RINGS + 1,) * 2).reshape(2, -1).T - _PAD_RINGS
    offsets = offsets[np.hypot(*offsets.T).argsort(kind="stable")]
    owners: dict[tuple[int, ...], int] = {}
    pads = {}
    for drone, node in sorted(
        {(f["drone"][0], f["node"][end]) for f in flights for end in (0, -1)}
    ):
        stop = board.nodes[node]
        for cell in offsets + np.rint((stop - first) / pitch).astype(int):
            is_clear = not scenario.keep_out.intersects(
                shapely.LineString([stop, first + pitch * cell])
            )
            if is_clear and owners.setdefault(tuple(cell), drone) == drone:
                pads[drone, node] = first + pitch * cell
                break
        else:
            raise InputError(f"The fleet has no room to land at {scenario.frame.spelled(stop)}.")
    return pads
