"""What a learner plays in: a known transition table, compiled, or else the environment itself."""

from collections.abc import Hashable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from gumption.core.draws import below, uniform
from gumption.core.kernels import Array
from gumption.rl.envs import MASK_KEY, checked_reward, fault
from gumption.rl.mdps.model import Model
from gumption.rl.seeds import EpisodeSeeds, Purpose
from gumption.rl.tabular.table import numbering
from gumption.rl.task import Task


class KnownWorld(NamedTuple):
    actions: int
    first_outcome: Array
    """By state and action."""
    probability: Array
    following: Array
    reward: Array
    ends: Array
    start_below: Array
    """The chance of starting in each state or an earlier one."""
    reachable: Array

    def begin(self, episode: int, anywhere: bool, random: Array) -> int:
        if anywhere:
            return int(self.reachable[below(random, len(self.reachable))])
        return int(np.searchsorted(self.start_below, uniform(random), side="right"))

    def step(self, state: int, action: int, random: Array) -> tuple[int, float, bool, bool]:
        pair = state * self.actions + action
        outcome, luck = self.first_outcome[pair], uniform(random)
        while luck >= self.probability[outcome] and outcome + 1 < self.first_outcome[pair + 1]:
            outcome, luck = outcome + 1, luck - self.probability[outcome]
        return self.following[outcome], self.reward[outcome], self.ends[outcome], False


def known_world(model: Model) -> KnownWorld:
    mdp, below_each = model.mdp, model.start.cumsum()
    first = np.searchsorted(mdp.pair, np.arange(mdp.allowed.size + 1))
    outcomes = mdp.probability, mdp.following, mdp.reward, mdp.ends
    starts = below_each / below_each[-1], np.flatnonzero(model.reachable)
    return KnownWorld(mdp.allowed.shape[1], first, *outcomes, *starts)


class OwnWorld:
    """Each episode has its own seed, so a run can stop and go on between any two."""

    def __init__(self, task: Task, allowed: Array, seed: int) -> None:
        self._task, self._env, self._allowed = task, task.copy(), allowed
        self._numbering, self._states = numbering(task.codec), dict[Hashable, int]()
        choices = task.codec.layout.choices
        parts = np.array(list(np.ndindex(choices)))
        self._actions = task.codec.decode(parts)
        self._options = parts + np.cumsum((0, *choices[:-1]))
        [self._first_seed] = EpisodeSeeds(seed, Purpose.TRAINING).take(1)

    def begin(self, episode: int, anywhere: bool, random: Array) -> int:
        try:
            return self._see(
                *self._env.reset(seed=(self._first_seed + episode * len(Purpose)) % 2**31)
            )
        except Exception as error:
            raise fault(self._task.name, "reset()", error) from error

    def step(self, state: int, action: int, random: Array) -> tuple[int, float, bool, bool]:
        try:
            observation, reward, over, cut, info = self._env.step(self._actions[action])
            return self._see(observation, info), checked_reward(reward), bool(over), bool(cut)
        except Exception as error:
            raise fault(self._task.name, "step()", error) from error

    def close(self) -> None:
        self._env.close()

    def _see(self, observation: Any, info: dict[str, Any]) -> int:
        try:
            state = self._states[observation]
        except KeyError, TypeError:
            state = self._number(observation)
        if self._task.codec.layout.masked:
            options = self._task.codec.allowed(info.get(MASK_KEY))
            self._allowed[state] = options[self._options].all(axis=1)
        return state

    def _number(self, observation: Any) -> int:
        codec, numbers = self._task.codec, self._numbering
        [features] = codec.encode([observation], [None])[:, codec.layout.feature_columns]
        if ((features < numbers.low) | (features > numbers.high) | (features % 1 != 0)).any():
            raise ValueError(f"the observation {observation!r:.100} is not in its space")
        state = int(numbers(features))
        with suppress(TypeError):  # An array cannot be a key.
            self._states[observation] = state
        return state
