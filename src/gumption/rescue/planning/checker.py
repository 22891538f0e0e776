"""An inspection of the mission files themselves. It shares no logic with the planner.

It measures along the ellipsoid, in a projection of its own, and samples the ground afresh.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np
import pyproj
import shapely

_GLOBE = pyproj.Geod(ellps="WGS84")
_TAKE_OFF, _WAYPOINT, _LOITER, _LAND = 22, 16, 19, 21
_SAMPLES, _COVERAGE_SLACK = 20_000, 0.02
_ROUNDING = 0.05  # In metres and in seconds.


class Claim(NamedTuple):
    """Shapes are in degrees, with vertices close enough together to be joined by straight lines."""

    area: Any
    zones: Any
    swath: float
    redundancy: int
    coverage: float
    separation: float
    climb_rate: float
    seconds_a_right_angle: float


class Mission(NamedTuple):
    drone: str
    start: float
    usable_seconds: float
    recharge_seconds: float
    plan: Mapping[str, Any]


class _Flight(NamedTuple):
    mission: Mission
    line: Any
    height: float
    seconds: float


def faults(claim: Claim, missions: Sequence[Mission]) -> list[str]:
    """Every broken constraint."""
    latitude, longitude, _ = missions[0].plan["mission"]["plannedHomePosition"]
    plane = pyproj.Proj(proj="gnom", lat_0=latitude, lon_0=longitude, ellps="WGS84")

    def flat(shape: Any) -> Any:
        return shapely.transform(shape, lambda points: np.column_stack(plane(*points.T)))

    flights = [_flown(mission, claim, flat) for mission in missions]
    return [
        *_batteries(flights),
        *_airspace(flights, flat(claim.zones), flat),
        *_conflicts(flights, claim.separation),
        *_coverage(flights, flat(claim.area), claim),
    ]


def _flown(mission: Mission, claim: Claim, flat: Any) -> _Flight:
    items = mission.plan["mission"]["items"]
    placed = [i for i in items if i["command"] in (_TAKE_OFF, _WAYPOINT, _LOITER, _LAND)]
    latitudes, longitudes, heights = np.transpose([item["params"][4:] for item in placed])
    bearings, _, metres = _GLOBE.inv(longitudes[:-1], latitudes[:-1], longitudes[1:], latitudes[1:])
    bends = np.abs((np.diff(bearings[metres > _ROUNDING]) + 180) % 360 - 180).sum() / 90
    seconds = metres.sum() / mission.plan["mission"]["hoverSpeed"]
    seconds += 2 * heights.max() / claim.climb_rate + bends * claim.seconds_a_right_angle
    seconds += sum(item["params"][0] for item in items if item["command"] == _LOITER)
    is_level = len(set(heights[:-1])) == 1 and metres[-1] < _ROUNDING
    is_whole = (placed[0]["command"], items[-1]["command"]) == (_TAKE_OFF, _LAND)
    line = flat(shapely.linestrings(longitudes, latitudes))
    return _Flight(mission, line, heights[0] if is_level and is_whole else math.nan, seconds)


def _batteries(flights: Sequence[_Flight]) -> Iterator[str]:
    for mission, _, height, seconds in flights:
        if math.isnan(height):
            yield f"{mission.drone} does not take off, keep one height, and land straight down."
        if (over := seconds - mission.usable_seconds) > 1:
            yield f"{mission.drone} flies {over:.0f} s into its reserve."
    for first, second in pairwise(sorted(flights, key=lambda flight: flight.mission[:2])):
        ready = first.mission.start + first.seconds + first.mission.recharge_seconds
        if first.mission.drone == second.mission.drone and second.mission.start < ready - 1:
            yield f"{second.mission.drone} takes off before it has recharged."


def _airspace(flights: Sequence[_Flight], zones: Any, flat: Any) -> Iterator[str]:
    shapely.prepare(zones)
    verified = None
    for mission, line, *_ in flights:
        if zones.intersects(line):
            yield f"{mission.drone} enters a no-fly zone."
        if (fence := mission.plan["geoFence"]["polygons"]) != verified:
            rings = [flat(shapely.Polygon(np.fliplr(each["polygon"]))) for each in fence]
            keeps_in = np.array([each["inclusion"] for each in fence])
            allowed = shapely.intersection_all(np.compress(keeps_in, rings))
            allowed -= shapely.union_all(np.compress(~keeps_in, rings))
            verified = fence
            if (allowed & zones.buffer(-1)).area > 0:
                yield f"The geofence of {mission.drone} leaves a no-fly zone open."
        if not allowed.covers(line):
            yield f"{mission.drone} breaks its geofence."


def _conflicts(flights: Sequence[_Flight], separation: float) -> Iterator[str]:
    """At any timing: heights must differ, and the lower must avoid where the higher climbs."""
    by_drone: dict[tuple[float, str], list[Any]] = {}
    for mission, line, height, _ in flights:
        by_drone.setdefault((height, mission.drone), []).append(line)
    for low, high in combinations(sorted(by_drone), 2):
        shafts = shapely.multipoints(
            [line.coords[end] for line in by_drone[high] for end in (0, -1)]
        )
        gap = min(high[0] - low[0], shafts.distance(shapely.multilinestrings(by_drone[low])))
        if low[1] != high[1] and gap < separation - _ROUNDING:
            yield f"{low[1]} can come within {gap:.1f} m of {high[1]}."


def _coverage(flights: Sequence[_Flight], area: Any, claim: Claim) -> Iterator[str]:
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(shapely.make_valid(area)))
    corners = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3]
    random, sizes = np.random.default_rng(1), shapely.area(triangles)
    picked = corners[random.choice(len(sizes), _SAMPLES, p=sizes / sizes.sum())]
    points = shapely.points((picked * random.dirichlet([1, 1, 1], _SAMPLES)[..., None]).sum(axis=1))
    tree, seen = shapely.STRtree(points), dict[str, Any]()
    for mission, line, *_ in flights:
        ends = shapely.get_coordinates(line.segmentize(10 * claim.swath))
        steps = shapely.linestrings(np.stack([ends[:-1], ends[1:]], axis=1))
        own = seen.setdefault(mission.drone, np.zeros(_SAMPLES, bool))
        own[tree.query(steps, "dwithin", claim.swath / 2)[1]] = True
    measured = (np.sum(list(seen.values()), axis=0) >= claim.redundancy).mean()
    if abs(measured - claim.coverage) > _COVERAGE_SLACK:
        yield f"The coverage is {measured:.1%}, not the {claim.coverage:.1%} that is claimed."
