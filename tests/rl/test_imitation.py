import gymnasium as gym
import numpy as np
import pytest

import gumption
from gumption.rl.codec import Codec


def balance(observation):
    return int(observation @ [0.05, 0.3, 3, 1] > 0)


def demonstration(steps):
    env, observations = gym.make("CartPole-v1"), []
    observation, _ = env.reset(seed=0)
    for _ in range(steps):
        observations.append(observation)
        observation = env.step(balance(observation))[0]
    return observations, list(map(balance, observations))


def test_an_expert_who_labels_the_clones_own_states_mends_its_drift():
    agent = gumption.clone("CartPole-v1", *demonstration(200), expert=balance, rounds=2)
    env = gym.make("CartPole-v1")
    for seed in range(5):
        observation, ended, cut = env.reset(seed=seed)[0], False, False
        while not (ended or cut):
            observation, _, ended, cut, _ = env.step(agent.act(observation))
        assert not ended


def test_continuous_actions_are_cloned_in_their_own_units():
    seen = np.random.default_rng(0).uniform([-1, -1, -8], [1, 1, 8], (1000, 3)).astype(np.float32)
    agent = gumption.clone("Pendulum-v1", seen, seen[:, 2:] / 5)
    assert agent.act(np.float32([0, 0, 5])) == pytest.approx([1], abs=0.1)


@pytest.mark.parametrize(
    "space",
    [
        gym.spaces.Discrete(3, start=-1),
        gym.spaces.MultiDiscrete([2, 4]),
        gym.spaces.Box(1, 5, (2, 2)),
    ],
)
def test_encoding_an_action_undoes_decoding(space):
    codec, actions = (
        Codec(gym.spaces.Discrete(2), space, masked=False),
        [space.sample() for _ in range(5)],
    )
    assert np.allclose(codec.decode(codec.encode_actions(actions)), actions)


def test_a_demonstration_from_another_environment_is_refused():
    with pytest.raises(gumption.InputError, match="the action 7 is not in Discrete"):
        gumption.clone("CartPole-v1", np.zeros((1, 4)), [7])
