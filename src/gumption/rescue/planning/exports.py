"""Sorties as QGroundControl plans, WPL 110 files, GeoJSON and KML."""

from collections.abc import Iterator, Sequence
from typing import Any
from xml.etree import ElementTree

import numpy as np
import shapely
from shapely import affinity

from gumption.rescue.planning.sorties import Sortie
from gumption.rescue.scenarios.scenario import Scenario

_WAYPOINT, _LOITER, _LAND, _TAKE_OFF, _SPEED = 16, 19, 21, 22, 178
_SEA_LEVEL, _NO_POSITION, _ABOVE_HOME = 0, 2, 3
_ARDUPILOT, _QUADROTOR = 3, 2
_FENCE_ROOM = 100.0
_DIGITS = 8


def geofence(scenario: Scenario, sorties: Sequence[Sortie]) -> dict[str, Any]:
    """Round all that is flown, less the zones. A fence has no holes, so a ring is cut in two."""
    points = np.vstack([shapely.get_coordinates(scenario.area), *(s.points for s in sorties)])
    hull = shapely.multipoints(points).convex_hull.buffer(_FENCE_ROOM, quad_segs=1).simplify(20)
    near = [zone for zone in shapely.get_parts(scenario.zones) if zone.intersects(hull)]
    shapes = [(True, hull), *((False, part) for zone in near for part in _without_holes(zone))]
    polygons = [
        {"version": 1, "inclusion": keeps_in, "polygon": _lat_lon(scenario, _clockwise(shape))}
        for keeps_in, shape in shapes
    ]
    return {"version": 2, "circles": [], "polygons": polygons}


def plan_file(scenario: Scenario, sortie: Sortie, fence: dict[str, Any]) -> dict[str, Any]:
    """The way home is in its waypoints, and it ends with a landing, never a return to launch."""
    places, height = _lat_lon(scenario, sortie.points), sortie.altitude
    steps = [
        (_TAKE_OFF, _ABOVE_HOME, [0, 0, 0, None, *places[0], height]),
        (_SPEED, _NO_POSITION, [1, sortie.speed, -1, 0, 0, 0, 0]),
        *(
            (_LOITER if hold else _WAYPOINT, _ABOVE_HOME, [int(hold), 0, 0, None, *place, height])
            for place, hold in zip(places[1:], sortie.holds[1:], strict=True)
        ),
        (_LAND, _ABOVE_HOME, [0, 0, 0, None, *places[-1], 0]),
    ]
    items = [
        {"type": "SimpleItem", "autoContinue": True, "doJumpId": number}
        | {"command": command, "frame": frame, "params": params}
        for number, (command, frame, params) in enumerate(steps, 1)
    ]
    mission = {
        "version": 2,
        "firmwareType": _ARDUPILOT,
        "vehicleType": _QUADROTOR,
        "globalPlanAltitudeMode": 1,
        "cruiseSpeed": sortie.speed,
        "hoverSpeed": sortie.speed,
        "plannedHomePosition": [*places[0], 0],
        "items": items,
    }
    rally = {"version": 2, "points": []}
    head = {"fileType": "Plan", "version": 1, "groundStation": "Gumption"}
    return head | {"mission": mission, "geoFence": fence, "rallyPoints": rally}


def waypoints_file(plan: dict[str, Any]) -> str:
    """The same mission. This format has no fence."""
    mission = plan["mission"]
    rows = [(_SEA_LEVEL, _WAYPOINT, 0, 0, 0, 0, *mission["plannedHomePosition"])]
    rows += [(i["frame"], i["command"], *(p or 0 for p in i["params"])) for i in mission["items"]]
    lines = (
        [number, int(number == 0), frame, command, *(f"{p:.{_DIGITS}f}" for p in params), 1]
        for number, (frame, command, *params) in enumerate(rows)
    )
    return "\n".join(["QGC WPL 110", *("\t".join(map(str, line)) for line in lines), ""])


