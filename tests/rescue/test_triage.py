import csv
import json
import math
import signal
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from gumption import InputError, rescue
from gumption.cli import app
from gumption.rescue.triage.evidence import weigh
from gumption.rescue.triage.incidents import FINDS, lives_saved, simulated_incidents
from gumption.rescue.triage.model import DISCLAIMER, load_policy, priorities
from gumption.rescue.triage.people import SENSORS, USUAL, simulated_readings
from gumption.rescue.triage.reading import read_finds
from gumption.rescue.triage.rule import Rule, tuned_rule

FINDS_CSV = """id,latitude,temperature,oxygen,radiation,air_quality
Barn,46.61,15,20.9,0.1,25
=Cellar,46.63,12,10.5,0.2,60
Silent,46.64,,,,
"""


def saved(text):
    Path("finds.csv").write_text(text, encoding="utf-8")
    return "finds.csv"


def test_teams_go_by_priority_and_then_in_the_order_found():
    risk, hours = np.array([0.1, 0.2, 0.4]), np.array([1.0, 2.0, 3.0])
    expected = math.exp(-0.4 * 1) + math.exp(-0.1 * 2) + math.exp(-0.2 * 3)
    assert lives_saved(risk, hours, np.array([3, 3, 1])) == pytest.approx(expected)


def test_the_environment_is_gymnasiums_kind():
    check_env(gym.make("gumption/Triage-v0").unwrapped)


def test_the_return_is_the_lives_saved_beyond_first_come():
    env = gym.make("gumption/Triage-v0", dead="oxygen")

    def play(choose):
        observation, total = env.reset(seed=3)[0], 0.0
        for _ in range(FINDS):
            assert observation[len(SENSORS) + SENSORS.index("oxygen")] == 1
            observation, reward, over, _, info = env.step(choose(observation))
            total += reward
        assert over
        return total, info["lives_saved"]

    (nothing, first_come), (gain, lives) = play(lambda _: 2), play(load_policy().act)
    assert nothing == 0
    assert gain == pytest.approx(lives - first_come)
    assert gain > 0


def test_the_worst_threshold_that_is_crossed_sets_the_rules_priority():
    thresholds = np.full((2 * len(SENSORS), 4), np.inf)
    thresholds[0], thresholds[len(SENSORS) + 1] = (30, 40, 50, 60), (-19, -17, -15, -13)
    readings = np.tile(USUAL, (4, 1))
    readings[:, :2] = (15, 20.9), (45, 20.9), (45, 12), (np.nan, 18)
    assert Rule(thresholds)(readings).tolist() == [5, 3, 1, 4]


def test_a_tuned_rule_gets_most_of_the_way_to_the_oracle():
    known, fresh = (simulated_incidents(200, np.random.default_rng(seed)) for seed in (1, 2))
    orders = np.zeros_like(fresh.risk), tuned_rule(known)(fresh.readings), -fresh.risk
    first_come, rule, oracle = (fresh.lives_saved(order).mean() for order in orders)
    assert 0.7 < (rule - first_come) / (oracle - first_come) < 1


@pytest.mark.parametrize("dead", [(), *((name,) for name in SENSORS)])
def test_the_shipped_policy_beats_first_come_and_the_rule(dead):
    assert weigh(load_policy(), dead, incidents=1000, tuning=100, seed=5).beats_both


@pytest.mark.parametrize(
    ("sensor", "grave"), [("temperature", 200), ("oxygen", 5), ("radiation", 1e8)]
)
def test_a_grave_reading_alone_is_urgent(sensor, grave):
    readings = np.array([USUAL, USUAL, np.where(np.arange(len(SENSORS)) < 4, USUAL, np.nan)])
    readings[1:, SENSORS.index(sensor)] = grave
    well, *in_danger = priorities(readings)
    assert well == 5
    assert max(in_danger) <= 2


@given(st.lists(st.floats(), min_size=len(SENSORS), max_size=len(SENSORS)))
def test_any_readings_get_a_priority(readings):
    assert priorities([readings])[0] in range(1, 6)


def test_every_priority_is_used():
    readings = simulated_readings(2000, np.random.default_rng(0))
    assert np.bincount(priorities(readings))[1:].min() > 60


