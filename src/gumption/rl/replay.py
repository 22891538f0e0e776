"""Experience replay: n-step transitions in a ring, drawn by recency or by priority."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.nets.mlp import Array
from gumption.rl.collector import Rollout


class Transitions(NamedTuple):
    observation: Array
    action: Array
    reward: Array
    """The discounted sum of up to n rewards."""
    discount: Array
    """What the next observation's value counts for: zero where the episode terminated."""
    next_observation: Array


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


class Sample(NamedTuple):
    slots: NDArray[np.intp]
    transitions: Transitions
    weight: NDArray[np.float32]


class Priorities:
    """Proportional priorities. The running total is summed afresh, so it cannot drift."""

    def __init__(self, capacity: int, exponent: float, correction: float) -> None:
        self._values = np.zeros(capacity)
        self._exponent, self._correction = exponent, correction
        self._for_new = 1.0

    def admit(self, slots: NDArray[np.intp]) -> None:
        self._values[slots] = self._for_new

    def update(self, slots: NDArray[np.intp], errors: Array) -> None:
        values = (np.abs(errors).astype(np.float64) + 1e-3) ** self._exponent
        self._values[slots] = values
        self._for_new = float(values.max())

    def draw(self, filled: int, uniforms: Array) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """Slots, and importance weights that average one in each minibatch (the last axis)."""
        totals = np.cumsum(self._values[:filled])
        slots = np.minimum(np.searchsorted(totals, uniforms * totals[-1], "right"), filled - 1)
        weights = self._values[slots] ** -self._correction
        return slots, (weights / weights.mean(axis=-1, keepdims=True)).astype(np.float32)


class Replay:
    def __init__(self, capacity: int, n: int, gamma: float, priorities: Priorities | None) -> None:
        self.priorities = priorities
        self._capacity, self._n, self._gamma = capacity, n, gamma
        self._added = 0
        self._waiting: Rollout | None = None
        self._stored: list[NDArray[Any]] = []

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    def add(self, rollout: Rollout) -> None:
        """The last n - 1 steps wait for the next rollout, which holds their later rewards."""
        if self._waiting is not None:
            rollout = Rollout(*map(np.concatenate, zip(self._waiting, rollout, strict=True)))
        ready = max(0, len(rollout.reward) - self._n + 1)
        self._waiting = Rollout._make(part[ready:] for part in rollout)
        if ready:
            self._store(n_step_transitions(rollout, self._n, self._gamma))

    def sample(
        self, shape: tuple[int, ...], random: np.random.Generator, recency: float = 0
    ) -> Sample:
        """Without priorities, an age is a uniform number to the power of 1 + `recency`."""
        uniforms = random.random(shape)
        if self.priorities:
            slots, weight = self.priorities.draw(len(self), uniforms)
        else:
            ages = (len(self) * uniforms ** (1 + recency)).astype(np.intp)
            slots, weight = (self._added - 1 - ages) % self._capacity, np.ones(shape, np.float32)
        return Sample(slots, Transitions(*(part.take(slots, 0) for part in self._stored)), weight)

    def _store(self, transitions: Transitions) -> None:
        if not self._stored:
            self._stored = [np.empty((self._capacity, *p.shape[1:]), p.dtype) for p in transitions]
        count = len(transitions.reward)
        slots = ((self._added + np.arange(count)) % self._capacity)[-self._capacity :]
        for stored, part in zip(self._stored, transitions, strict=True):
            stored[slots] = part[-self._capacity :]
        if self.priorities:
            self.priorities.admit(slots)
        self._added += count
