import math

import gymnasium as gym
import numpy as np
import pytest
import shapely
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

from gumption import InputError, racing
from gumption.racing.laps import TICKS, laps_of
from gumption.racing.sensors import RAYS
from gumption.racing.simulator.simulation import seen_from
from gumption.racing.tracks.track import Piece, Surface, Track

HARBOUR = racing.track("harbour")
HALF = [
    Piece(1500, surface=Surface(1.1)),
    Piece(100 * math.pi, 1 / 100),
    Piece(1500, surface=Surface(1.1)),
]
DRAG_STRIP = Track.lay("strip", 12, HALF * 2)


def started(track="meadow", **options):
    env = gym.make("gumption/Racing-v0", track=track, off_track_ends=False, **options)
    sensors, _ = env.reset(seed=0)
    while sensors["curLapTime"] < 0:
        sensors = env.step({"accel": 1})[0]
    return env, sensors


def run(env, ticks, action):
    return [env.step(action)[0] for _ in range(ticks)][-1]


@given(st.floats(0, HARBOUR.length - 1), st.floats(-0.95, 0.95), st.floats(-math.pi, math.pi))
def test_range_finders_agree_with_shapely_whichever_way_the_car_points(distance, place, angle):
    tick = np.zeros(1, TICKS)
    tick["distFromStart"], tick["trackPos"], tick["angle"] = distance, place, angle
    edges = (HARBOUR.locate(HARBOUR.distances, side * 5)[0] for side in (1, -1))
    walls = shapely.union_all([shapely.LinearRing(np.c_[e.real, e.imag]) for e in edges])
    origin, heading = HARBOUR.locate(distance, place * 5)
    ends = origin + 200 * np.exp(1j * (heading - angle - np.radians(RAYS)))
    start = origin.real, origin.imag
    hits = shapely.intersection(
        shapely.linestrings([[start, (e.real, e.imag)] for e in ends]), walls
    )
    expected = np.nan_to_num(shapely.distance(shapely.Point(start), hits), nan=200)
    is_close = np.isclose(seen_from(HARBOUR, tick).sensors["track"][0], expected, 0.01, 0.05)
    assert is_close.sum() >= len(RAYS) - 1  # One that grazes an edge may go either way.


def test_signs_and_units_are_those_of_scr():
    env = gym.make("gumption/Racing-v0")
    grid, _ = env.reset()
    assert (grid["curLapTime"], grid["gear"], grid["fuel"]) == (-0.982, 0, 94)
    assert grid["rpm"] == pytest.approx(942.5, abs=0.1)
    assert grid["distFromStart"] == pytest.approx(racing.track("meadow").length - 100)
    env, _ = started()
    run(env, 100, [0, 0.6, 0])
    left = run(env, 25, [0.15, 0.3, 0])
    assert left["trackPos"] > 0 > left["angle"]
    assert left["track"][0] < left["track"][-1]
    assert left["wheelSpinVel"][0] > left["wheelSpinVel"][1]
    assert left["wheelSpinVel"][:2].mean() * 0.33 * 3.6 == pytest.approx(left["speedX"], rel=0.01)


def test_acceleration_is_within_five_percent_of_the_real_cars():
    env, sensors = started(DRAG_STRIP)
    real = {100: (3.57, 43), 150: (5.72, 120), 200: (8.97, 279), 250: (14.79, 646)}
    for speed, figures in real.items():
        while sensors["speedX"] < speed and sensors["curLapTime"] < 20:
            gear = max(sensors["gear"], 1)
            is_due = sensors["rpm"] > 9300 and sensors["speedX"] > 37 * gear + 35
            sensors = env.step({"accel": 1, "gear": gear + is_due})[0]
        assert (sensors["curLapTime"], sensors["distRaced"]) == pytest.approx(figures, rel=0.05)


def test_a_wall_holds_the_car_in_and_hurts_it():
    env, _ = started()
    run(env, 150, [0, 1, 0])
    trace = [env.step([0.1, 0.3, 0])[0] for _ in range(100)]
    off = next(each for each in trace if each["trackPos"] > 1)
    assert (off["track"] == -1).all()
    assert off["damage"] == 0 < trace[-1]["damage"]
    assert max(each["trackPos"] for each in trace) * 6.5 < 6.5 + 6 - 0.9


