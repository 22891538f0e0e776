"""Exploration for when the rewards give no lead.

Noise that changes at every step goes nowhere. A scout holds one random action for many steps,
which carries it to places that the policy has had no reason to visit.
"""

from collections.abc import Sequence

import numpy as np

from gumption.nets.layers import Array
from gumption.rl.collector import Choice, TrainingEpisode, plain_choice
from gumption.rl.distributions import random_actions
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

    STATE = ("_held", "_remaining", "_out")

    def __init__(self, task: Task, count: int, random: np.random.Generator) -> None:
        self._layout, self._count, self._random = task.codec.layout, count, random
        self._longest_hold = int(np.clip(task.episode_limit // 5, 1, 50))
        self._held = random_actions(self._layout, count, None, random) if count else np.zeros(0)
        self._remaining = np.zeros(count, int)
        self._out = False

    def review(self, episodes: Sequence[TrainingEpisode]) -> None:
        """Scouts go out when there is no lead, and stay out until the policy has caught up."""
        self._out = has_no_lead(episodes) or (self._out and self._ahead(episodes[-_RECENT:]))

    def take_over(self, choice: Choice, allowed: Array) -> Choice:
        if not (self._out and self._count):
            return choice
        count, expired = self._count, self._remaining <= 0
        if allowed is not None:
            allowed = allowed[:count]
            expired |= ~allowed[np.arange(count), self._held[:, 0]]
        fresh = random_actions(self._layout, count, allowed, self._random)
        self._held = np.where(expired[:, None], fresh, self._held)
        holds = self._random.integers(self._longest_hold, size=count)
        self._remaining = np.where(expired, holds, self._remaining - 1)
        action, explored = choice.action.copy(), choice.explored.copy()
        action[:count], explored[:count] = self._held, True
        return plain_choice(action, explored)

    def _ahead(self, recent: Sequence[TrainingEpisode]) -> bool:
        best = max(recent, key=lambda episode: (episode.total_reward, episode.env))
        return best.env < self._count
