import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from typer.testing import CliRunner

from gumption import InputError, rescue
from gumption.cli import app
from gumption.rescue.indoors import exploring, pilots
from gumption.rescue.indoors.buildings import CELL, RADIUS, Building, generated
from gumption.rescue.indoors.flights import Flight, fly_all
from gumption.rescue.indoors.frontiers import route
from gumption.rescue.indoors.logs import read_logs
from gumption.rescue.indoors.pilots import Views
from gumption.rescue.indoors.world import RANGE, echo, touches

HOUSE = generated(np.random.default_rng(0))
SOLID = shapely.union_all(
    [shapely.box(*(CELL * np.r_[cell, cell + 1])) for cell in np.argwhere(HOUSE.walls.T)]
)
NEARBY = st.tuples(st.floats(0.3, 9), st.floats(0.3, 9))


def two_rooms(door):
    """Each is 3 m square, and the door between them is so many cells wide."""
    walls = np.ones((34, 66), bool)
    walls[2:32, 2:32] = walls[2:32, 34:64] = walls[10 : 10 + door, 32:34] = False
    return walls


@pytest.fixture(scope="module")
def explored(tmp_path_factory):
    return rescue.explore(buildings=6, out=tmp_path_factory.mktemp("explore") / "run")


@given(NEARBY)
def test_a_collision_is_as_shapely_has_it(place):
    distance = SOLID.distance(shapely.Point(place))
    assert touches(HOUSE.walls, *place) == (distance < RADIUS) or math.isclose(distance, RADIUS)


def test_an_echo_is_as_shapely_has_it():
    start = complex(*HOUSE.start)
    for bearing in np.random.default_rng(0).uniform(0, math.tau, 50):
        end = start + RANGE * np.exp(1j * bearing)
        hit = shapely.LineString([HOUSE.start, (end.real, end.imag)]) & SOLID
        expected = RANGE if hit.is_empty else hit.distance(shapely.Point(HOUSE.start))
        ours = echo(HOUSE.walls, *HOUSE.start, bearing, np.zeros_like(HOUSE.walls))
        assert ours == pytest.approx(expected)


@pytest.mark.parametrize(("door", "square_metres"), [(3, 9), (5, 18)])
def test_floor_is_reachable_if_the_drones_body_fits_through(door, square_metres):
    reachable = Building(two_rooms(door), (1.5, 1.5)).reachable
    assert reachable.sum() * CELL**2 == pytest.approx(square_metres, rel=0.06)


@pytest.mark.parametrize(("door", "has_way"), [(5, False), (6, True)])
def test_the_way_to_the_unknown_is_through_a_door_that_is_wide_enough(door, has_way):
    evidence = np.where(np.pad(two_rooms(door), 10, constant_values=True), 9, -9).astype(np.int8)
    evidence[12:42, 55:74] = 0
    way = route(evidence, np.zeros(evidence.shape, bool), 2.5 + 3.5j)
    assert bool(len(way)) == has_way
    if has_way:
        assert way[-1].real == pytest.approx(5.5)
        assert way[np.isclose(way.real, 4.3)].imag == pytest.approx([2.3])


def test_the_scan_corrects_the_odometry():
    flight = Flight(HOUSE, [0], minutes=15)
    flight.world._biases[:] = 2  # Unmatched, it would be over 2 m out after a minute.
    list(fly_all([flight], pilots.scripted))
    exploration = flight.exploration()
    assert exploration.seconds > 60
    assert (exploration.ending, exploration.drift) == ("home", pytest.approx(0, abs=0.05))


def test_the_clone_explores_without_touching_anything(explored):
    assert all(each.succeeded and each.ending == "home" for each in explored.explorations)
    for each in explored.explorations:
        assert not any(touches(each.building.walls, at.real, at.imag) for at in each.track)
    assert "scripted logs" in (explored.run / "report.html").read_text(encoding="utf-8")


def test_the_clone_stops_at_a_wall_that_its_waypoint_is_behind(explored):
    from gumption import load

    def collides(pilot):
        world = Flight(Building(two_rooms(0), (1.5, 1.5)), [0], 1).world
        velocity = 0j
        for _ in range(100):
            [command] = pilot(Views(world.scan()[None], np.array([0.8 + 0j]), np.array([velocity])))
            velocity, _ = world.fly(command)
            if world.has_collided:
                return True
        return False

    assert collides(pilots.straight)
    assert not collides(pilots.networked(load(explored.run).policy))


def test_a_saved_pilot_repeats_a_flight_whatever_flies_beside_it(explored):
    again = rescue.explore(buildings=1, model=explored.run, report=False)
    assert again.explorations[0].track[:100] == pytest.approx(
        explored.explorations[0].track[:100], abs=1e-3
    )


def test_a_pilot_of_format_1_still_flies():
    stored = Path(__file__).with_name("format_1_pilot")
    [flight] = rescue.explore(buildings=1, model=stored, report=False).explorations
    assert (flight.succeeded, flight.ending) == (True, "home")


def test_ctrl_c_keeps_the_batches_that_every_pilot_has_flown(monkeypatch):
    def interrupt(line):
        if line.startswith("The straight pilot has flown 2"):
            raise KeyboardInterrupt

    monkeypatch.setattr(exploring, "_TOGETHER", 2)
    options = {"algo": "scripted,straight", "battery_min": 0.01, "report": False}
    result = rescue.explore(buildings=4, progress=interrupt, **options)
    assert (result.status, list(map(len, result.by_pilot.values()))) == ("interrupted", [2, 2])


def test_a_mirrored_log_is_what_the_script_does_in_a_mirror(explored):
    [log] = read_logs([explored.run / "scripted-log.csv"])
    for views, commands in (log, log.mirrored()):
        assert np.quantile(abs(pilots.scripted(views) - commands), 0.8) < 0.01


def test_a_users_log_with_another_lidar_flies_a_users_plan(explored):
    log = pd.read_csv(explored.run / "scripted-log.csv")
    halved = {f"range_{ray}": f"Range {ray // 2}" for ray in range(0, 128, 2)}
    log = log.drop(columns=[f"range_{ray}" for ray in range(1, 128, 2)]).rename(columns=halved)
    log.replace(RANGE, np.inf).to_csv("mine.csv", index=False, sep=";")
    Image.fromarray(~two_rooms(10).repeat(3, 0).repeat(3, 1)).save("flat.png")
    words = "rescue explore flat.png --width 6.6 --logs mine.csv --buildings 2 --json"
    result = json.loads(CliRunner().invoke(app, words.split()).stdout)
    assert (result["succeeded"], result["came_home"]) == (2, 2)
    assert "2,000 rows of the given" in result["teaching"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda log: log.drop(columns="command_y"), "no column command_y"),
        (lambda log: log.drop(columns="range_7"), "without a gap"),
        (lambda log: log.assign(**(1000 * log.filter(like="range"))), "in metres"),
        (lambda log: log[:20], "at least 200"),
    ],
)
def test_a_faulty_log_is_refused(explored, spoil, message):
    spoil(pd.read_csv(explored.run / "scripted-log.csv", nrows=220)).to_csv("bad.csv", index=False)
    with pytest.raises(InputError, match=message):
        rescue.explore(logs="bad.csv")
    assert not Path("runs").exists()
