"""What every algorithm must get right."""

import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete, MultiBinary, MultiDiscrete

from gumption import train

from toys import ACTIONS, DIAL, TWO, ZERO, Aim, ConstantReward, Doors, Nested, Recall, Spot, weights

every_algorithm = pytest.mark.parametrize("algo", ACTIONS)


def _enough(algo):
    return {"dqn": 5_000, "sac": 5_000, "reinforce": 30_000}.get(algo, 12_000)


def quietly(*arguments, **options):
    return train(*arguments, report=False, **options)


@every_algorithm
def test_a_time_limit_is_not_the_end_of_the_world(algo):
    agent = quietly(ConstantReward(5, ACTIONS[algo]), algo, gamma=0.9, steps=_enough(algo)).agent
    assert agent.value(ZERO) == pytest.approx(1 / (1 - 0.9), rel=0.05)


@every_algorithm
def test_nothing_follows_a_termination(algo):
    env = ConstantReward(1, ACTIONS[algo], terminates=True)
    assert quietly(env, algo, steps=_enough(algo)).agent.value(ZERO) == pytest.approx(1, rel=0.05)


@every_algorithm
@pytest.mark.parametrize(("offset", "unit", "stake"), [(1000, 1, 1e5), (0, 1e-6, 1e-5)])
def test_it_learns_whatever_the_units(algo, offset, unit, stake):
    result = quietly(Aim(ACTIONS[algo], offset, unit, stake), algo, steps=_enough(algo))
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


@pytest.mark.parametrize("algo", ["dqn", "sac", "ppo"])  # The others share their minibatch code.
def test_a_minibatch_of_one_leaves_the_weights_finite(algo):
    agent = quietly(Aim(ACTIONS[algo]), algo, steps=2_000, batch_size=1).agent
    assert all(np.isfinite(weight).all() for weight in weights(agent))


@pytest.mark.parametrize("env", ["MountainCar-v0", "MountainCarContinuous-v0"])
def test_scouts_find_a_reward_that_noise_never_would(env):
    result = quietly(env, workers=1, until=-150 if env == "MountainCar-v0" else 50, steps=200_000)
    assert result.status == "solved"


@pytest.mark.parametrize("space", [MultiDiscrete([2, 4], start=[-1, 3]), MultiBinary(3)])
def test_several_choices_at_once(space):
    result = quietly(Aim(space), steps=8_000)
    assert (result.algo, result.score.mean) == ("ppo", 1)


@pytest.mark.parametrize(
    ("env", "algo"), [(Spot(), None), (Spot(), "pqn"), (Spot(DIAL), None), (Nested(), None)]
)
def test_it_learns_from_pictures_and_nested_observations(env, algo):
    assert quietly(env, algo, steps=6_000).score.mean > 0.85


@pytest.mark.parametrize("algo", ["dqn", "pqn", "ppo"])
def test_a_barred_action_is_never_tried_and_never_valued(algo):
    result = quietly(Doors, algo, steps=20_000, gamma=1.0)
    assert result.score.mean == 5 + 1
    assert result.agent.value(0) == pytest.approx(5 + 1, rel=0.1)
    assert result.agent.act(0, mask=[1, 1, 0]) != 2
    assert result.agent.act(1) == 1


@pytest.mark.parametrize(
    ("algo", "settings"),
    [
        ("ppo", {"memory": "lstm", "memory_span": 4}),
        ("dqn", {"memory": "gru", "memory_span": 4}),
        ("sac", {"memory": "rnn", "memory_span": 4}),
        ("dqn", {"frames": 3}),
    ],
)
def test_memory_carries_a_cue_and_reset_clears_it(algo, settings):
    env = Recall(ACTIONS[algo])
    result = quietly(env, algo, steps=8_000, **settings)
    assert result.score.mean > 0.85

    def episode(coin):
        result.agent.reset()
        return [result.agent.act(sight) for sight in (env.sight(coin), ZERO, ZERO)]

    first, other, again = episode(0), episode(1), episode(0)
    assert first == again
    assert first[-1] < other[-1]


def test_without_memory_the_cue_is_lost():
    assert quietly(Recall(TWO), steps=8_000).score.mean < 0.7
