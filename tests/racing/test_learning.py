import json
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest

from gumption import InputError, racing
from gumption.racing.learning import trims
from gumption.racing.learning.practice import Practice
from gumption.racing.logbook import read_log
from gumption.racing.results import Round
from gumption.racing.simulator.simulation import Simulator

STORED = Path(__file__).parent / "format_1"


@pytest.fixture
def laps(recorded):
    return pd.read_csv(recorded.run / "laps.csv")


def test_the_scripted_driver_is_a_decent_amateur_and_is_called_scripted(recorded, cloned, laps):
    assert [lap.clean for lap in recorded.laps] == [True] * 3
    assert 1.4 < recorded.best_clean / recorded.to_json()["ideal"] < 1.6
    assert set(laps["driver"]) == {"scripted"}
    assert "scripted demonstration" in (cloned.run / "report.html").read_text(encoding="utf-8")


def test_a_clone_drives_ten_clean_laps_at_the_pace_that_it_was_shown(recorded, cloned):
    assert [lap.clean for lap in cloned.laps] == [True] * 10
    assert cloned.clone == pytest.approx(recorded.best_clean, rel=0.03)


def test_the_answer_claims_no_gain_that_was_not_made(recorded, cloned):
    rounds = [*cloned.rounds, Round("ppo", None, 0, kept=False)]
    shown = replace(cloned.shown, lap=recorded.laps[0])
    answer = replace(cloned, rounds=rounds, shown=shown).answer
    assert answer.startswith("The cloned driver")
    assert "No round made it faster" in answer
    assert answer.endswith("from a standing start.")


def test_a_clone_recovers_from_places_that_it_was_never_shown(cloned):
    env = gym.make("gumption/Racing-v0", scatter=True, max_episode_steps=300)
    for seed in range(8):
        sensors, ended, cut = env.reset(seed=seed)[0], False, False
        while not (ended or cut):
            sensors, _, ended, cut, _ = env.step(cloned.driver.act(sensors))
        assert not ended
        assert sensors["speedX"] > 50


def test_improving_keeps_only_faster_drivers_and_leaves_the_first_run_alone(cloned):
    before = (cloned.run / "agent.safetensors").read_bytes()
    result = racing.improve(cloned.run, algo="ppo", rounds=2)
    kept = [each.seconds for each in result.rounds if each.kept]
    assert kept == sorted(kept, reverse=True)
    assert result.improved == kept[-1] < 0.9 * result.demonstration
    assert all(lap.clean for lap in result.laps)
    assert (cloned.run / "agent.safetensors").read_bytes() == before


@pytest.mark.parametrize("algo", ["best-laps", "ga"])
def test_a_driver_gains_from_its_own_best_laps_and_from_trims(cloned, algo):
    result = racing.improve(cloned.run, algo=algo, rounds=1)
    assert [each.method for each in result.rounds] == ["start", algo]
    assert result.improved < 0.98 * result.clone


def test_ctrl_c_keeps_the_best_so_far(cloned):
    def interrupt(line):
        if line.startswith("round 0"):
            signal.raise_signal(signal.SIGINT)

    result = racing.improve(cloned.run, tracks=2, progress=interrupt)
    assert (result.status, result.laps[-1].seconds) == ("interrupted", cloned.laps[-1].seconds)


def test_the_fine_for_a_crash_rises_while_laps_are_not_clean_and_then_falls_back():
    def fine_after(*cleans):
        tracks = [racing.track("harbour")]
        practice = Practice(Simulator(tracks, 1), tracks)
        for is_clean in cleans:
            practice.take_note(is_clean=is_clean)
        while not (outcome := practice.step(np.ones((1, 2), np.float32))).terminated:
            pass
        return -outcome.reward.item()

    assert fine_after() < fine_after(False) < fine_after(False, False)
    assert fine_after(False, *[True] * 5) == fine_after()


def test_a_trim_folds_into_the_network(cloned):
    knobs = np.random.default_rng(0).normal(0, 0.2, (1, len(trims.KNOBS)))
    sensors = Simulator([racing.track()], 20, scatter=True).sensors
    expected = trims.Trim.of(knobs).commands(cloned.driver, sensors)
    assert trims.trimmed(cloned.driver, knobs[0])(sensors) == pytest.approx(expected, abs=1e-4)


def test_a_recording_that_a_spreadsheet_saved_reads_the_same(recorded, laps):
    whole = read_log(recorded.run).ticks[:300]
    laps[:300].rename(columns=str.upper).to_csv("saved.csv", sep=";", decimal=",", index=False)
    assert np.array_equal(read_log("saved.csv").ticks, whole)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on file size")
def test_a_full_disk_leaves_a_recording_that_reads():
    record = f"{sys.executable} -m gumption race record --driver scripted --out run"
    done = subprocess.run(
        ["bash", "-c", f"ulimit -f 300; {record}"], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert "Every tick so far is in run/laps.csv" in done.stderr
    assert len(read_log("run").ticks) > 500


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda laps: laps[:0], "empty|no rows"),
        (lambda laps: laps[:100], "too little to learn from"),
        (lambda laps: laps[:400].drop(columns="steer"), "lacks steer"),
        (lambda laps: laps[:400].drop(columns="circuit"), "Give --track"),
        (lambda laps: laps[:3000].assign(circuit="highland"), "not driven on highland"),
        (lambda laps: laps.drop(columns="track_9").assign(circuit="highland"), "not driven on"),
        (lambda laps: laps[:400].assign(circuit=["meadow", "harbour"] * 200), "several circuits"),
        (lambda laps: laps[:400].assign(accel=100 * laps["accel"]), "accel reaches 100"),
    ],
)
def test_a_poor_recording_says_what_is_wrong(laps, change, message):
    change(laps).to_csv("poor.csv", index=False)
    with pytest.raises(InputError, match=message):
        racing.clone("poor.csv")
    assert not Path("runs").exists()


def test_a_recording_is_not_a_driver(recorded):
    with pytest.raises(InputError, match="holds no racing driver"):
        racing.drive(recorded.run)


def test_a_stored_driver_of_format_1_still_laps_from_the_command_line():
    command = [sys.executable, "-m", "gumption", "race", "drive", STORED, "--laps=2", "--json"]
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert [lap["clean"] for lap in result["laps"]] == [True, True]
    assert result["best_clean"] == result["laps"][1]["seconds"] == pytest.approx(71.9, abs=0.3)


def test_a_driver_of_a_later_format_asks_for_an_upgrade():
    record = Path(shutil.copytree(STORED, "later"), "run.json")
    record.write_text(record.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        racing.drive("later")
