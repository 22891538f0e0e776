"""What the algorithms ask of a problem."""

from collections.abc import Sequence
from typing import Any, Protocol

from gumption.core.kernels import method

State = Any
"""Hashable. In a built-in problem, an int that indexes an array, or a tuple of ints."""


class Problem(Protocol):
    """A built-in one is a NamedTuple. If its states are ints, it has a `state_count()` too."""

    def moves(self, state: State) -> Sequence[Any]: ...

    def follow(self, state: State, move: Any) -> tuple[State, float]:
        """Where the move leads, and its cost, which is infinite if it cannot be made."""

    def is_goal(self, state: State) -> bool: ...

    def estimate(self, state: State) -> float:
        """Of the cost from here to a goal. Infinite at a dead end."""


@method
def moves(problem: Problem, state: State) -> Sequence[Any]:
    return problem.moves(state)


@method
def follow(problem: Problem, state: State, move: Any) -> tuple[State, float]:
    return problem.follow(state, move)


@method
def is_goal(problem: Problem, state: State) -> bool:
    return problem.is_goal(state)


@method
def estimate(problem: Problem, state: State) -> float:
    return problem.estimate(state)
