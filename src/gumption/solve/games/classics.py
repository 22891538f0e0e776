"""Tic-tac-toe and Pig, which are also examples of a `Game`."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from gumption.solve.games.trees import CHANCE

_LINES = [slice(0, 3), slice(3, 6), slice(6, 9), slice(0, 9, 4), slice(2, 7, 2)]
_LINES += [slice(column, 9, 3) for column in range(3)]


class TicTacToe:
    """A state is nine of X, O and a dot, row by row. A move is a cell, from 1."""

    start = "." * 9

    def player(self, state: str) -> int:
        return 1 - state.count(".") % 2

    def moves(self, state: str) -> list[int]:
        return [cell for cell, mark in enumerate(state, start=1) if mark == "."]

    def play(self, state: str, move: int) -> str:
        return state[: move - 1] + "XO"[self.player(state)] + state[move:]

    def outcome(self, state: str) -> int | None:
        return _outcome(state)

    def show(self, state: str) -> str:
        marks = [str(cell) if mark == "." else mark for cell, mark in enumerate(state, start=1)]
        return "\n".join(" ".join(marks[row]) for row in _LINES[:3])


@cache
def _outcome(board: str) -> int | None:
    """A win is worth 1, and 1 more for each cell left, so that the engine does not dawdle."""
    lines, left = {board[line] for line in _LINES}, board.count(".")
    winner = ("XXX" in lines) - ("OOO" in lines)
    return winner * (1 + left) if winner or not left else None


class Turn(NamedTuple):
    player: int
    own: int
    other: int
    at_stake: int = 0
    is_rolling: bool = False


@dataclass(frozen=True)
class Pig:
    """Roll a die as often as you dare, and hold to bank the total. A 1 loses it, and the turn."""

    goal: int = 100

    @property
    def start(self) -> Turn:
        return Turn(0, 0, 0)

    def player(self, state: Turn) -> int | None:
        return CHANCE if state.is_rolling else state.player

    def moves(self, state: Turn) -> Any:
        if state.is_rolling:
            return dict.fromkeys(range(1, 7), 1 / 6)
        return ["roll", "hold"] if state.at_stake else ["roll"]

    def play(self, state: Turn, move: Any) -> Turn:
        player, own, other, at_stake, _ = state
        if move == "roll":
            return Turn(player, own, other, at_stake, is_rolling=True)
        if move in ("hold", 1):
            return Turn(1 - player, other, own + at_stake * (move == "hold"))
        return Turn(player, own, other, at_stake + move)

    def outcome(self, state: Turn) -> int | None:
        return 1 - 2 * state.player if state.own + state.at_stake >= self.goal else None

    def estimate(self, state: Turn) -> float:
        """A lead counts for more as the race gets shorter. A turn is worth about 8 points."""
        own = state.own + state.at_stake
        if state.is_rolling:
            own += (20 - state.at_stake) // 6
        to_come = 8 * max(0, 1 - state.at_stake / 20) ** 2
        left = max(2 * self.goal - own - state.other, 1)
        lead = (own + to_come - 4 - state.other) / (2.6 * math.sqrt(left + 10))
        return (1 - 2 * state.player) * math.tanh(lead)

    def show(self, state: Turn) -> str:
        first, second = (state.other, state.own) if state.player else (state.own, state.other)
        return f"First player {first}, second {second}, of {self.goal}. At stake: {state.at_stake}."
