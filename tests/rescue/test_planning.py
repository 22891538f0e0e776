import copy
import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely

from gumption import InputError, rescue
from gumption.rescue.planning import checker, command, polish, search
from gumption.rescue.planning.radio import Links, Trajectory

import searches

FIELD = [{}, shapely.box(-600, -600, 600, 600)]


def base(x, y):
    return {"role": "base"}, shapely.Point(x, y)


@pytest.fixture
def plan(monkeypatch):
    """With a short search, and no report."""
    monkeypatch.setattr(command, "write_plan_report", lambda *_: None)
    monkeypatch.setattr(search, "_GENERATIONS", 2)
    monkeypatch.setattr(polish, "_WORK", 3e7)

    def planned(*shapes, **options):
        area = shapes[0] if isinstance(shapes[0], dict) else searches.collection((8, 47), shapes)
        searches.inspect(result := rescue.plan(area, **options), area)
        return result

    return planned


@pytest.mark.parametrize("seed", range(9))
def test_random_searches_break_no_constraint_and_cover_the_area(plan, seed):
    area, options = searches.random_search(seed)
    assert plan(area, **options).coverage > 0.99


def test_one_lane_takes_the_time_that_can_be_worked_by_hand(plan):
    strip = {}, shapely.box(0, -40, 1500, 40)
    result = plan(strip, base(0, 0), drones=1)
    flying, climbing, turning = 3000 / 15, 2 * 30 / 3, 3
    assert 60 * result.minutes == pytest.approx(flying + climbing + turning, abs=1)
    assert 60 * result.to_json()["find"] == pytest.approx(10 + 750 / 15, abs=2)


def test_a_last_known_position_is_searched_sooner_than_by_any_pattern(plan, monkeypatch):
    monkeypatch.setattr(polish, "_WORK", 2e8)
    result = plan(searches.square(9, (600, -300)), range_km=0.4, spread_km=0.4, weight=1).to_json()
    informs = {name: each["inform"] for name, each in result["patterns"].items()}
    assert result["inform"] < min(informs["lawnmower"] / 2, informs["square"], informs["spiral"])


def test_the_weight_buys_connection_with_relays(plan):
    shapes = FIELD, base(0, -1500)
    quick, linked = (plan(*shapes, drones=4, range_km=1.1, weight=w).to_json() for w in (1, 0))
    assert linked["connected"] > 0.9 > quick["connected"]
    assert quick["inform"] < linked["inform"]
    assert any(sortie["relay"] for sortie in linked["sorties"])


def test_urgency_and_a_time_limit_trade_coverage_for_time(plan):
    shapes = FIELD, ({"role": "last-known"}, shapely.Point(0, 0))
    whole, urgent = (
        plan(*shapes, drones=1, spread_km=0.2, urgency=u) for u in ("normal", "Critical")
    )
    assert urgent.minutes < whole.minutes / 2
    assert 0.8 <= urgent.to_json()["chance"] < 0.9
    assert 9 < plan(*shapes, drones=1, minutes=10).minutes <= 10


def test_with_redundancy_two_different_drones_see_each_place(plan):
    result = plan(FIELD, drones=2, redundancy=2)
    for drone in (0, 1):
        lines = [s.points for s in result.outcome.best.sorties if s.drone == drone]
        assert (shapely.MultiLineString(lines).buffer(40) & FIELD[1]).area > 0.99 * FIELD[1].area


def test_an_unreachable_corner_says_what_battery_it_takes(plan):
    strip = ({}, shapely.box(0, 0, 6000, 160)), base(0, 0)
    with pytest.raises(
        InputError, match=r"6\.0 km from the nearest.*battery of 18 minutes.*has 10"
    ):
        plan(*strip, battery_min=10)
    assert not Path("runs").exists()
    assert plan(*strip, battery_min=18).coverage > 0.99
    assert plan(*strip, battery_min=10, allow_gaps=True).to_json()["status"] == "gaps"
    assert (
        plan(*strip, ({"role": "station"}, shapely.Point(4500, 0)), battery_min=10).coverage > 0.99
    )


def test_a_vehicle_carries_the_fleet_along_an_area_too_long_for_it(plan):
    lorry = {"role": "base", "speed_kmh": 5}, shapely.LineString([(0, -50), (9000, -50)])
    result = plan(({}, shapely.box(0, 0, 9000, 240)), lorry, battery_min=8, drones=2)
    assert result.coverage > 0.99
    west = result.scenario.area.bounds[0]
    for sortie in result.outcome.best.sorties:  # It is set down behind, and lands ahead.
        set_down, landed = sortie.points[[0, -1], 0] - west
        assert set_down <= sortie.start * 5 / 3.6 + 30
        assert landed >= min(sortie.end * 5 / 3.6, 9000) - 30


