"""`gumption/Triage-v0`."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from gumption.rescue.triage.incidents import FINDS, PRIORITIES, named, simulated_incidents
from gumption.rescue.triage.people import LEAST, MOST, ON_THE_BODY, SENSORS, USUAL, Floats

Observation = NDArray[np.float32]

_OUTAGES = {"none": 0.3, "one": 0.4, "the body's": 0.18, "any": 0.12}
_RADIATION = SENSORS.index("radiation")


def observations(readings: Floats) -> Observation:
    """Each reading's distance from the usual, or 0 if there is none; then 1 for each gap."""
    values = np.clip(readings, LEAST, MOST)
    distances = (values - USUAL) / (MOST - LEAST)
    distances[..., _RADIATION] = (values[..., _RADIATION] / MOST[_RADIATION]) ** 0.25
    is_dead = np.isnan(readings)
    return np.concatenate([np.where(is_dead, 0, distances), is_dead], axis=-1, dtype=np.float32)


class Triage(gym.Env[Observation, Any]):
    """An episode is an incident with 24 simulated people, who are assessed one by one.

    Action 0 gives the one shown priority 1, the most urgent, and action 4 gives priority 5.
    The return is the number of lives expected to be saved beyond those that first-come would
    save, and each reward is the change in that number. `dead` names sensors that never work.
    By default, each episode has an outage of its own.

    People are assessed in another order than they were found. If each joined the back of its
    priority, nothing would be lost by the most urgent one until later steps.
    """

    def __init__(self, dead: str | Sequence[str] | None = None) -> None:
        self._dead = None if dead is None else named([dead] if isinstance(dead, str) else dead)
        self.observation_space = gym.spaces.Box(-1, 1, (2 * len(SENSORS),), np.float32)
        self.action_space = gym.spaces.Discrete(PRIORITIES)
        self._assessed = FINDS

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        [risk], [readings], [hours] = simulated_incidents(1, self.np_random)
        dead = self._outage() if self._dead is None else self._dead
        self._observations = observations(np.where(dead, np.nan, readings))
        self._chances = np.exp(-risk[:, None] * hours)  # By person, and by place in the queue.
        self._arrivals = self.np_random.permutation(FINDS)
        self._ranks = self._arrivals.copy()
        self._assessed, self._gain = 0, 0.0
        return self._observations[0], {}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not 0 <= action < PRIORITIES or self._assessed == FINDS:
            raise ValueError("the actions are 0 to 4, until the episode ends")
        self._ranks[self._assessed] += FINDS * int(action)
        self._assessed = done = self._assessed + 1
        saved = self._saved(self._ranks)
        before, self._gain = self._gain, saved - self._saved(self._arrivals)
        observation = self._observations[min(done, FINDS - 1)].copy()
        return observation, self._gain - before, done == FINDS, False, {"lives_saved": saved}

    def _saved(self, ranks: NDArray[np.int64]) -> float:
        """Of those assessed so far."""
        return float(self._chances[ranks[: self._assessed].argsort()].trace())

    def _outage(self) -> NDArray[np.bool_]:
        random = self.np_random
        match list(_OUTAGES)[random.multinomial(1, list(_OUTAGES.values())).argmax()]:
            case "one":
                return named([SENSORS[random.integers(len(SENSORS))]])
            case "the body's":
                return named(ON_THE_BODY) | (random.random(len(SENSORS)) < 0.1)
            case "any":
                return random.random(len(SENSORS)) < random.random()
        return named([])