def test_brakes_stop_the_car_and_never_reverse_it():
    env, _ = started()
    run(env, 100, [0, 1, 0])
    assert run(env, 200, [0, 0, 1])["speedX"] == pytest.approx(0, abs=0.01)
    assert run(env, 50, {"accel": 0.5, "gear": -1})["speedX"] < -5


def test_focus_answers_once_a_second():
    env, _ = started()
    answers = [env.step({"focus": [90, 0]})[0]["focus"] for _ in range(40)]
    assert answers[0] == pytest.approx(6.5, abs=0.01)
    assert (np.array(answers[1:]) == -1).all()


@given(st.lists(st.tuples(*[st.floats(-2, 2)] * 3, st.integers(-3, 9)), min_size=8, max_size=8))
def test_no_controls_can_break_the_physics(stints):
    env, _ = started(HARBOUR)
    for steer, accel, brake, gear in stints:
        sensors = run(env, 20, {"steer": steer, "accel": accel, "brake": brake, "gear": gear})
        assert all(np.isfinite(value).all() for value in sensors.values())
        assert abs(sensors["speedX"]) < 130


@pytest.mark.filterwarnings("ignore:.*Box")
def test_the_environment_keeps_gymnasiums_contract():
    check_env(gym.make("gumption/Racing-v0", scatter=True, render_mode="rgb_array").unwrapped)
    env, _ = started()
    with pytest.raises(InputError, match="Did you mean accel"):
        env.step({"acel": 1})
    with pytest.raises(InputError, match="NaN"):
        env.step([math.nan, 0, 0])


def test_a_batch_does_what_single_cars_do_and_starts_again_when_one_leaves():
    fleet, single = gym.make_vec("gumption/Racing-v0", 3), gym.make("gumption/Racing-v0")
    fleet.reset(seed=0), single.reset(seed=0)
    actions, ended = np.array([[0, 1, 0], [0.2, 0.5, 0], [0, 0, 1]]), False
    while not ended:
        batch, rewards, endings, *_ = fleet.step(actions)
        own, reward, ended, *_ = single.step(actions[1])
        assert (batch["track"][1] == own["track"]).all()
        assert (rewards[1], endings.tolist()) == (reward, [False, ended, False])
    assert fleet.step(actions)[0]["curLapTime"][1] == -0.982


@pytest.mark.parametrize(
    ("track_pos", "damage", "run_off", "clean"),
    [
        (0.99, 0, 6, True),
        (1.01, 0, 6, False),
        (0.5, 7, 6, True),
        (0.9, 0, 0, False),
        (0.8, 7, 0, False),
    ],
)
def test_a_lap_is_clean_unless_it_leaves_the_track_or_meets_a_wall(
    track_pos, damage, run_off, clean
):
    ring = Track.lay("ring", 12, [Piece(100 * math.pi, 1 / 50, run_offs=(run_off, run_off))])
    ticks = np.zeros(5, TICKS)
    ticks["curLapTime"] = [-0.9, 5, 9, -1e-6, 1]
    ticks["lastLapTime"][3:], ticks["trackPos"][1], ticks["damage"][1:] = 9.01, track_pos, damage
    [lap] = laps_of(ticks, ring)
    assert (lap.seconds, lap.clean, lap.flying) == (9.01, clean, False)


@pytest.mark.parametrize(
    "action", [[0, 1], "left", [[0, 1, 0]] * 2, {"steer": "hard"}, {"focus": []}]
)
def test_a_misshapen_action_is_explained(action):
    env = gym.make("gumption/Racing-v0")
    env.reset()
    with pytest.raises(InputError, match=r"for each car|takes a number"):
        env.step(action)


def test_a_batch_takes_an_action_for_each_car():
    cars = gym.make_vec("gumption/Racing-v0", 2, render_mode=None)
    cars.reset()
    with pytest.raises(InputError, match="for each car"):
        cars.step([0, 1, 0])


@pytest.mark.parametrize("variety", [4, -0.1])
def test_variety_is_a_share(variety):
    with pytest.raises(InputError, match="is a share"):
        gym.make("gumption/Racing-v0", variety=variety)