def test_ground_that_zones_shut_off_is_named(plan):
    moat = {"role": "no-fly"}, shapely.box(0, 0, 400, 400) - shapely.box(50, 50, 350, 350)
    with pytest.raises(InputError, match="no-fly zones shut it off"):
        plan(FIELD, moat, base(-300, -300))
    assert plan(FIELD, moat, base(-300, -300), allow_gaps=True).coverage == pytest.approx(
        0.93, abs=0.01
    )


def test_news_hops_through_relays_or_is_carried(plan):
    scenario = plan(FIELD, base(0, 0), range_km=1).scenario
    places = scenario.stations[0].at(0) + np.array([(900, 0), (1800, 0), (3100, 0)])
    hovering = [
        Trajectory(np.array([0, 9]), np.array([p, p]), np.array([False, True])) for p in places
    ]
    links = Links.among(scenario, hovering, np.array([1.0]))
    assert links.hops.tolist() == [[1, 2, 0]]
    assert links.delays(np.ones(3), np.arange(3)) == pytest.approx([0, 0, 300 / 15])


def test_the_checker_catches_each_kind_of_fault(plan, monkeypatch):
    real, seen = checker.faults, []
    monkeypatch.setattr(checker, "faults", lambda *given: seen.extend(given) or real(*given))
    plan(FIELD, ({"role": "no-fly"}, shapely.box(100, 100, 300, 300)), battery_min=6, drones=2)
    claim, missions = seen

    def spoiled(change):
        change((own := copy.deepcopy(missions))[0].plan)
        return " ".join(real(claim, own))

    def moved(longitude, latitude):
        def change(file):
            file["mission"]["items"][2]["params"][4:6] = latitude, longitude

        return change

    def raised(file):
        for item in file["mission"]["items"]:
            item["params"][6] = 33

    assert "enters a no-fly zone" in spoiled(moved(*claim.zones.centroid.coords[0]))
    assert "breaks its geofence" in spoiled(moved(8, 47.02))
    assert "into its reserve" in spoiled(lambda file: file["mission"].update(hoverSpeed=10))
    assert "leaves a no-fly zone open" in spoiled(lambda file: file["geoFence"]["polygons"].pop())
    assert "can come within" in spoiled(raised)
    assert "not the 100.0% that is claimed" in " ".join(
        real(claim._replace(coverage=1), missions[1:])
    )
    assert "before it has recharged" in " ".join(
        real(claim, [m._replace(start=0) for m in missions])
    )


def test_the_command_writes_files_that_maps_open_and_names_stay_text():
    Path("a&b.geojson").write_text(json.dumps(searches.collection((180, 66), [FIELD])))
    Path("fleet.toml").write_text('name = "<i>/../owl"')
    arguments = "rescue", "plan", "a&b.geojson", "--fleet=fleet.toml", "--out=run", "--json"
    result = json.loads(subprocess.check_output([sys.executable, "-m", "gumption", *arguments]))
    assert (result["swath_m"], round(result["coverage"], 2)) == (80, 1)
    assert {Path(s["plan_file"]).parent for s in result["sorties"]} == {
        Path("run/missions").absolute()
    }
    page = Path("run/report.html").read_text(encoding="utf-8")
    assert "a&amp;b" in page
    assert "<i>" not in page
    area, *_ = json.loads(Path("run/plan.geojson").read_text())["features"]
    assert shapely.geometry.shape(area["geometry"]).area < 0.001  # Not wrapped round the world.
    assert len(ElementTree.parse("run/plan.kml").findall(".//{*}Placemark")) == 2 + len(
        result["sorties"]
    )


def test_with_a_time_limit_the_way_home_searches_too(plan):
    """A spiral that ends 700 m out would spend a tenth of this flight on coming back."""
    shapes = ({}, shapely.Point(0, 0).buffer(1500)), base(0, 0)
    fleet = {"speed": 5, "reserve": 0, "battery_min": 25}
    result = plan(*shapes, ({"role": "last-known"}, shapely.Point(0, 0)), fleet=fleet, minutes=25)
    figures = result.to_json()
    assert figures["chance"] > 1.03 * max(each["chance"] for each in figures["patterns"].values())
    assert result.minutes <= 25
    stretches = np.vstack([np.diff(each.points, axis=0) for each in result.outcome.best.sorties])
    assert np.hypot(*stretches.T).max() < 350
