import math
import shlex
import subprocess
import sys

import gymnasium as gym
import numpy as np
import onnxruntime
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete

from gumption import GumptionError, InputError, compare, evaluate, export, load, plot, train, tune
from gumption.core.archive import open_archive
from gumption.core.run_folder import RunFolder
from gumption.core.snapshots import unpack
from gumption.rl.checkpoints import CHECKPOINT_FILE
from gumption.rl.plan import command_for
from gumption.rl.tabular.course import Inspector
from gumption.rl.tabular.learning import Tally, new_learner, practise
from gumption.rl.tabular.models import model_of
from gumption.rl.tabular.settings import LEARNERS, LearnerSettings
from gumption.rl.task import open_task
from gumption.rl.validation import Check

from toys import Aim, Coin, ConstantReward

QUIET = {"report": False}


class Script:
    """States 0, 0, 1, with rewards 1, 2, 4, and then the end."""

    def begin(self, episode, anywhere, random):
        self.steps = iter([(0, 1.0, False, False), (1, 2.0, False, False), (1, 4.0, True, False)])
        return 0

    def step(self, state, action, random):
        return next(self.steps)


def after_one_episode(algo, **settings):
    learner = new_learner(algo, LearnerSettings(gamma=0.5, **settings), (2, 1), 9, seed=0)
    assert practise.py_func(Script(), learner, Tally(0, 0), 1, 99) == Tally(1, 3, 7, 1, 0)
    return learner.cells["value"].ravel().tolist(), learner.cells["visits"].ravel().tolist()


def test_updates_worked_by_hand():
    assert after_one_episode("mc") == ([3, 4], [1, 1])
    assert after_one_episode("mc", first_visit=False) == ([3.5, 4], [2, 1])
    for algo in ("sarsa", "q-learning"):
        assert after_one_episode(algo, learning_rate=0.5) == ([1.25, 2], [2, 1])


@pytest.mark.parametrize(
    ("epsilon", "at_fifty"),
    [(0.1, 0.1), ("1/k", 0.02), ("exp(-k/100)", math.exp(-0.5)), ("e^(−k/1e3)", math.exp(-0.05))],
)
def test_schedules(epsilon, at_fifty):
    result = train(Coin, "sarsa", episodes=50, epsilon=epsilon, **QUIET)
    assert result.history.measures[-1]["epsilon"] == pytest.approx(at_fifty)
    assert (result.episodes, result.agent.table.visits.sum()) == (50, 50)


def test_q_learning_is_off_policy_and_sarsa_is_not():
    """From random play, Q-learning finds the path along the cliff. SARSA keeps clear of it."""
    daring = train("CliffWalking-v1", "q-learning", steps=10**6, epsilon=1, gamma=1, **QUIET)
    assert daring.agent.value(36) == pytest.approx(-13, abs=0.01)
    wary = train("CliffWalking-v1", "sarsa", steps=10**6, **QUIET)
    assert -20 < wary.score.mean < daring.score.mean == -13


@pytest.mark.parametrize("algo", LEARNERS)
def test_a_time_limit_is_not_the_end_of_the_world(algo):
    class Endless(ConstantReward):
        observation_space = Discrete(1)

        def observe(self):
            return 0

    agent = train(Endless(limit=5), algo, steps=5000, gamma=0.9, **QUIET).agent
    assert agent.value(0) == pytest.approx(10, rel=0.05)


@pytest.mark.parametrize("algo", LEARNERS)
def test_each_learns_the_lake_and_is_scored_exactly(algo):
    result = train("FrozenLake-v1", algo, **QUIET)
    exact, sampled = result.conduct.exact, evaluate(result.run, 1000, workers=1).score
    assert (result.solved, exact.best) == (True, pytest.approx(0.7442, abs=1e-4))
    assert sampled.low - 0.02 < exact.value < sampled.high + 0.02


def test_exploring_starts_try_what_a_greedy_policy_never_would():
    options = {"episodes": 3000, "epsilon": 0, "initial_value": -1, "report": False}
    tables = (
        train("FrozenLake-v1", "mc", exploring_starts=on, **options).agent.table for on in (0, 1)
    )
    assert [(table.visits > 0).sum() == 11 * 4 for table in tables] == [False, True]


def test_taxi_keeps_to_its_masks_and_its_threshold_is_out_of_reach():
    result = train("Taxi-v4", "q-learning")
    assert (result.solved, result.conduct.exact.value) == (True, pytest.approx(7.93))
    own = train("Taxi-v4", "sarsa", steps=3000, env_args={"fickle_passenger": True}, **QUIET)
    for table in (result.agent.table, own.agent.table):
        assert table.visits[~table.allowed].sum() == 0 < (~table.allowed).sum()
    assert own.conduct.exact is None


def test_a_wrapper_is_never_bypassed():
    doubled = gym.wrappers.TransformReward(gym.make("FrozenLake-v1"), lambda reward: 2 * reward)
    assert model_of(open_task(doubled)) is None


