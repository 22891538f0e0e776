"""A finite Markov decision process, as the list of all its outcomes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Mdp:
    allowed: NDArray[np.bool_]
    """By state and action."""
    pair: NDArray[np.int64]
    """For each outcome, in rising order: its state times the number of actions, plus its action."""
    probability: Floats
    following: NDArray[np.int64]
    reward: Floats
    ends: NDArray[np.bool_]

    @cached_property
    def rewards(self) -> Floats:
        """Expected, by state and action."""
        totals = np.bincount(self.pair, self.probability * self.reward, self.allowed.size)
        return totals.reshape(self.allowed.shape).astype(float)

    @cached_property
    def onward(self) -> Any:
        """A sparse matrix: for each pair, the chance of going on in each state."""
        from scipy.sparse import csr_array

        entries = self.probability * ~self.ends, (self.pair, self.following)
        return csr_array(entries, shape=(self.allowed.size, len(self.allowed)))

    def backup(self, values: Floats, gamma: float) -> Floats:
        """Each action's value, given those of the states. A forbidden one's is minus infinity."""
        ahead = (self.onward @ values).reshape(self.allowed.shape)
        return np.where(self.allowed, self.rewards + gamma * ahead, -np.inf)

    def under(self, policy: NDArray[Any]) -> tuple[Floats, Any]:
        """Each state's reward and onward chances. `policy` is actions, or their probabilities."""
        states, actions = self.allowed.shape
        if policy.ndim == 1:
            rows = np.arange(states) * actions + policy
            return self.rewards.ravel()[rows], self.onward[rows]
        from scipy.sparse import csr_array

        mixing = csr_array(
            (policy.ravel(), np.arange(policy.size), np.arange(states + 1) * actions)
        )
        return mixing @ self.rewards.ravel(), mixing @ self.onward

    def allowing(self, allowed: NDArray[np.bool_]) -> Self:
        changed = replace(self, allowed=allowed)
        vars(changed).update(rewards=self.rewards, onward=self.onward)  # Neither depends on it.
        return changed


def from_outcomes(shape: tuple[int, int], state: Any, action: Any, *outcomes: Any) -> Mdp:
    """`outcomes` are the other fields of `Mdp`. An action with none is forbidden.

    A state with no actions at all is an ending: everything is allowed there, and earns nothing.
    """
    pair = np.asarray(state, np.int64) * shape[1] + np.asarray(action, np.int64)
    order = pair.argsort(kind="stable")
    allowed = (np.bincount(pair, minlength=shape[0] * shape[1]) > 0).reshape(shape)
    kinds = np.float64, np.int64, np.float64, np.bool_
    columns: Any = (
        np.asarray(each, kind)[order] for each, kind in zip(outcomes, kinds, strict=True)
    )
    return Mdp(allowed | ~allowed.any(axis=1, keepdims=True), pair[order], *columns)
