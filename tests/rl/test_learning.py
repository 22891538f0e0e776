"""What every algorithm must get right."""

import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete
from toys import ACTIONS, ZERO, Aim, ConstantReward

from gumption import train

every_algorithm = pytest.mark.parametrize("algo", ACTIONS)


def quietly(*arguments, **options):
    return train(*arguments, report=False, **options)


@every_algorithm
def test_a_time_limit_is_not_the_end_of_the_world(algo):
    agent = quietly(ConstantReward(5, ACTIONS[algo]), algo, gamma=0.9, steps=5_000).agent
    assert agent.value(ZERO) == pytest.approx(1 / (1 - 0.9), rel=0.05)


@every_algorithm
def test_nothing_follows_a_termination(algo):
    env = ConstantReward(1, ACTIONS[algo], terminates=True)
    assert quietly(env, algo, steps=5_000).agent.value(ZERO) == pytest.approx(1, rel=0.05)


@every_algorithm
@pytest.mark.parametrize(("offset", "unit", "stake"), [(0, 1, 1), (1000, 1, 1e5), (0, 1e-6, 1e-5)])
def test_it_learns_whatever_the_units(algo, offset, unit, stake):
    result = quietly(Aim(ACTIONS[algo], offset, unit, stake), algo, steps=5_000)
    assert result.score.mean / stake > 0.85


@pytest.mark.parametrize(
    "space", [Discrete(2, start=-7), Box(np.float32([[0], [-500]]), np.float32([[1e-3], [100]]))]
)
def test_actions_come_in_the_environments_own_terms(space):
    env = Aim(space)
    agent = quietly(env, steps=8_000).agent
    for coin in (0, 1):
        action = agent.act(env.sight(coin))
        assert action in space
        assert np.all(np.abs(action - env.wanted(coin)) < 0.25 * (env.wanted(1) - env.wanted(0)))


@every_algorithm
def test_a_minibatch_of_one_leaves_the_weights_finite(algo):
    agent = quietly(Aim(ACTIONS[algo]), algo, steps=2_000, batch_size=1).agent
    assert all(np.isfinite(layer.weight).all() for layer in agent.actor)


@pytest.mark.parametrize("env", ["MountainCar-v0", "MountainCarContinuous-v0"])
def test_scouts_find_a_reward_that_noise_never_would(env):
    result = quietly(env, workers=1, until=-150 if env == "MountainCar-v0" else 50, steps=200_000)
    assert result.status == "solved"
