"""Value iteration, Q-value iteration and policy iteration."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gumption.core.errors import GumptionError, InputError
from gumption.rl.mdps.mdp import Floats, Mdp

_NEARLY_ONE = 1 - 1e-11  # With no discount at all, a policy that never ends has no solution.
_UNBOUNDED = 1e8  # Times the largest reward.
_TIE = 1e-12
_FEW_STATES = 1000
_RESTARTS, _RESIDUAL = 6, 1e-14  # The residual is a share of the largest value.


@dataclass(frozen=True, eq=False)
class Plan:
    q_values: Floats
    actions: NDArray[np.intp]
    changes: list[float]
    """For each iteration, the most that any value moved."""
    converged: bool

    @property
    def values(self) -> Floats:
        return np.asarray(self.q_values.max(axis=1))

    def deciding_values(self) -> Floats:
        """Finite, and with the chosen action just ahead of any that tie with it."""
        values = np.where(np.isfinite(self.q_values), self.q_values, 0)
        values[np.arange(len(values)), self.actions] = np.nextafter(self.values, np.inf)
        return np.where(self.q_values.any(axis=1, keepdims=True), values, 0)

    def check_converged(self) -> None:
        if not self.converged:
            raise GumptionError(
                f"Values still moved by {self.changes[-1]:.3g} after {len(self.changes):,} "
                "iterations. Lower --set gamma, or raise --set max_iterations."
            )


def plan(
    mdp: Mdp,
    algo: str,
    gamma: float,
    tolerance: float,
    most: int,
    watch: Callable[[int, float], object] = lambda iteration, change: None,
) -> Plan:
    """Iterate until values are within `tolerance` of the true ones, or `watch` returns True.

    With no discount there is no such bound, and it stops when they move by less than that.
    """
    enough = tolerance * ((1 - gamma) / gamma if 0.5 < gamma < 1 else 1)
    iterations = (
        _improved_policies(mdp, gamma)
        if algo == "policy-iteration"
        else _backups(mdp, gamma, by_action=algo == "q-value-iteration")
    )
    changes: list[float] = []
    for q_values, change in islice(iterations, most):
        changes.append(change)
        rounding = 1e-15 * np.abs(q_values.max(axis=1)).max()
        if (converged := bool(change <= max(enough, rounding))) or watch(len(changes), change):
            break
    actions = _towards_an_end(mdp, q_values, tolerance) if gamma == 1 else q_values.argmax(axis=1)
    return Plan(q_values, actions, changes, converged)


def _backups(mdp: Mdp, gamma: float, *, by_action: bool) -> Iterator[tuple[Floats, float]]:
    """The two differ only in whether states' values or actions' must settle."""
    values, settling = np.zeros(len(mdp.allowed)), np.zeros(1)
    while True:
        q_values = mdp.backup(values, gamma)
        values, before = q_values.max(axis=1), settling
        settling = q_values[mdp.allowed] if by_action else values
        yield q_values, float(np.abs(settling - before).max())


def _improved_policies(mdp: Mdp, gamma: float) -> Iterator[tuple[Floats, float]]:
    from scipy.sparse import eye_array
    from scipy.sparse.linalg import spsolve

    states, discount = np.arange(len(mdp.allowed)), min(gamma, _NEARLY_ONE)
    actions = _towards_an_end(mdp, np.where(mdp.allowed, 0, -np.inf), 0)
    values, iterating = np.zeros(len(states)), len(states) > _FEW_STATES
    while True:
        rewards, onward = mdp.under(actions)
        system = eye_array(len(states), format="csr") - discount * onward
        if iterating:
            values, iterating = _refined(system, rewards, values)
        if not iterating:
            values = np.atleast_1d(spsolve(system.tocsc(), rewards))
        q_values = mdp.backup(values, discount)
        gains = q_values.max(axis=1) - q_values[states, actions]
        gains[gains <= _TIE * np.abs(values)] = 0  # Or rounding would switch between equals.
        if not gains.any() and np.abs(values).max() > _UNBOUNDED * np.abs(mdp.rewards).max():
            raise InputError("Some returns never stop growing. Use a gamma below 1.")
        actions = np.where(gains > 0, q_values.argmax(axis=1), actions)
        yield q_values, float(gains.max())


def _refined(system: Any, rewards: Floats, values: Floats) -> tuple[Floats, bool]:
    """A policy's values by a Krylov method, and whether they have settled.

    They settle fast where states mix fast, which is just where a factorisation fills in and takes
    cubic time. On chains and grids it is the other way round.
    """
    from scipy.sparse.linalg import gcrotmk
    from threadpoolctl import threadpool_limits

    for _ in range(_RESTARTS):
        residual = rewards - system @ values
        if np.abs(residual).max() <= _RESIDUAL * np.abs(values).max():
            return values, True
        with threadpool_limits(1, "blas"):  # Threads only spin between products this small.
            values = values + gcrotmk(system, residual, rtol=1e-8, maxiter=10)[0]
    return values, False


def _towards_an_end(mdp: Mdp, q_values: Floats, tolerance: float) -> NDArray[np.intp]:
    """With no discount, going in circles ties with the best. Of equals, these make progress."""
    is_best = q_values >= q_values.max(axis=1, keepdims=True) - 10 * tolerance
    actions, settled = q_values.argmax(axis=1), np.zeros(len(q_values), bool)
    while True:
        astray = (mdp.onward @ (~settled).astype(float)).reshape(is_best.shape)
        advances = is_best & (astray < 1 - 1e-9) & ~settled[:, None]
        if not (fresh := advances.any(axis=1)).any():
            return np.asarray(actions)
        actions[fresh] = np.where(advances, astray, np.inf).argmin(axis=1)[fresh]
        settled |= fresh