class Errand(gym.Env):
    """Earns 1 for an action that repeats the place and the flag."""

    observation_space = Dict(place=Box(-1, 1, (1,), int), flag=MultiBinary(1))
    action_space = MultiDiscrete([3, 2], start=[-1, 0])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        place, flag = self.np_random.integers([-1, 0], 2)
        self.sight = {"place": np.array([place]), "flag": np.int8([flag])}
        return self.sight, {}

    def step(self, action):
        is_right = action.tolist() == [*self.sight["place"], *self.sight["flag"]]
        return self.sight, float(is_right), True, False, {}


def test_compound_spaces_load_and_export():
    result = train(Errand, "q-learning", episodes=600, epsilon=0.5)
    agent = load(result.run)
    assert (result.score.mean, agent.table.values.shape) == (1, (3, 2, 3, 2))
    assert agent.act({"place": np.array([-1]), "flag": np.int8([1])}).tolist() == [-1, 1]
    model = onnxruntime.InferenceSession(export(result.run, "agent.onnx").onnx)
    sights = {"observation.place": np.array([[1], [0]]), "observation.flag": np.int8([[0], [1]])}
    assert model.run(None, sights)[0].tolist() == [[1, 0], [0, 1]]
    assert plot(result.run).curves[0].averaged[-1, 0] == 600


@pytest.mark.parametrize("env", ["Taxi-v4", "gumption/Blackjack-v0", "Blackjack-v1"])
def test_a_resumed_run_equals_an_unbroken_one(env, monkeypatch):
    monkeypatch.setattr("gumption.rl.sitting.SCORING_EPISODES", 4)
    whole = train(env, "mc", episodes=900, **QUIET)
    resumed = train(resume=train(env, "mc", episodes=333, **QUIET).run, episodes=900, **QUIET)
    assert np.array_equal(resumed.agent.table.values, whole.agent.table.values)
    assert resumed.steps == whole.steps


class Lottery(Coin):
    """It has no model, and its rewards tell which seeds were played."""

    def step(self, action):
        side, reward, *rest = super().step(action)
        return side, reward + self.np_random.random(), *rest


def checks_in(result):
    with open_archive(result.run / CHECKPOINT_FILE, "checkpoint") as (packed, arrays):
        checks = unpack(packed["dict"]["validator"]["dict"]["checks"], arrays, [Check])
    return [check.mean for check in checks]


def test_a_resumed_run_with_no_model_is_checked_as_an_unbroken_one_is():
    whole = train(Lottery, "mc", until=5, steps=9000, workers=1, **QUIET)
    part = train(Lottery, "mc", until=5, steps=4500, workers=1, **QUIET)
    assert 0 < len(checks_in(part)) < 7
    resumed = train(Lottery, resume=part.run, until=5, steps=9000, workers=1, **QUIET)
    assert checks_in(resumed)[:7] == checks_in(whole)[:7]


def test_a_solved_run_with_no_model_stays_solved():
    first = train(Lottery, "mc", until=1.2, workers=1, **QUIET)
    again = train(Lottery, resume=first.run, until=1.2, workers=1, **QUIET)
    assert (again.status, again.steps, again.score) == ("solved", first.steps, first.score)


def test_a_checkpoint_from_before_the_sampler_was_saved_resumes(monkeypatch):
    monkeypatch.setattr("gumption.rl.sitting.SCORING_EPISODES", 4)
    with monkeypatch.context() as earlier:
        earlier.setattr(Inspector, "STATE", ("checks", "next_check"))
        part = train("Taxi-v4", "mc", episodes=20, **QUIET)
    assert train(resume=part.run, episodes=40, **QUIET).episodes == 40


def test_the_command_that_repeats_a_run_quotes_only_what_would_be_misread():
    run = RunFolder.open(train("FrozenLake-v1", "mc", steps=9, epsilon="1/k", **QUIET).run)
    command = command_for(run.with_settings({"env_args": ["size='8'"]}), "train", {})
    assert shlex.split(command)[-2:] == ["--set=epsilon=1/k", "--env-arg=size='8'"]


def test_learners_and_planners_are_compared():
    result = compare("FrozenLake-v1", "q-learning,policy-iteration", seeds=2, workers=1)
    assert [(each.name, each.solved) for each in result.standings] == [
        ("policy-iteration", 2),
        ("q-learning", 2),
    ]


def test_a_budget_in_episodes_stops_a_deep_agent_too():
    assert 300 <= train(Aim, episodes=300, workers=1, **QUIET).episodes < 600


def test_it_needs_no_jax_and_registers_blackjack_whichever_is_imported_first():
    script = "import gumption, gymnasium, sys; gymnasium.make('gumption/Blackjack-v0');"
    script += "gumption.train('FrozenLake-v1', 'mc', steps=9, report=False);"
    subprocess.run([sys.executable, "-c", script + "assert 'jax' not in sys.modules"], check=True)


def test_refusals():
    class Astray(Coin):
        def step(self, action):
            return 5, 0.0, True, False, {}

    with pytest.raises(InputError, match=r"not discrete\. Use dqn"):
        train("CartPole-v1", "q-learning")
    with pytest.raises(InputError, match="1/k"):
        train(Coin, "mc", epsilon="fast")
    with pytest.raises(InputError, match="--vary"):
        tune("FrozenLake-v1", "sarsa")
    with pytest.raises(GumptionError, match="5 is not in"):
        train(Astray, "sarsa")
