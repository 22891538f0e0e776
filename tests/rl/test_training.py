import csv
import json
import signal
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from gumption import GumptionError, InputError, evaluate, load, runs, train

from toys import Aim, ConstantReward, Saboteur, weights


def test_the_default_run_stops_at_the_threshold_and_holds_it(cartpole):
    assert (cartpole.status, cartpole.algo, cartpole.solved) == ("solved", "dqn", True)
    assert cartpole.score.low <= cartpole.score.mean <= cartpole.score.high
    assert len({episode.seed for episode in cartpole.final_episodes}) == 100


def test_the_run_folder_holds_the_evidence(cartpole):
    record = json.loads((cartpole.run / "run.json").read_text())
    assert record["result"] == cartpole.to_json()
    assert {"gumption", "jax", "gymnasium"} <= set(record["versions"])
    with (cartpole.run / "episodes.csv").open() as table:
        assert len(list(csv.DictReader(table))) == cartpole.episodes
    page = cartpole.report.read_text()
    assert page.index("Solved.") < page.index("Learning curve") < page.index("gumption train Cart")
    assert (page.count("data:image/png"), page.count("data:image/gif")) == (3, 1)


def test_a_seed_repeats_whatever_the_worker_count(cartpole):
    again = train("CartPole-v1", workers=2, report=False)
    assert (weights(again.agent), again.score) == (weights(cartpole.agent), cartpole.score)
    assert weights(train("CartPole-v1", seed=1, workers=1, report=False).agent) != weights(
        again.agent
    )


def test_a_budget_is_used_in_full(cartpole):
    steps = cartpole.steps + 4096
    result = train("CartPole-v1", steps=steps, workers=1, report=False)
    assert (result.status, result.steps) == ("budget", steps)


@pytest.mark.parametrize("budget", [{"steps": 1}, {"seconds": 1e-3}])
def test_a_budget_too_small_to_learn_still_gives_an_agent_and_a_report(budget):
    result = train(Aim, **budget)
    assert (result.status, result.solved) == ("budget", False)
    assert weights(load(result.run)) == weights(result.agent)
    assert result.report.is_file()


def test_a_run_too_short_to_be_checked_holds_no_long_play_off():
    [check] = train(Aim, steps=1000, report=False).history.checks
    assert check.episodes == 4


def test_a_target_out_of_reach_is_not_called_solved():
    result = train(Aim, until=2, steps=3000, report=False)
    assert (result.status, result.solved) == ("budget", False)
    assert result.verdict.startswith("Not solved.")


def test_with_no_threshold_and_no_budget_it_stops_at_a_plateau(monkeypatch):
    monkeypatch.setattr("gumption.rl.validation._LEAST_PATIENCE", 2000)
    result = train(gym.wrappers.TimeLimit(Aim(), 1), report=False)
    assert (result.status, result.score.mean) == ("plateau", 1)


def test_an_interrupt_keeps_the_best_so_far():
    def interrupt_once_validated(line):
        if "validation" in line:
            signal.raise_signal(signal.SIGINT)

    result = train(Aim, steps=10**6, progress=interrupt_once_validated, report=False)
    assert result.status == "interrupted"
    assert evaluate(result.run, env=Aim).score.mean == 1


def test_changes_made_to_an_environment_reach_its_copies():
    usual, weightless = (gym.make("LunarLander-v3", max_episode_steps=5) for _ in range(2))
    weightless.unwrapped.gravity = -0.01
    scores = [train(env, steps=16, report=False).score for env in (usual, weightless)]
    assert scores[0] != scores[1]


def explode(*_):
    raise RuntimeError("the motor fell off")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (explode, r"test_training.py, line \d+\). RuntimeError: the motor fell off"),
        (lambda seen, reward, *rest: (seen, np.nan, *rest), "reward is nan"),
        (lambda seen, *rest: (seen + np.inf, *rest), "NaN or infinity"),
        (lambda seen, *rest: (np.zeros(5), *rest), "observation"),
        (lambda *outcome: outcome[:4], "expected 5, got 4"),
    ],
)
def test_a_failing_environment_is_named_and_the_best_agent_stays(spoil, message):
    with pytest.raises(GumptionError, match=message):
        train(lambda: Saboteur(Aim(), 200, spoil), steps=10_000, out="runs/a")
    assert evaluate("runs/a", env=Aim).score.mean == 1
    assert [run.status for run in runs()] == ["failed"]


shared = ConstantReward(5)


@pytest.mark.parametrize(
    ("env", "options", "message"),
    [
        ("lunarlander-v3", {}, "Did you mean LunarLander-v3"),
        ("LunarLander-v2", {}, "LunarLander-v3"),
        ("no_such_module:Env-v0", {}, "Could not import 'no_such_module'"),
        ("CartPole-v1", {"algo": "dqm"}, "Did you mean dqn"),
        ("CartPole-v1", {"algo": "sac"}, "Use dqn"),
        ("CartPole-v1", {"learning_rat": 1}, "Did you mean learning_rate"),
        ("CartPole-v1", {"buffer_size": 10**10}, "GB of memory.*Lower buffer_size"),
        ("CartPole-v1", {"env_args": {"colour": 1}}, "colour"),
        ("Pendulum-v1", {"algo": "dqn"}, "Use sac, td3, ddpg, ppo, a2c, reinforce"),
        ("CartPole-v1", {"algo": "dqn,ppo"}, "gumption compare"),
        ("CartPole-v1", {"algo": "ppo", "baseline": False}, "needs whole_episodes"),
        ("CartPole-v1", {"memory": "lstm", "frames": 2}, "not both"),
        ("ALE/Asterix-v5", {"algo": "dqn", "buffer_size": 10**6}, r"buffer_size \(5.7 GB"),
        (None, {}, "Name an environment"),
        ("CartPole-v1", {"steps": 0}, "--steps"),
        ("CartPole-v1", {"seconds": float("nan")}, "--seconds"),
        ("CartPole-v1", {"seed": -1}, "--seed"),
        (42, {}, "Expected a Gymnasium id"),
        (lambda: shared, {}, "a new environment each time"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(env, options, message):
    with pytest.raises(GumptionError, match=message):
        train(env, workers=1, **options)
    assert not Path("runs").exists()


def test_an_earlier_run_is_never_overwritten(cartpole):
    with pytest.raises(InputError, match="never overwrites"):
        train(Aim, out=cartpole.run)


def test_a_callback_sees_each_round_and_can_stop_the_run():
    seen = []
    result = train(
        Aim, callback=lambda now: seen.append(now.steps) or now.steps >= 768, report=False
    )
    assert (seen, result.status) == ([256, 512, 768], "interrupted")


def test_tensorboard_gets_returns_and_losses():
    result = train(Aim, steps=3000, tensorboard=True, report=False)
    [events] = (result.run / "tensorboard").iterdir()
    for tag in (b"return/training", b"return/validation", b"learner/q_loss"):
        assert tag in events.read_bytes()


def test_a_python_with_no_box2d_is_told_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "Box2D", None)
    with pytest.raises(InputError, match=r"needs Box2D.*Use Python 3\.14"):
        train("LunarLander-v3")
