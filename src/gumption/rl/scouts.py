"""Exploration for when the rewards give no lead.

Noise that changes at every step goes nowhere. A scout holds one random action for many steps,
which carries it to places that the policy has had no reason to visit.
"""

from collections.abc import Sequence

import numpy as np
from gymnasium.spaces import Discrete

from gumption.rl.collector import Choice, TrainingEpisode
from gumption.rl.spaces import action_size
from gumption.rl.task import Task

_RECENT = 32
_EPISODES_TO_FIND_AN_END = 100


def has_no_lead(episodes: Sequence[TrainingEpisode]) -> bool:
    """Whether nearly all recent episodes tie for last, or none has yet reached an ending."""
    if not episodes:
        return False
    if len(episodes) < _EPISODES_TO_FIND_AN_END and not any(e.terminated for e in episodes):
        return True
    recent = [episode.total_reward for episode in episodes[-_RECENT:]]
    worst = min(episode.total_reward for episode in episodes[:_RECENT])
    return recent.count(worst) > 0.75 * len(recent)


class Scouts:
    """Takes over the first `count` of the environments while they are needed."""

    def __init__(self, task: Task, envs: int, count: int, random: np.random.Generator) -> None:
        self._random, self._count = random, count
        self._discrete = isinstance(task.action_space, Discrete)
        self._actions = action_size(task.action_space)
        self._longest_hold = int(np.clip(task.episode_limit // 5, 1, 50))
        self._held = self.random_actions(envs)
        self._remaining = np.zeros(envs, int)
        self._out = False

    def random_actions(self, count: int) -> np.ndarray:
        if self._discrete:
            return self._random.integers(self._actions, size=count)
        return self._random.uniform(-1, 1, (count, self._actions)).astype(np.float32)

    def review(self, episodes: Sequence[TrainingEpisode]) -> None:
        """Scouts go out when there is no lead, and stay out until the policy has caught up."""
        self._out = has_no_lead(episodes) or (self._out and self._ahead(episodes[-_RECENT:]))

    def take_over(self, choice: Choice) -> Choice:
        if not self._out:
            return choice
        expired = np.flatnonzero(self._remaining <= 0)
        self._held[expired] = self.random_actions(len(expired))
        self._remaining[expired] = self._random.integers(self._longest_hold, size=len(expired)) + 1
        self._remaining -= 1
        action, explored = choice.action.copy(), choice.explored.copy()
        action[: self._count], explored[: self._count] = self._held[: self._count], True
        return Choice(action, explored)

    def _ahead(self, recent: Sequence[TrainingEpisode]) -> bool:
        best = max(recent, key=lambda episode: (episode.total_reward, episode.env))
        return best.env < self._count
