import numpy as np
import pytest

from gumption.rl.episodes import Episode
from gumption.rl.seeds import EpisodeSeeds, Purpose
from gumption.rl.validation import Validator


def play(agent, seeds):
    """An agent here is a function from a random generator to a return."""
    return [Episode(seed, agent(np.random.default_rng(seed)), 200) for seed in seeds]


def validator(target, seed=0):
    return Validator(play, EpisodeSeeds(seed, Purpose.VALIDATION), 1000, target)


def crashes(chance):
    return lambda random: -100 if random.random() < chance else random.normal(260, 20)


def passes(agent, seed):
    judge = validator(200, seed)
    judge.check(crashes(0.9), 2000, 0)
    judge.check(agent, 4000, 0)
    return judge.solved


def test_a_lucky_streak_without_crashes_does_not_pass():
    # The true mean is 195.
    assert sum(passes(crashes(0.18), seed) for seed in range(300)) <= 1


def test_a_sound_policy_usually_passes():
    assert sum(passes(crashes(0.02), seed) for seed in range(50)) >= 40


def test_a_target_that_is_the_highest_score_can_be_met():
    judge = validator(1)
    judge.check(lambda random: 0, 2000, 0)
    for steps in (4000, 6000):
        judge.check(lambda random: 1, steps, 0)
    assert judge.solved


@pytest.mark.parametrize("target", [None, 1000])
def test_the_best_policy_outlasts_a_collapse(target):
    judge, best = validator(target), crashes(0)
    for index, agent in enumerate([crashes(1), best, crashes(0.9), crashes(1)], start=1):
        judge.check(agent, 2000 * index, 0)
    judge.play_off(crashes(1), 10_000, 0)
    assert judge.best is best


def test_a_plateau_is_called_only_after_gains_stop():
    judge, stalled = validator(None), {}
    for steps in range(10_000, 200_001, 10_000):
        judge.check(lambda random, steps=steps: min(steps, 80_000), steps, 0)
        stalled[steps] = judge.stalled(steps)
    assert min(steps for steps in stalled if stalled[steps]) == 160_000
