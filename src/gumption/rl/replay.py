"""Experience replay: n-step transitions in a ring, drawn by recency or by priority."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.nets.layers import Array
from gumption.rl.collector import Rollout, joined
from gumption.rl.rings import Ids, Ring
from gumption.rl.transitions import Transitions, n_step_transitions


class Sample(NamedTuple):
    """The first two axes are minibatch and sample."""

    transitions: Transitions
    ids: Ids
    weight: Array
    noise: Array = None
    """Standard normal, in the shape of a Box action."""


class Priorities:
    """Proportional priorities. The running total is summed afresh, so it cannot drift."""

    STATE = ("_ring", "_for_new")

    def __init__(self, capacity: int, exponent: float, correction: float) -> None:
        self._ring, self._exponent, self._correction = Ring(capacity), exponent, correction
        self._for_new = 1.0

    def admit(self, count: int) -> None:
        self._ring.add([np.full(count, self._for_new)])

    def update(self, ids: Ids, errors: Array) -> None:
        values = (np.abs(errors).astype(np.float64) + 1e-3) ** self._exponent
        present = ids >= self._ring.added - self._ring.capacity
        self._ring.columns[0][ids[present] % self._ring.capacity] = values[present]
        self._for_new = float(values.max())

    def draw(self, first: int, uniforms: Array) -> tuple[Ids, NDArray[np.float32]]:
        """Ids from `first` on, and importance weights that average one along the last axis."""
        values = self._ring.take(0, np.arange(first, self._ring.added))
        totals = np.cumsum(values)
        places = np.minimum(
            np.searchsorted(totals, uniforms * totals[-1], "right"), len(values) - 1
        )
        weights = values[places] ** -self._correction
        return first + places, (weights / weights.mean(axis=-1, keepdims=True)).astype(np.float32)


class Replay:
    STATE = ("_ring", "_first", "_waiting", "priorities")

    def __init__(self, capacity: int, n: int, gamma: float, priorities: Priorities | None) -> None:
        self.priorities = priorities
        self._ring, self._n, self._gamma = Ring(capacity), n, gamma
        self._first = 0
        self._waiting: Rollout | None = None

    def __len__(self) -> int:
        return self._ring.added - self._first

    def add(self, rollout: Rollout) -> None:
        """The last n - 1 steps wait for the next rollout, which holds their later rewards."""
        if self._waiting is not None:
            rollout = joined([self._waiting, rollout])
        ready = max(0, len(rollout.reward) - self._n + 1)
        self._waiting = Rollout._make(part[ready:] for part in rollout)
        if ready:
            ids = self._ring.add(n_step_transitions(rollout, self._n, self._gamma))
            self._first = max(self._first, self._ring.added - self._ring.capacity)
            if self.priorities:
                self.priorities.admit(len(ids))

    def forget(self, oldest: int, among: int) -> None:
        """Of the first `among` transitions, drop those that start before observation `oldest`."""
        ids = np.arange(self._first, min(self._first + among, self._ring.added))
        if len(ids) and len(stale := ids[self._ring.take(0, ids) < oldest]):
            self._first = int(stale[-1]) + 1

    def sample(
        self, shape: tuple[int, ...], random: np.random.Generator, recency: float = 0
    ) -> Sample:
        """Without priorities, an age is a uniform number to the power of 1 + `recency`."""
        uniforms = random.random(shape)
        if self.priorities:
            ids, weight = self.priorities.draw(self._first, uniforms)
        else:
            ages = (len(self) * uniforms ** (1 + recency)).astype(np.int64)
            ids, weight = self._ring.added - 1 - ages, np.ones(shape, np.float32)
        columns = (self._ring.take(column, ids) for column in range(len(Transitions._fields)))
        return Sample(Transitions(*columns), ids, weight)
