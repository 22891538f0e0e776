"""Boards as people type them, and the rules of the puzzle in plain Python."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gumption.core.errors import InputError
from gumption.core.settings import check_at_least

LONGEST_SIDE = 5
DIRECTIONS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
"""In which the blank can move, as rows and columns."""

Board = tuple[int, ...]
"""Row by row, with 0 for the blank."""

_BLANKS = ("_", ".", "-", "*", "x", "b", "blank", "none")


@dataclass(frozen=True)
class Puzzle:
    start: Board
    goal: Board
    width: int

    @property
    def height(self) -> int:
        return len(self.start) // self.width

    @property
    def is_solvable(self) -> bool:
        """Each move swaps two cells and takes the blank one step, so the parities stay in line."""
        if 1 in (self.width, self.height):
            return list(filter(None, self.start)) == list(filter(None, self.goal))
        homes = [self.goal.index(tile) for tile in self.start]
        swaps = sum(later < home for i, home in enumerate(homes) for later in homes[i:])
        blanks = (divmod(board.index(0), self.width) for board in (self.start, self.goal))
        return (swaps + sum(map(sum, blanks))) % 2 == 0

    def replay(self, plan: Iterable[str]) -> Iterator[Board]:
        """Each board from the start, up to any illegal move. It shares nothing with the search."""
        board = list(self.start)
        yield self.start
        for direction in plan:
            blank, (down, across) = board.index(0), DIRECTIONS[direction]
            row, column = blank // self.width + down, blank % self.width + across
            if not (0 <= row < self.height and 0 <= column < self.width):
                return
            other = row * self.width + column
            board[blank], board[other] = board[other], 0
            yield tuple(board)

    def rows(self, board: Board) -> list[str]:
        digits = len(str(len(board) - 1))
        cells = [str(tile or "·").rjust(digits) for tile in board]
        return [" ".join(cells[i : i + self.width]) for i in range(0, len(cells), self.width)]


def parse_puzzle(start: Any, goal: Any, width: int | None) -> Puzzle:
    check_at_least(width=(width, 1))
    board, own_width = _parse(start, "The board")
    target, goal_width = (
        ((*range(1, len(board)), 0), None) if goal is None else _parse(goal, "The goal")
    )
    if len(target) != len(board):
        raise InputError(f"The board has {len(board)} cells, and the goal has {len(target)}.")
    if len(widths := set(filter(None, (width, own_width, goal_width)))) > 1:
        raise InputError(
            f"The rows and --width disagree: {' and '.join(map(str, sorted(widths)))}."
        )
    if not widths and math.isqrt(len(board)) ** 2 != len(board):
        raise InputError(f"{len(board)} cells make no square. Give --width, or put / between rows.")
    [width] = widths or [math.isqrt(len(board))]
    if len(board) % width:
        raise InputError(f"{len(board)} cells do not fill rows of {width}.")
    if max(width, len(board) // width) > LONGEST_SIDE:
        raise InputError(f"The board is {width} by {len(board) // width}, and the limit is 5 by 5.")
    return Puzzle(board, target, int(width))


def _parse(given: Any, subject: str) -> tuple[Board, int | None]:
    """The tiles, and the width if they came in rows."""
    text = given if isinstance(given, str) else str(np.asarray(given, object).tolist())
    rows = [re.findall(r"[^\s,\[('\"]+", row) for row in re.split(r"[/;|\n\])]", text)]
    rows = [row for row in rows if row]
    if all(len(row) == 1 for row in rows) and any(len(row[0]) > 1 for row in rows):
        rows = [list(row[0]) for row in rows]  # As in 867254301.
    if len(rows) > LONGEST_SIDE and all(len(row) == 1 for row in rows):
        rows = [[cell for [cell] in rows]]
    if not 2 <= (count := sum(map(len, rows))) <= LONGEST_SIDE**2:
        raise InputError(f"{subject} has {count:,} cells. It takes 2 to 25, as in '1 2 3 0'.")
    for number, row in enumerate(rows, start=1):
        if len(row) != len(rows[0]):
            raise InputError(
                f"{subject}, row {number}: there are {len(row)} cells, and {len(rows[0])} in row 1."
            )
    board = _tiles([word for row in rows for word in row], subject)
    return board, len(rows[0]) if len(rows) > 1 else None


def _tiles(words: Sequence[str], subject: str) -> Board:
    tiles: list[int] = []
    for place, word in enumerate(words, start=1):
        where = f"{subject}, cell {place}"
        if not (word.lower() in _BLANKS or re.fullmatch(r"\d{1,9}", word)):
            raise InputError(f"{where}: {word!r:.20} is not a tile's number, or 0 for the blank.")
        if (tile := 0 if word.lower() in _BLANKS else int(word)) >= len(words):
            raise InputError(
                f"{where}: there is no tile {tile}. They run from 0 to {len(words) - 1}."
            )
        if tile in tiles:
            raise InputError(f"{where}: {f'tile {tile}' if tile else 'the blank'} appears twice.")
        tiles.append(tile)
    return tuple(tiles)
