"""A game as its author writes it, and as the search sees it."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Protocol

from gumption.core.errors import InputError
from gumption.core.kernels import Array, method

State = Any
"""Hashable. In a compiled game, an int above 0."""

CHANCE = None
"""The player who throws the dice."""


class Game(Protocol):
    """For two players, of whom one gains what the other loses. They need not take turns.

    It may also have `estimate(state)`, a guess at the outcome, and `show(state)`, a drawing.
    """

    @property
    def start(self) -> State: ...

    def player(self, state: State) -> int | None:
        """0, 1 or CHANCE."""

    def moves(self, state: State) -> Iterable[Any]:
        """For CHANCE, a mapping from each move to its probability."""

    def play(self, state: State, move: Any) -> State: ...

    def outcome(self, state: State) -> float | None:
        """What player 0 gains, or None while the game goes on."""


class Tree(Protocol):
    """Values are for the side to move. A compiled one is a NamedTuple."""

    def side(self, state: State) -> int:
        """1 for player 0, −1 for player 1, and 0 for chance, whose values are for player 0."""

    def bounds(self, state: State) -> tuple[float, float]:
        """The least and the most that it can be worth. They meet where the game is over."""

    def guess(self, state: State) -> float: ...

    def branch(self, state: State, children: Array, weights: Array, at: int, ranks: bool) -> int:
        """List the next states from `at`, and return where they end.

        Each has its probability, or if it `ranks`, how promising it looks.
        """

    def key(self, state: State) -> State:
        """The same for states that are worth the same."""


@method
def side(tree: Tree, state: State) -> int:
    return tree.side(state)


@method
def bounds(tree: Tree, state: State) -> tuple[float, float]:
    return tree.bounds(state)


@method
def guess(tree: Tree, state: State) -> float:
    return tree.guess(state)


@method
def branch(tree: Tree, state: State, children: Array, weights: Array, at: int, ranks: bool) -> int:
    return tree.branch(state, children, weights, at, ranks)


@method
def key(tree: Tree, state: State) -> State:
    return tree.key(state)


_SIDES = {0: 1, 1: -1, CHANCE: 0}


@dataclass(frozen=True)
class OwnTree:
    """Any `Game`, checked as it is played."""

    game: Game

    def __post_init__(self) -> None:
        needed = ("player", "moves", "play", "outcome")
        if lacking := [name for name in needed if not callable(getattr(self.game, name, None))]:
            raise InputError(f"A game needs the methods {', '.join(lacking)}. See docs/games.md.")

    def side(self, state: State) -> int:
        if (player := self.game.player(state)) not in _SIDES:
            raise InputError(f"player({state!r:.60}) gave {player!r:.20}, not 0, 1 or CHANCE.")
        return _SIDES[player]

    def bounds(self, state: State) -> tuple[float, float]:
        if (outcome := self.game.outcome(state)) is None:
            return -math.inf, math.inf
        value = self._for_the_mover(state, outcome, "outcome")
        return value, value

    def guess(self, state: State) -> float:
        estimate = getattr(self.game, "estimate", None)
        return self._for_the_mover(state, estimate(state), "estimate") if estimate else 0.0

    def branch(self, state: State, children: Array, weights: Array, at: int, ranks: bool) -> int:
        moves, mover, end = self.game.moves(state), self.side(state), at
        odds = None if mover else _probabilities(state, moves)
        for move in moves:
            children[end] = child = hashable(self.game.play(state, move))
            weights[end] = odds[move] if odds else mover * self._promise(child) if ranks else 0
            end += 1
        if end == at:
            raise InputError(f"{state!r:.60} has no moves, so outcome() must not give None.")
        return end

    def key(self, state: State) -> State:
        return state

    def _promise(self, state: State) -> float:
        low, high = self.bounds(state)
        return (self.side(state) or 1) * (low if low == high else self.guess(state))

    def _for_the_mover(self, state: State, value: Any, source: str) -> float:
        if not ((type(value) in (int, float) or isinstance(value, Real)) and math.isfinite(value)):
            raise InputError(f"{source}({state!r:.60}) gave {value!r:.40}, not a finite number.")
        return (self.side(state) or 1) * float(value)


def hashable(state: State) -> Hashable:
    try:
        hash(state)
    except TypeError:
        message = f"A state must be hashable, such as a tuple, and {state!r:.60} is not."
        raise InputError(message) from None
    return state  # type: ignore[no-any-return]


def _probabilities(state: State, moves: Any) -> Mapping[Any, float]:
    if (
        isinstance(moves, Mapping)
        and abs(sum(moves.values()) - 1) < 1e-6
        and min(moves.values()) >= 0
    ):
        return moves
    raise InputError(
        f"It is CHANCE's turn at {state!r:.60}, so moves() must map each move to a probability, "
        "and those must add up to 1."
    )
