import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely

from gumption import InputError
from gumption.rescue.scenarios.fleet import read_fleet
from gumption.rescue.scenarios.ground import lay_ground
from gumption.rescue.scenarios.maps import read_map
from gumption.rescue.scenarios.scenario import assemble

import searches

FIELD = shapely.box(-500, -500, 500, 500)
KML = """<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2"><Document>
<Placemark><name>Wood</name><Polygon><outerBoundaryIs><LinearRing><coordinates>
  8,47,0 8.02,47,0 8.02,47.01,0 8, 47.01,0 8,47,0
</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark>
<Folder><name>No fly zones</name><Placemark><Polygon><outerBoundaryIs><LinearRing><coordinates>
  8.01,47.004 8.012,47.004 8.012,47.006 8.01,47.004
</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark></Folder>
<Placemark><name>Base</name><Point><coordinates>8.001,47.001</coordinates></Point></Placemark>
<Placemark><name>Car park</name><Point><coordinates>8.002,47.001</coordinates></Point></Placemark>
</Document></kml>"""


def scenario(*shapes, origin=(8, 47), base=None, last_known=None):
    features = read_map(searches.collection(origin, shapes))
    return assemble("field", features, read_fleet(None, None), base, last_known)


def test_kml_and_kmz_take_roles_from_names_and_folders():
    Path("map.kml").write_text(KML, encoding="utf-8-sig")
    with zipfile.ZipFile("map.kmz", "w") as archive:
        archive.writestr("doc.kml", KML)
    for file in ("map.kml", "map.kmz"):
        features = read_map(file)
        assert [each.role for each in features] == ["area", "no-fly", "base"]
        assert features[0].shape.bounds == (8, 47, 8.02, 47.01)


@pytest.mark.parametrize("role", ["no-fly", "No Fly", "NO_FLY", "nofly"])
def test_a_zone_is_a_zone_however_it_is_spelt(role):
    zone = shapely.box(0, 0, 100, 100)
    assert scenario(({}, FIELD), ({"Role": role}, zone)).area.area == pytest.approx(
        990_000, rel=1e-3
    )


@pytest.mark.parametrize("origin", [(8, 47), (180, -17), (-179.999, 85)])
def test_a_square_kilometre_is_one_anywhere_on_earth(origin):
    assert scenario(({}, FIELD), origin=origin).area.area == pytest.approx(1e6, rel=2e-3)


def test_halves_that_are_cut_at_the_date_line_are_one_area():
    halves = shapely.box(179.99, 0, 180, 0.01) | shapely.box(-180, 0, -179.99, 0.01)
    area = assemble("", read_map(halves.__geo_interface__), read_fleet(None, 1), None, None).area
    assert area.geom_type == "Polygon"
    assert area.area == pytest.approx(2226.4 * 1105.7, rel=1e-3)


def test_a_hole_is_not_flown_over_unless_it_holds_the_base():
    ring = {}, FIELD - shapely.box(-100, -100, 100, 100)
    assert scenario(ring).zones.area == pytest.approx(40_000, rel=0.01)
    assert scenario(ring, base="47, 8").zones.is_empty


@pytest.mark.parametrize(
    ("shapes", "base", "message"),
    [
        (
            [({}, shapely.Polygon([(0, 0), (99, 99), (99, 0), (0, 99)]))],
            None,
            "crosses itself near 47.0",
        ),
        ([({}, FIELD)], "8,47", "km from the area.*latitude and longitude are swapped"),
        ([({}, FIELD)], "147,8", "latitude 147, longitude 8 is out of range"),
        ([({}, FIELD)], "north", "--base takes LAT,LON"),
        ([({}, FIELD), ({"role": "no-fly"}, FIELD.buffer(-400))], "47,8", "inside a no-fly zone"),
        ([({}, FIELD), ({"role": "no-fly"}, FIELD)], None, "cover all"),
        ([({}, FIELD), ({"role": "no-fyl"}, FIELD)], None, "Did you mean no-fly"),
        ([({}, FIELD), ({"role": "no-fly"}, FIELD.centroid)], None, "needs the property radius_m"),
        ([({}, FIELD), ({"role": "nfz", "radius_m": 1e308}, FIELD.centroid)], None, "radius_m"),
        ([({}, FIELD), ({"role": "base"}, FIELD)], None, "cannot have the role base"),
        ([({}, FIELD.centroid)], None, "no polygon to search"),
        ([({}, FIELD.buffer(30_000))], None, "limits are 200 and 20,000 km"),
    ],
)
def test_a_bad_map_names_its_fault(shapes, base, message):
    with pytest.raises(InputError, match=message):
        scenario(*shapes, base=base)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{",
        "[1]",
        '{"type": "Polygon"}',
        "<kml>",
        KML.replace("8.02,47,0", "nan,47,0"),
        json.dumps(shapely.box(0, 0, 5e5, 6e6).__geo_interface__),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_broken_file_is_refused(text):
    Path("map.geojson").write_text(text)
    with pytest.raises(InputError, match=r"map\.geojson"):
        read_map("map.geojson")


def test_a_fleet_file_has_shared_settings_kinds_and_flags_over_both():
    Path("fleet.toml").write_text(
        'Speed = 12\nwind = 2\n[[drone]]\nname = "Owl"\ncount = 2\n'
        "[[drone]]\nspeed = 20\nswath_m = 50"
    )
    fleet = read_fleet("fleet.toml", None, battery_min=25, wind=None)
    described = [(each.name, each.speed, each.battery_min) for each in fleet.drones]
    assert described == [("Owl-1", 10, 25), ("Owl-2", 10, 25), ("drone-3", 18, 25)]
    assert (fleet.swath, fleet.altitude(2)) == (50, 38)


@pytest.mark.parametrize(
    ("fleet", "count", "message"),
    [
        ({"sped": 3}, 1, "Did you mean speed"),
        ({"reserve": 20}, 1, "reserve"),
        ({"wind": 15}, 1, "cannot fly into 15 m/s"),
        (None, 30, "need 146 m, but the ceiling is 120"),
    ],
)
def test_a_bad_fleet_names_its_fault(fleet, count, message):
    with pytest.raises(InputError, match=message):
        read_fleet(fleet, count)


def test_half_the_chance_lies_within_the_spread_of_the_last_known_position():
    ground = lay_ground(scenario(({}, FIELD.buffer(2500)), last_known=(47, 8)), None, 0.4)
    assert ground.chances.sum() == pytest.approx(1)
    assert ground.chances[np.hypot(*ground.points.T).T < 400].sum() == pytest.approx(0.49, abs=0.01)


def test_a_probability_map_and_a_road_move_the_chances():
    table = pd.DataFrame(
        {"Latitude": [47, 47], "Longitude": [7.9967, 8.0033], "Probability": [1, 3]}
    )
    ground = lay_ground(scenario(({}, FIELD)), table, 1)
    assert ground.chances[ground.points[..., 0] > 0].sum() == pytest.approx(0.745, abs=0.01)
    ground = lay_ground(
        scenario(({}, FIELD), ({}, shapely.LineString([(0, -500), (0, 500)]))), None, 1
    )
    on, off = ground.density_at(np.array([[0, 0], [300, 0]]))
    assert on / off == pytest.approx(6, rel=0.05)
