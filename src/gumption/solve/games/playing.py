"""`gumption play`: a person against the engine."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from gumption.core.settings import check_at_least, check_seconds
from gumption.core.text import Progress
from gumption.solve.budgets import silent
from gumption.solve.choices import one_of
from gumption.solve.games.choosing import best_move
from gumption.solve.games.classics import Pig, TicTacToe
from gumption.solve.games.connect_four import ConnectFour
from gumption.solve.games.trees import CHANCE, Game, State
from gumption.solve.outcomes import Outcome

GAMES: dict[str, Callable[[], Game]] = {"tictactoe": TicTacToe, "pig": Pig}
GAMES |= {"connect4": ConnectFour, "connectfour": ConnectFour}

_ENDINGS = {"won": "You win.", "lost": "The engine wins.", "drawn": "It is a draw."}
_LEAVING = ("q", "quit", "exit")


@dataclass(frozen=True, repr=False, kw_only=True)
class Match(Outcome):
    moves: Sequence[Any]
    gain: float | None
    """The person's, or None if they left."""

    @property
    def status(self) -> str:
        if self.gain is None:
            return "abandoned"
        return "won" if self.gain > 0 else "lost" if self.gain < 0 else "drawn"

    @property
    def verdict(self) -> str:
        return _ENDINGS.get(self.status, "The game was left unfinished.")

    def details(self) -> dict[str, Any]:
        return {"moves": list(self.moves)}


def play(
    game: str | Game,
    *,
    second: bool = False,
    seconds: float | None = None,
    depth: int | None = None,
    seed: int | None = None,
    ask: Callable[[str], str] = input,
    say: Callable[[str], object] = print,
    progress: Progress = silent,
) -> Match:
    """Play tictactoe, connect4, pig or your own `Game`. The engine thinks for `seconds` a move."""
    check_seconds(seconds)
    check_at_least(depth=(depth, 1), seed=(seed, 0))
    game = GAMES[one_of(game, GAMES, "game")]() if isinstance(game, str) else game
    state, dice, show = game.start, random.Random(seed), getattr(game, "show", str)
    moves: list[Any] = []
    try:
        while (outcome := game.outcome(state)) is None:
            if (player := game.player(state)) is CHANCE:
                odds: Any = game.moves(state)
                [move] = dice.choices(list(odds), list(odds.values()))
                say(f"Chance gives {move}.")
            elif player == second:
                say(f"\n{show(state)}")
                move = _asked(list(game.moves(state)), ask, say)
            else:
                move = _engines(game, state, depth, seconds or 1.0, say, progress)
            moves.append(move)
            state = game.play(state, move)
    except EOFError, KeyboardInterrupt:
        return Match(moves=moves, gain=None)
    say(f"\n{show(state)}")
    return Match(moves=moves, gain=-outcome if second else outcome)


def _asked(moves: list[Any], ask: Callable[[str], str], say: Callable[[str], object]) -> Any:
    """A word may be cut short."""
    by_name, listed = {str(move).lower(): move for move in moves}, ", ".join(map(str, moves))
    while (typed := ask(f"Your move ({listed}, or quit): ").strip().lower()) not in by_name:
        if typed in _LEAVING:
            raise EOFError
        fits = [name for name in by_name if typed.isalpha() and name.startswith(typed)]
        if len(fits) == 1:
            return by_name[fits[0]]
        say(f"{typed!r:.40} is not a legal move here.")
    return by_name[typed]


def _engines(
    game: Game,
    state: State,
    depth: int | None,
    seconds: float,
    say: Callable[[str], object],
    progress: Progress,
) -> Any:
    if len(moves := list(game.moves(state))) == 1:
        say(f"The engine plays {moves[0]}.")
        return moves[0]
    found = best_move(game, state, depth=depth, seconds=seconds, progress=progress)
    if found.status == "interrupted":
        raise KeyboardInterrupt
    sight = "to the end" if found.exact else f"to depth {found.depth or 0}"
    value = f"{found.value or 0:.3g}"
    say(f"The engine plays {found.best}, worth {value} to it ({found.nodes:,} nodes, {sight}).")
    return found.best
