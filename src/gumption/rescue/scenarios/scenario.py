"""A search, in metres: where to look, where not to fly, and where to land."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import numpy as np
import shapely
from annotated_types import Interval

from gumption.core.errors import InputError
from gumption.core.settings import validated
from gumption.rescue.scenarios.fleet import Fleet
from gumption.rescue.scenarios.frame import Frame
from gumption.rescue.scenarios.maps import Feature, position

MARGIN = 15.0
"""Metres kept between a route and a no-fly zone."""
MOST_LANE_KM = 20_000
_FARTHEST, _WIDEST = 100_000.0, 200_000.0
_VEHICLE_KMH = 5.0
_SMOOTHING = 2.0
_Measure = Annotated[float, Interval(gt=0, le=_WIDEST)]


class Station(NamedTuple):
    """A place to recharge. A vehicle drives its road from the start of the search, then parks."""

    road: Any
    speed: float

    def at(self, seconds: Any) -> Any:
        if isinstance(self.road, shapely.Point):
            return np.tile(self.road.coords[0], (np.size(seconds), 1))
        return shapely.get_coordinates(self.road.interpolate(self.speed * np.asarray(seconds)))


@dataclass(frozen=True, eq=False)
class Scenario:
    name: str
    frame: Frame
    fleet: Fleet
    area: Any
    """What is to be searched. It has the zones cut out."""
    zones: Any
    """No-fly zones, and the holes in the area that hold no station."""
    stations: tuple[Station, ...]
    """The first is the base."""
    roads: Any
    last_known: Any

    @cached_property
    def keep_out(self) -> Any:
        return kept_out(self.zones, MARGIN)


def kept_out(zones: Any, margin: float) -> Any:
    """At least `margin` wider, and with few corners."""
    grown = shapely.buffer(zones, margin + _SMOOTHING, join_style="mitre", mitre_limit=1.3)
    return shapely.simplify(grown, _SMOOTHING)


def assemble(
    name: str, features: Sequence[Feature], fleet: Fleet, base: object, last_known: object
) -> Scenario:
    """`base` and `last_known` are LAT,LON or None, and replace the map's own."""
    flags = {"base": base, "last-known": last_known}
    features = [each for each in features if flags.get(each.role) is None] + [
        Feature(role, position(given, f"--{role}"), {}, f"--{role}")
        for role, given in flags.items()
        if given is not None
    ]
    if not (outlines := [each.shape for each in features if each.role == "area"]):
        raise InputError(f"{name} has no polygon to search.")
    frame = Frame.around(shapely.get_coordinates(outlines))
    placed: dict[str, list[Feature]] = {role: [] for role in ("no-fly", "station", "road", *flags)}
    for each in features:
        placed.setdefault(each.role, []).append(each._replace(shape=_projected(each, frame)))
    # Halves that meet at the date line are joined, across the hairline that rounding leaves.
    area = shapely.union_all([f.shape.buffer(0.5, join_style="mitre") for f in placed["area"]])
    area = area.buffer(-0.5, join_style="mitre")
    _check_size(area, fleet, name)
    for role in flags:
        if len(placed[role]) > 1:
            raise InputError(f"{name} has {len(placed[role])} features with the role {role}.")
    for each in (*placed["base"], *placed["station"], *placed["last-known"]):
        _check_near(each, area, frame)
    sites = placed["base"] + placed["station"]
    zones = _zones(area, placed["no-fly"], sites)
    keep_out = kept_out(zones, MARGIN)
    for each in sites:
        if keep_out.intersects(each.shape):
            how = "inside" if zones.intersects(each.shape) else f"within {MARGIN + 5:g} m of"
            raise InputError(f"{each.where}: the {each.role} is {how} a no-fly zone. Move it.")
    if (open_ground := area - keep_out.buffer(1)).area < 1:
        raise InputError(f"No-fly zones cover all of {name}.")
    stations = list(map(_station, sites))
    if not placed["base"]:
        stations.insert(
            0, Station(shapely.shortest_line(open_ground, area.centroid).interpolate(0), 0)
        )
    roads = shapely.MultiLineString([each.shape for each in placed["road"]])
    seen = placed["last-known"][0].shape if placed["last-known"] else shapely.Point()
    return Scenario(name, frame, fleet, area - zones, zones, tuple(stations), roads, seen)


def _projected(feature: Feature, frame: Frame) -> Any:
    if not (whole := frame.unwrapped(feature.shape)).is_valid:
        fault, _, place = shapely.is_valid_reason(whole).partition("[")
        longitude, latitude = place.rstrip("]").split()[:2]
        what = "crosses itself" if "intersection" in fault else f"is not valid ({fault.lower()})"
        raise InputError(f"{feature.where}: the outline {what} near {latitude:.9},{longitude:.9}.")
    return shapely.make_valid(frame.projected(feature.shape), method="structure")


def _check_size(area: Any, fleet: Fleet, name: str) -> None:
    if area.area < 1:
        raise InputError(f"{name} encloses no ground.")
    across = 2 * shapely.minimum_bounding_radius(area)
    if (lanes := area.area / fleet.swath / 1000) > MOST_LANE_KM or across > _WIDEST:
        raise InputError(
            f"{name} is {across / 1000:,.0f} km across and needs {lanes:,.0f} km of lanes. The "
            f"limits are {_WIDEST / 1000:.0f} and {MOST_LANE_KM:,} km, so split it."
        )


def _check_near(feature: Feature, area: Any, frame: Frame) -> None:
    if (distance := area.distance(feature.shape)) > _FARTHEST:
        [degrees] = frame.degrees(shapely.get_coordinates(feature.shape)[0])
        is_swapped = abs(degrees[0]) <= 90 and (
            area.distance(shapely.points(frame.metres(degrees[::-1])[0])) < _FARTHEST
        )
        hint = "Its latitude and longitude are" if is_swapped else "Are its latitude and longitude"
        raise InputError(
            f"{feature.where} is {distance / 1000:,.0f} km from the area, which is at "
            f"{frame.spelled((0, 0))}. {hint} swapped{'.' if is_swapped else '?'}"
        )


def _zones(area: Any, forbidden: Sequence[Feature], sites: Sequence[Feature]) -> Any:
    rings = (ring for part in shapely.get_parts(area) for ring in part.interiors)
    holes = [shapely.Polygon(ring) - area for ring in rings]
    zones = [hole for hole in holes if not any(hole.dwithin(f.shape, 2 * MARGIN) for f in sites)]
    for zone in forbidden:
        if zone.shape.area:
            zones.append(zone.shape)
        else:  # A mast or a power line. The polygon is drawn around the circle, not inside it.
            zones.append(zone.shape.buffer(1.005 * _measure(zone, "radius_m", None), quad_segs=8))
    return shapely.union_all(zones) if zones else shapely.Polygon()


def _station(site: Feature) -> Station:
    moves = not isinstance(site.shape, shapely.Point)
    return Station(site.shape, _measure(site, "speed_kmh", _VEHICLE_KMH) / 3.6 if moves else 0.0)


def _measure(feature: Feature, name: str, default: float | None) -> float:
    properties: Mapping[str, Any] = feature.properties
    if (value := properties.get(name, default)) is None:
        raise InputError(f"{feature.where} is not a polygon, so it needs the property {name}.")
    return float(validated(_Measure, value, f"{feature.where}, {name}"))
