import json
import random
import shutil
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest

from gumption import InputError, train
from gumption.core import clock
from gumption.core.run_folder import RunFolder
from gumption.rl import collector

from toys import ACTIONS, Aim, Spot, weights


class Drift(Aim):
    """Each action moves it on, until it strays or time is up. It shares Aim's compiled learners."""

    def reset(self, *, seed=None, options=None):
        self.place, self.time = super().reset(seed=seed)[0] - 0.5, 0
        return self.place, {}

    def step(self, action):
        self.place = np.float32(self.place + 0.3 * action + self.np_random.normal(-0.1, 0.3))
        self.time, miss = self.time + 1, abs(self.place.item())
        return self.place, 1 - miss, miss > 2, self.time == 15, {}


def quietly(*arguments, **options):
    return train(*arguments, report=False, workers=1, **options)


def same(first, second):
    return all(
        view(first) == view(second)
        for view in (
            lambda result: weights(result.agent),
            lambda result: (result.history.episodes, result.history.measures, result.score),
        )
    )


@pytest.mark.parametrize(
    ("env", "algo", "settings"),
    [
        *((Drift(actions), algo, {}) for algo, actions in ACTIONS.items()),
        ("LunarLander-v3", "dqn", {"prioritised": True, "buffer_size": 1000}),
        ("MountainCar-v0", "dqn", {}),
        ("CartPole-v1", "ppo", {"memory": "gru", "memory_span": 2}),
    ],
)
def test_stopping_and_resuming_changes_nothing(env, algo, settings, monkeypatch):
    monkeypatch.setattr(collector, "_RESEED_AFTER", 100)
    monkeypatch.setattr("gumption.rl.sitting.SCORING_EPISODES", 4)
    half = quietly(env, algo, steps=4_100, settings=settings)
    resumed = quietly(None if isinstance(env, str) else env, resume=half.run, steps=8_200)
    assert resumed.run == half.run
    assert same(resumed, quietly(env, algo, steps=8_200, settings=settings))


def test_an_interrupted_run_goes_on_to_its_own_goal(cartpole):
    stopped = quietly("CartPole-v1", callback=lambda now: now.steps >= 2_500)
    assert stopped.status == "interrupted"
    assert same(quietly(resume=stopped.run), cartpole)


def test_a_solved_run_can_be_trained_further(cartpole):
    solved = shutil.copytree(cartpole.run, "copy")
    assert quietly(resume=solved).steps == cartpole.steps
    further = quietly(resume=solved, steps=cartpole.steps + 512)
    assert (further.status, further.steps) == ("budget", cartpole.steps + 512)


def test_bringing_the_environments_back_is_not_taken_from_a_budget_in_time(monkeypatch):
    now = SimpleNamespace(seconds=0.0, perf_counter=lambda: now.seconds)

    class Slow(Aim):
        def step(self, action):
            now.seconds += 0.1
            return super().step(action)

    monkeypatch.setattr(clock, "time", now)
    first = quietly(Slow, seconds=120)
    # Its steps are played again, which takes as long as they did.
    assert first.steps == 1280
    assert quietly(Slow, resume=first.run, seconds=135).steps == 1280 + 256


def test_it_says_so_when_the_new_budget_is_already_spent():
    first, said = quietly(Aim, steps=2048), []
    assert same(quietly(Aim, resume=first.run, steps=1000, announce=said.append), first)
    assert "Its 2,048 steps" in said[-1]
    assert "counts from the run's start" in said[-1]


def test_a_run_with_no_checkpoint_starts_again_only_if_it_never_finished():
    first = quietly(Aim, steps=2_000)
    (first.run / "checkpoint.safetensors").unlink()
    with pytest.raises(InputError, match="would replace its agent"):
        quietly(Aim, resume=first.run)
    RunFolder.open(first.run).finish(None)
    assert same(quietly(Aim, resume=first.run), first)


def test_it_says_so_when_the_environment_does_not_repeat():
    def noisy():
        return gym.wrappers.TransformObservation(Aim(), lambda seen: seen + random.random(), None)

    said = []
    resumed = quietly(
        noisy, resume=quietly(noisy, steps=2048).run, steps=4096, announce=said.append
    )
    assert "not exactly" in said[-1]
    assert resumed.steps == 4096


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "does not name its environment"),
        ({"env": Aim, "gamma": 0.5}, "Only its budget"),
        ({"env": Spot}, "The agent maps"),
        ({"env": Aim}, "checkpoint.safetensors is damaged"),
    ],
)
def test_a_refusal_leaves_the_run_as_it_was(options, message):
    first = quietly(Aim, steps=2_000)
    checkpoint = first.run / "checkpoint.safetensors"
    checkpoint.write_bytes(checkpoint.read_bytes()[:-5])
    with pytest.raises(InputError, match=message):
        quietly(resume=first.run, **options)
    assert json.loads((first.run / "run.json").read_text())["result"] == first.to_json()
