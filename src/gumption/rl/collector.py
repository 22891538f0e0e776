"""Steps the environments. Nothing else in training knows how episodes end and begin.

The copies are plain environments that the collector resets itself, so there is no autoreset
step to filter out, and an episode's last observation is always the true one.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.rl.envs import EnvironmentFault, Steps
from gumption.rl.rings import Ids, ObservationLog
from gumption.rl.seeds import EpisodeSeeds
from gumption.rl.spaces import Floats
from gumption.rl.task import Task

# An environment cannot be saved, so a checkpoint holds its last seed and the actions since.
# A new seed bounds those, but can be slow (Atari reloads the game), so it waits this long.
_RESEED_AFTER = 4096


class Choice(NamedTuple):
    action: NDArray[Any]
    explored: NDArray[np.bool_]
    """The action is not one that the policy would have taken."""
    log_probability: Floats


def plain_choice(action: NDArray[Any], explored: NDArray[np.bool_] | None = None) -> Choice:
    """For algorithms that have no use for probabilities."""
    explored = np.zeros(len(action), bool) if explored is None else explored
    return Choice(action, explored, np.zeros(len(action), np.float32))


class Rollout(NamedTuple):
    """Each array's first two axes are time and environment. Observations are ids in the log."""

    observation: Ids
    action: NDArray[Any]
    explored: NDArray[np.bool_]
    log_probability: Floats
    reward: Floats
    next_observation: Ids
    terminated: NDArray[np.bool_]
    """The world ended or a life was lost, so nothing is bootstrapped."""
    ended: NDArray[np.bool_]
    """Terminated or cut off by a time limit: later rewards are another story."""


def joined(pieces: Sequence[Rollout]) -> Rollout:
    return Rollout._make(np.concatenate(column) for column in zip(*pieces, strict=True))


class TrainingEpisode(NamedTuple):
    steps: int
    """Steps taken by all the environments when it ended."""
    total_reward: float
    length: int
    terminated: bool
    env: int


class Collector:
    STATE = (
        *("steps", "episodes", "_seeds", "_last_seeds", "_seeded_at", "actions_taken"),
        *("_current", "_totals", "_lengths", "_lives"),
    )

    def __init__(self, task: Task, log: ObservationLog, count: int, seeds: EpisodeSeeds) -> None:
        self.steps = 0
        self.episodes: list[TrainingEpisode] = []
        self._task, self._log, self._seeds, self._all = task, log, seeds, range(count)
        self._envs = task.make(count)
        self._last_seeds, self._seeded_at = seeds.take(count), [0] * count
        self._actions: list[NDArray[Any]] = []
        self._current = log.add(self._envs.reset(self._all, self._last_seeds))
        self._totals, self._lengths = np.zeros(count), np.zeros(count, int)
        self._lives = np.zeros(count, int)

    def collect(self, act: Callable[[Ids], tuple[Choice, Any]], ticks: int) -> Rollout:
        """Step every environment `ticks` times. `act` also gives the actor's new memory."""
        records = [self._tick(act) for _ in range(ticks)]
        del self._actions[: min(self._seeded_at) - self._ticks + len(self._actions)]
        return Rollout._make(np.array(column) for column in zip(*records, strict=True))

    def catch_up(self) -> bool:
        """After a restore, play each environment back to where it was. Says if all got there."""
        strays = [index for index in self._all if not self._retrace(index)]
        for index in strays:
            self._begin_episode(index)
        return not strays

    def close(self) -> None:
        self._envs.close()

    @property
    def actions_taken(self) -> NDArray[Any]:
        return np.array(self._actions)

    @actions_taken.setter
    def actions_taken(self, actions: NDArray[Any]) -> None:
        self._actions = list(actions)

    @property
    def _ticks(self) -> int:
        return self.steps // len(self._all)

    def _retrace(self, index: int) -> bool:
        rows = self._envs.reset([index], [self._last_seeds[index]])
        since = self._ticks - self._seeded_at[index]
        try:
            for actions in self._actions[len(self._actions) - since :]:
                step = self._envs.step([index], actions[index : index + 1])
                rows = self._envs.reset([index], [None]) if step.ended[0] else step.rows
        except EnvironmentFault:
            return False  # Off the old path, an old action may not be legal.
        return np.array_equal(rows, self._log.rows(self._current[index : index + 1]))

    def _tick(self, act: Callable[[Ids], tuple[Choice, Any]]) -> tuple[NDArray[Any], ...]:
        observation = self._current
        choice, memory = act(observation)
        step = self._envs.step(self._all, choice.action)
        self.steps += len(self._all)
        self._actions.append(choice.action)
        self._totals += step.reward
        self._lengths += 1
        following = self._log.add(step.rows, observation, memory)
        self._current = following.copy()
        terminated = step.terminated | self._lost_life(step)
        for index in step.ended.nonzero()[0].tolist():
            outcome = float(self._totals[index]), int(self._lengths[index])
            over = bool(step.terminated[index])
            self.episodes.append(TrainingEpisode(self.steps, *outcome, over, index))
            self._begin_episode(index)
        reward = step.reward.astype(np.float32)
        return observation, *choice, reward, following, terminated, terminated | step.ended

    def _lost_life(self, step: Steps) -> NDArray[np.bool_] | bool:
        """To the learner a lost life is an end, since Atari's scores alone barely punish it."""
        if not self._task.has_lives:
            return False
        before, self._lives = self._lives, np.array([info["lives"] for info in step.infos])
        return self._lives < before

    def _begin_episode(self, index: int) -> None:
        seed = None
        if self._ticks - self._seeded_at[index] >= _RESEED_AFTER:
            [seed] = self._seeds.take(1)
            self._last_seeds[index], self._seeded_at[index] = seed, self._ticks
        [self._current[index]] = self._log.add(self._envs.reset([index], [seed]))
        self._totals[index] = self._lengths[index] = self._lives[index] = 0
