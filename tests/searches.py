"""Made-up search areas, and an inspection of mission files that is stricter than their loaders."""

import json

import numpy as np
import pyproj
import shapely
from pymavlink import mavwp

GLOBE = pyproj.Geod(ellps="WGS84")


def collection(origin, shapes):
    """`shapes` are (properties, a shape in metres east and north of the longitude and latitude)."""

    def degrees(points):
        starts = np.tile(origin, (len(points), 1)).T
        return np.transpose(
            GLOBE.fwd(*starts, np.degrees(np.arctan2(*points.T)), np.hypot(*points.T))[:2]
        )

    features = [
        {
            "type": "Feature",
            "properties": own,
            "geometry": shapely.transform(shape, degrees).__geo_interface__,
        }
        for own, shape in shapes
    ]
    return json.loads(json.dumps({"type": "FeatureCollection", "features": features}))


def square(square_km, last_known=None, origin=(8.0, 47.0)):
    """With three no-fly zones, and the base a fifth of the way in from the south."""
    half = 500 * square_km**0.5
    zones = [shapely.box(0.2, 0.1, 0.45, 0.4), shapely.Point(-0.5, 0.5).buffer(0.15, 4)]
    zones.append(shapely.Polygon([(-0.7, -0.5), (-0.3, -0.6), (-0.4, -0.2)]))
    shapes = [({}, shapely.box(-1, -1, 1, 1)), ({"role": "base"}, shapely.Point(0, -0.6))]
    shapes += [({"role": "no-fly"}, zone) for zone in zones]
    shapes = [(own, shapely.transform(shape, lambda p: half * p)) for own, shape in shapes]
    if last_known is not None:
        shapes.append(({"role": "last-known"}, shapely.Point(last_known)))
    return collection(origin, shapes)


def random_search(seed):
    """An area and its options. A third lie on the date line, and a third far north or south."""
    random = np.random.default_rng(seed)
    longitude = 180.0 if seed % 3 == 0 else random.uniform(-180, 180)
    latitude = random.choice([-1, 1]) * random.uniform(*((70, 86) if seed % 3 == 1 else (0, 70)))

    def blob(centre, size, corners):
        bearings = 2 * np.pi * (np.arange(corners) + random.uniform(0, 0.8, corners)) / corners
        spokes = size * random.uniform(0.4, 1, corners) * np.exp(1j * bearings)
        return shapely.Polygon(np.column_stack([spokes.real, spokes.imag]) + centre)

    def somewhere(count=()):
        return random.uniform(-size, size, (*count, 2))

    size = random.uniform(400, 1500)
    area = blob((0, 0), size, random.integers(5, 14))
    if area.contains(hole := blob(somewhere() / 6, size / 6, 5)) and random.random() < 0.5:
        area -= hole
    zones = [blob(somewhere(), size / 4, random.integers(4, 8)) for _ in range(random.integers(4))]
    shapes = [({}, area), *(({"role": "no-fly"}, zone) for zone in zones)]
    for role in ("base", "station")[: random.integers(1, 3)]:
        while True:
            moves = random.random() < 0.3
            site = shapely.LineString(somewhere((3,))) if moves else shapely.Point(somewhere())
            if all(site.distance(zone) > 35 for zone in (*zones, hole)):
                shapes.append(({"role": role}, site))
                break
    if random.random() < 0.5:
        shapes.append(({"role": "last-known"}, shapely.Point(somewhere() / 2)))
    if random.random() < 0.3:
        shapes.append(({"role": "road"}, shapely.LineString(somewhere((4,)))))
    kinds = [
        {"speed": random.uniform(9, 20), "battery_min": random.uniform(12, 30)}
        | {"swath_m": random.uniform(50, 140), "range_km": random.uniform(0.3, 2)}
        for _ in range(2)
    ]
    drones = int(random.integers(1, 8))
    options = {"fleet": {"drone": kinds}, "drones": drones, "wind": random.uniform(0, 4)}
    options |= {"redundancy": 1 + int(drones > 1 and random.random() < 0.25), "allow_gaps": True}
    options |= {"algo": random.choice(["planned"] * 5 + ["lawnmower", "square", "spiral"])}
    return collection((longitude, latitude), shapes), options | {"weight": random.random()}


def inspect(plan, area):
    """Against the map as it was given, in degrees, with no help from the product."""
    west = plan.scenario.frame.longitude - 180

    def unwrapped(shape):
        return shapely.transform(shape, lambda p: np.c_[(p[:, 0] - west) % 360, p[:, 1]])

    zones = [f["geometry"] for f in area["features"] if f["properties"].get("role") == "no-fly"]
    zones = [unwrapped(shapely.geometry.shape(zone)) for zone in zones]
    drones = {drone.name: drone for drone in plan.scenario.fleet.drones}
    for sortie, file in zip(plan.to_json()["sorties"], plan.plan_files, strict=True):
        mission = strict_plan(json.loads(file.read_text()))
        places = np.array([i["params"][5:3:-1] for i in mission["items"] if i["frame"] == 3])
        route = unwrapped(shapely.LineString(places))
        assert not any(zone.intersects(route) for zone in zones)
        minutes = GLOBE.line_length(*places.T) / mission["hoverSpeed"] / 60
        drone = drones[sortie["drone"]]
        assert minutes <= sortie["minutes"] <= drone.battery_min * (1 - drone.reserve) + 0.01
        header, *rows = file.with_suffix(".waypoints").read_text().splitlines()
        assert header == "QGC WPL 110"
        assert all(len(row.split("\t")) == 12 for row in rows)
        loader = mavwp.MAVWPLoader()
        assert loader.load(sortie["waypoints_file"]) == len(mission["items"]) + 1
        assert np.allclose([[w.y, w.x] for w in loader.wpoints if w.frame == 3], places, 0, 1e-7)


def strict_plan(content):
    assert (content["fileType"], content["version"]) == ("Plan", 1)
    assert content["rallyPoints"] == {"version": 2, "points": []}
    mission, fence = content["mission"], content["geoFence"]
    assert (mission["version"], mission["vehicleType"], fence["version"]) == (2, 2, 2)
    assert mission["firmwareType"] in (3, 12)
    assert len(mission["plannedHomePosition"]) == 3
    commands = [item["command"] for item in mission["items"]]
    assert (commands[0], commands[-1]) == (22, 21)
    assert set(commands[1:-1]) <= {16, 19, 178}
    for number, item in enumerate(mission["items"], 1):
        assert (item["type"], item["doJumpId"], len(item["params"])) == ("SimpleItem", number, 7)
        assert item["autoContinue"] is True
        assert (np.abs(item["params"][4:]) <= (90, 180, 120)).all()
    for polygon in fence["polygons"]:
        latitudes, longitudes = np.transpose(polygon["polygon"])
        assert (np.abs(polygon["polygon"]) <= (90, 180)).all()
        assert GLOBE.polygon_area_perimeter(longitudes, latitudes)[0] < 0  # Clockwise.
    return mission
