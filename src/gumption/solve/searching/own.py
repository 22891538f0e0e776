"""`gumption.solve.search`: the same algorithms, on a problem written in Python."""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real
from typing import Any, ClassVar

from gumption.core.errors import InputError
from gumption.core.text import Progress, wrapped
from gumption.solve.budgets import silent
from gumption.solve.searching.problems import State
from gumption.solve.searching.results import Solution
from gumption.solve.searching.running import Limits, attempt_each, choose_methods

Move = tuple[Any, State, float]
"""An action, the state that it leads to, and its cost."""


@dataclass(frozen=True)
class _OwnProblem:
    successors: Callable[[State], Iterable[Move]]
    is_goal: Callable[[State], bool]
    heuristic: Callable[[State], float]

    def moves(self, state: State) -> list[Move]:
        return list(self.successors(state))

    def follow(self, state: State, move: Move) -> tuple[State, float]:
        try:
            _, child, cost = move
            hash(child)
            if cost >= 0:
                return child, cost
        except TypeError, ValueError:
            pass
        raise InputError(
            f"successors({state!r:.60}) gave {move!r:.100}. Each must be (action, state, cost), "
            "with a hashable state, such as a tuple, and a cost of zero or more."
        )

    def estimate(self, state: State) -> float:
        guess = self.heuristic(state)
        if not ((type(guess) in (int, float) or isinstance(guess, Real)) and guess >= 0):
            raise InputError(f"heuristic({state!r:.60}) gave {guess!r:.60}, not zero or more.")
        return guess

    def length(self, path: Iterable[State]) -> float:
        return math.fsum(cost for _, _, cost in self.steps_along(path))

    def steps_along(self, path: Iterable[State]) -> list[Move]:
        """Of several actions between two states, the cheapest."""
        steps = []
        for state, following in pairwise(path):
            if not (ways := [move for move in self.moves(state) if move[1] == following]):
                raise InputError(f"successors({state!r:.60}) must give the same each time.")
            steps.append(min(ways, key=lambda move: move[2]))
        return steps


@dataclass(frozen=True, repr=False, kw_only=True)
class Plan(Solution):
    noun: ClassVar = "plan"
    problem: _OwnProblem

    @property
    def path(self) -> list[State]:
        """From the start to the goal."""
        return list(self.best.path)

    @property
    def plan(self) -> list[Any]:
        return [action for action, _, _ in self.problem.steps_along(self.path)]

    def details(self) -> dict[str, Any]:
        return {"plan": self.plan, "path": self.path}

    def shown_plan(self) -> list[str]:
        return [wrapped(plan, ", ")] if (plan := self.plan) else []


def search(
    start: Hashable,
    is_goal: Callable[[State], bool],
    successors: Callable[[State], Iterable[Move]],
    heuristic: Callable[[State], float] | None = None,
    algo: str = "astar",
    *,
    weight: float | None = None,
    depth: int | None = None,
    limit: int | None = None,
    seconds: float | None = None,
    progress: Progress = silent,
) -> Plan:
    """A plan from `start` to a goal. `successors(state)` gives each (action, next state, cost).

    `heuristic` estimates the cost that remains. A* and IDA* find the cheapest plan if it never
    overestimates. Several algorithms, with commas between, are each given the limits.
    """
    if not isinstance(start, Hashable):
        raise InputError(f"A state must be hashable, such as a tuple, and {start!r:.60} is not.")
    if not all(map(callable, (is_goal, successors, heuristic or len))):
        raise InputError("is_goal, successors and heuristic must be functions of a state.")
    problem = _OwnProblem(successors, is_goal, heuristic or (lambda state: 0))

    methods, limits = choose_methods(algo, weight, depth), Limits(limit, seconds)
    attempts = attempt_each(methods, lambda _: problem, start, limits, problem.length, progress)
    return Plan(attempts=attempts, problem=problem, trusts_estimates=heuristic is not None)
