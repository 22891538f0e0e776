"""An environment whose rules are known, so that a policy's score needs no sampling."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gumption.rl.mdps.mdp import Floats, Mdp, from_outcomes


@dataclass(frozen=True, eq=False)
class Model:
    mdp: Mdp
    start: Floats
    horizon: int
    """The time limit."""
    observed: NDArray[np.int64]
    """What an agent sees of each state, as a row of its table."""
    observations: int
    best_actions: NDArray[np.intp] | None = None
    """By observation, where states are partly hidden."""

    def value(self, policy: NDArray[Any]) -> float:
        """The mean return, undiscounted, of actions by observation or of their chances."""
        rewards, onward = self.mdp.under(policy[self.observed])
        return float(self.start @ self.settled(lambda values: rewards + onward @ values))

    @cached_property
    def best(self) -> float:
        """Where all is seen, this allows for a player who also watches the clock."""
        if self.best_actions is not None:
            return self.value(self.best_actions)
        return float(self.start @ self.optimal_values(self.mdp))

    @cached_property
    def reachable(self) -> NDArray[np.bool_]:
        _, onward = self.mdp.under(self.mdp.allowed.astype(float))
        reached = self.start > 0
        while (grown := reached | (reached @ onward > 0)).sum() > reached.sum():
            reached = grown
        return reached

    def optimal_values(self, mdp: Mdp) -> Floats:
        return self.settled(lambda values: mdp.backup(values, 1).max(axis=1))

    def settled(self, backup: Callable[[Floats], Floats]) -> Floats:
        """After as many backups as there are steps, or once they change nothing."""
        values = np.zeros(len(self.start))
        for _ in range(self.horizon):
            values, before = backup(values), values
            if np.array_equal(values, before):
                break
        return values

    def as_observed(self) -> Mdp:
        """Over observations. Hidden states count as often as the best policy meets them."""
        if self.best_actions is None:
            return self.mdp
        mdp, (_, onward) = self.mdp, self.mdp.under(self.best_actions[self.observed])
        met = self.settled(lambda visits: self.start + visits @ onward)
        shares = met / np.bincount(self.observed, met)[self.observed]
        state, action = np.divmod(mdp.pair, mdp.allowed.shape[1])
        outcomes = (
            mdp.probability * shares[state],
            self.observed[mdp.following],
            mdp.reward,
            mdp.ends,
        )
        shape = self.observations, mdp.allowed.shape[1]
        return from_outcomes(shape, self.observed[state], action, *outcomes)


def fully_observed(mdp: Mdp, start: Floats, horizon: int) -> Model:
    return Model(mdp, start, horizon, np.arange(len(start)), len(start))