def test_priorities_need_no_jax():
    code = "import sys; from gumption.rescue.triage.model import priorities as p; p([[0] * 7]);"
    subprocess.run([sys.executable, "-c", f"{code} assert 'jax' not in sys.modules"], check=True)


def test_units_in_the_header_are_converted():
    text = (
        "Name;Air temperature (°F);O2 %;Radiation [mSv/h];AQI;Movement (%)\nA;50;20,5;0,25;40;1\n"
    )
    finds = read_finds(saved(text))
    expected = [10, 20.5, 250, 40, np.nan, np.nan, 0.01]
    assert finds.readings[0] == pytest.approx(expected, nan_ok=True)


def test_a_lone_impossible_reading_is_a_dead_sensor():
    finds = read_finds(saved("id,oxygen\nA,20.9\nB,-999\nC,18\n"))
    assert np.isnan(finds.readings[:, 1]).tolist() == [False, True, False]
    assert "line 3: -999" in finds.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,oxygen\nA,97\nB,88\n", "line 2: 97 is not a possible oxygen"),
        ("id,oxygen\nA,0.21\nB,0.18\n", "not a possible oxygen"),
        ("id,radiation (cpm)\nA,30\n", "the unit of radiation"),
        ("id,temperature,temperature_f\nA,10,50\n", "Keep one"),
        ("id,colour\nA,3\n", "has no readings"),
    ],
)
def test_another_measure_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_finds(saved(text))


def test_a_list_is_ranked_and_every_output_says_that_it_is_advice():
    done = CliRunner().invoke(app, ["rescue", "triage", saved(FINDS_CSV), "--out", "o", "--json"])
    result = json.loads(done.stdout)
    finds = {each["id"]: each for each in result["finds"]}
    assert result["finds"][-1]["id"] == "Barn"
    assert (finds["=Cellar"]["raised_by"], finds["Silent"]["priority"]) == (["oxygen"], 1)
    files = ("report.html", "ranking.csv", "run.json")
    outputs = [Path("o", name).read_text(encoding="utf-8") for name in files]
    assert "'=Cellar" in outputs[1]
    assert "46.63" in outputs[1]
    for output in (*outputs, done.stdout, str(rescue.rank_finds("finds.csv", report=False))):
        assert DISCLAIMER in output


def test_someone_who_is_not_breathing_comes_first_whatever_else_is_read():
    text = "id,breathing,movement,skin temp\nWell,15,0.7,33\nStill,0,0.7,33\nHot,15,0.7,42\n"
    records = rescue.rank_finds(saved(text), report=False).records()
    assert [(each["id"], each["priority"]) for each in records[:2]] == [("Still", 1), ("Hot", 1)]
    assert records[0]["raised_by"] == ["breathing"]


def test_a_slight_reading_is_not_named_beside_a_grave_one():
    ranking = rescue.rank_finds(saved("id,temperature,oxygen\nCellar,12,10.5\n"), report=False)
    assert ranking.records()[0]["raised_by"] == ["oxygen"]


def test_a_column_of_the_users_is_not_taken_for_the_advice():
    run = rescue.rank_finds(saved("id,Priority,oxygen\nA,5,9\n"), report=False).run
    [row] = csv.DictReader((run / "ranking.csv").read_text(encoding="utf-8").splitlines())
    assert (row["priority"], row["Priority (given)"]) == ("1", "5")


def test_ctrl_c_keeps_the_outages_so_far():
    result = rescue.evaluate_triage(
        episodes=20, progress=lambda _: signal.raise_signal(signal.SIGINT)
    )
    assert (result.to_json()["status"], len(result.outages)) == ("interrupted", 1)
    assert DISCLAIMER in (result.run / "lives-saved.csv").read_text(encoding="utf-8")


def test_an_evaluation_covers_each_outage():
    result = rescue.evaluate_triage(episodes=20)
    assert [each.dead for each in result.outages[1:8]] == [(name,) for name in SENSORS]
    assert all(0 < each.over_first_come.mean < each.ceiling.mean for each in result.outages)
    assert DISCLAIMER in str(result)