def geojson(scenario: Scenario, sorties: Sequence[Sortie]) -> dict[str, Any]:
    features = [
        {"type": "Feature", "properties": properties, "geometry": shape.__geo_interface__}
        for properties, shape in _features(scenario, sorties)
    ]
    return {"type": "FeatureCollection", "features": features}


def kml(scenario: Scenario, sorties: Sequence[Sortie]) -> bytes:
    root = ElementTree.Element("kml", xmlns="http://www.opengis.net/kml/2.2")

    def add(parent: ElementTree.Element, path: str, text: object = None) -> ElementTree.Element:
        for tag in path.split("/"):
            parent = ElementTree.SubElement(parent, tag)
        parent.text = None if text is None else str(text)
        return parent

    def spelled(shape: Any) -> str:
        return " ".join(f"{x:.7f},{y:.7f}" for x, y in shape.coords)

    document = add(root, "Document")
    for properties, shape in _features(scenario, sorties):
        mark = add(document, "Placemark")
        add(mark, "name", properties.get("drone", properties["role"]))
        colour = {"no-fly": "660000ff", "area": "2200ff00"}.get(properties["role"], "00000000")
        add(mark, "Style/PolyStyle/color", colour)
        data, parts = add(mark, "ExtendedData"), add(mark, "MultiGeometry")
        for name, value in properties.items():
            add(ElementTree.SubElement(data, "Data", name=name), "value", value)
        for part in shapely.get_parts(shape):
            own = add(parts, part.geom_type)
            if not isinstance(part, shapely.Polygon):
                add(own, "coordinates", spelled(part))
                continue
            add(own, "outerBoundaryIs/LinearRing/coordinates", spelled(part.exterior))
            for hole in part.interiors:
                add(own, "innerBoundaryIs/LinearRing/coordinates", spelled(hole))
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _features(
    scenario: Scenario, sorties: Sequence[Sortie]
) -> Iterator[tuple[dict[str, Any], Any]]:
    shapes: list[tuple[dict[str, Any], Any]] = [({"role": "area"}, scenario.area)]
    shapes += [({"role": "no-fly"}, scenario.zones), ({"role": "last-known"}, scenario.last_known)]
    shapes += [
        ({"role": "station" if n else "base"}, s.road) for n, s in enumerate(scenario.stations)
    ]
    for sortie in sorties:
        name, minute = scenario.fleet.drones[sortie.drone].name, round(sortie.start / 60, 2)
        facts = {
            "role": "sortie",
            "drone": name,
            "start_min": minute,
            "altitude_m": sortie.altitude,
        }
        shapes.append((facts, shapely.LineString(sortie.points)))
    for properties, shape in shapes:
        if not shape.is_empty:
            yield properties, _in_degrees(scenario, shape)


def _in_degrees(scenario: Scenario, shape: Any) -> Any:
    """Cut at the date line, as RFC 7946 asks, or maps would draw it round the world."""
    frame = scenario.frame
    whole = frame.unwrapped(shapely.transform(shapely.segmentize(shape, 1000), frame.degrees))
    if max(np.abs(whole.bounds[::2])) > 180:
        world = shapely.box(-180, -90, 180, 90)
        halves = [affinity.translate(whole, shift) & world for shift in (-360, 0, 360)]
        whole = shapely.union_all(halves)
    return shapely.orient_polygons(whole)


def _lat_lon(scenario: Scenario, points: Any) -> list[list[float]]:
    return list(np.fliplr(scenario.frame.degrees(points)).round(_DIGITS).tolist())


def _clockwise(polygon: Any) -> Any:
    return shapely.get_coordinates(shapely.orient_polygons(polygon, exterior_cw=True).exterior)[:-1]


def _without_holes(polygon: Any) -> Iterator[Any]:
    if not polygon.interiors:
        yield polygon
        return
    left, bottom, right, top = polygon.bounds
    middle = shapely.Polygon(polygon.interiors[0]).representative_point().x
    for sides in ((left - 1, middle + 0.1), (middle - 0.1, right + 1)):
        for part in shapely.get_parts(
            polygon & shapely.box(sides[0], bottom - 1, sides[1], top + 1)
        ):
            if part.area:
                yield from _without_holes(part)
