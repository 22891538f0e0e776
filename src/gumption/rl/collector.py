"""Steps the environments. Nothing else in training knows how episodes end and begin.

The copies are plain environments that the collector resets itself, so there is no autoreset
step to filter out, and an episode's last observation is always the true one.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.rl.spaces import Floats, action_decoder
from gumption.rl.task import Task


class Choice(NamedTuple):
    action: NDArray[Any]
    explored: NDArray[np.bool_]
    """The action is not one that the policy would have taken."""


class Rollout(NamedTuple):
    """Each array's first two axes are time and environment."""

    observation: Floats
    action: NDArray[Any]
    explored: NDArray[np.bool_]
    reward: Floats
    next_observation: Floats
    terminated: NDArray[np.bool_]
    """The world ended: nothing follows, so nothing is bootstrapped."""
    ended: NDArray[np.bool_]
    """Terminated or cut off by a time limit: the next step belongs to another episode."""


class TrainingEpisode(NamedTuple):
    steps: int
    """Steps taken by all the environments when it ended."""
    total_reward: float
    length: int
    terminated: bool
    env: int


class Collector:
    def __init__(self, task: Task, seeds: Sequence[int]) -> None:
        self.steps = 0
        self.episodes: list[TrainingEpisode] = []
        self._decode = action_decoder(task.action_space)
        self._envs = [task.make() for _ in seeds]
        self._current = [env.reset(seed) for env, seed in zip(self._envs, seeds, strict=True)]
        self._totals = [0.0] * len(seeds)
        self._lengths = [0] * len(seeds)

    def collect(self, act: Callable[[Floats], Choice], ticks: int) -> Rollout:
        """Step every environment `ticks` times."""
        observations, choices, outcomes = [], [], []
        for _ in range(ticks):
            observations.append(np.array(self._current))
            choices.append(act(observations[-1]))
            for index, action in enumerate(self._decode(choices[-1].action)):
                outcomes.append(self._step(index, action))
        following, rewards, terminated, ended = zip(*outcomes, strict=True)
        return Rollout(
            np.array(observations),
            np.array([choice.action for choice in choices]),
            np.array([choice.explored for choice in choices]),
            np.array(rewards, np.float32).reshape(ticks, -1),
            np.array(following).reshape(ticks, len(self._envs), -1),
            np.array(terminated).reshape(ticks, -1),
            np.array(ended).reshape(ticks, -1),
        )

    def close(self) -> None:
        for env in self._envs:
            env.close()

    def _step(self, index: int, action: Any) -> tuple[Floats, float, bool, bool]:
        observation, reward, terminated, truncated = self._envs[index].step(action)
        self.steps += 1
        self._totals[index] += reward
        self._lengths[index] += 1
        self._current[index] = observation
        ended = terminated or truncated
        if ended:
            self.episodes.append(
                TrainingEpisode(
                    self.steps, self._totals[index], self._lengths[index], terminated, index
                )
            )
            self._totals[index], self._lengths[index] = 0.0, 0
            self._current[index] = self._envs[index].reset()
        return observation, reward, terminated, ended
