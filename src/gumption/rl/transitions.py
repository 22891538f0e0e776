"""Steps as learners take them: a state, an action, what it earned, and what remains to earn."""

from typing import Any, NamedTuple

import numpy as np

from gumption.nets.layers import Array
from gumption.rl.collector import Rollout


class Transitions(NamedTuple):
    observation: Any
    """An id while stored, a window once drawn, and a percept inside the learner."""
    action: Array
    reward: Array
    """The discounted sum of up to n rewards."""
    discount: Array
    """What the next observation's value counts for: zero where the episode terminated."""
    next_observation: Any


def n_step_transitions(rollout: Rollout, n: int, gamma: float) -> Transitions:
    """A transition from each step that has n - 1 steps after it in `rollout`.

    A transition stops short at the end of an episode, and before an exploratory action, whose
    rewards would say nothing about the policy.
    """
    count, envs = len(rollout.reward) - n + 1, np.arange(rollout.reward.shape[1])
    window = np.arange(count)[:, None] + np.arange(n)
    stops = rollout.ended[window[:, :-1]] | rollout.explored[window[:, 1:]]
    included = np.ones((count, n, len(envs)), bool)
    included[:, 1:] = ~np.logical_or.accumulate(stops, axis=1)
    lengths = included.sum(axis=1)
    last = window[:, :1] + lengths - 1
    powers = gamma ** np.arange(n + 1, dtype=np.float32)
    transitions = (
        rollout.observation[:count],
        rollout.action[:count],
        powers[:n] @ (rollout.reward[window] * included),
        powers[lengths] * ~rollout.terminated[last, envs],
        rollout.next_observation[last, envs],
    )
    return Transitions(*(part.reshape(-1, *part.shape[2:]) for part in transitions))


def to_the_end(episode: Rollout, gamma: float) -> Transitions:
    """From each step of one whole episode (its arrays have only a time axis) to its end."""
    rewards = episode.reward.tolist()
    for time in reversed(range(len(rewards) - 1)):
        rewards[time] += gamma * rewards[time + 1]
    remaining = np.arange(len(rewards), 0, -1, dtype=np.float32)
    return Transitions(
        episode.observation,
        episode.action,
        np.array(rewards, np.float32),
        gamma**remaining * ~episode.terminated[-1],
        np.full(len(rewards), episode.next_observation[-1]),
    )
