"""Tabu search for a colouring with fewer colours (Hertz and de Werra 1987).

Every vertex always has a colour, and a move recolours one that clashes. It can find a colouring,
but never show that there is none.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gumption.core.draws import below, stream
from gumption.core.kernels import Array, kernel

_LONGEST_TURN, _TURN_PER_EDGE = 20_000_000, 2000  # Cells looked at.


class _Board(NamedTuple):
    starts: Array
    ends: Array
    """Each vertex's neighbours, from its place in `starts`."""
    colours: Array
    """From 0."""
    around: Array
    """By vertex and colour: how many of its neighbours have that colour."""
    barred: Array
    """By vertex and colour: the move until which it may not go back to that colour."""


class TabuSearch:
    def __init__(self, neighbours: Sequence[set[int]]) -> None:
        self._starts = np.cumsum([0, *map(len, neighbours)])
        self._ends = np.fromiter(itertools.chain.from_iterable(neighbours), np.int32)
        self._random = stream(0)

    def without_last(self, colouring: Sequence[int]) -> Iterator[list[int] | None]:
        """None after each turn, until it has a colouring that does without the highest colour."""
        colours, shape = np.array(colouring) - 1, (len(colouring), max(colouring))
        around = np.zeros(shape, np.int32)
        np.add.at(around, (self._ends, colours.repeat(np.diff(self._starts))), 1)
        around = around[:, :-1].copy()
        board = _Board(self._starts, self._ends, colours, around, np.zeros(around.shape, np.int64))
        _share_out(board)
        clashes = around[np.arange(len(colours)), colours].sum() // 2
        tally, turn = np.array([0, clashes, clashes]), _TURN_PER_EDGE * len(self._ends)
        while not _search(board, tally, min(turn, _LONGEST_TURN), self._random):
            yield None
        yield (np.unique(colours, return_inverse=True)[1] + 1).tolist()


@kernel
def _share_out(board: _Board) -> None:
    """Each vertex of the colour that is given up takes the one that clashes least."""
    for vertex in range(len(board.colours)):
        if board.colours[vertex] == board.around.shape[1]:
            _paint(board, vertex, board.around[vertex].argmin())


@kernel
def _search(board: _Board, tally: Array, work: int, random: Array) -> bool:
    """Says if no clash is left. `tally` has the moves, the clashes, and the fewest there were."""
    moves, clashes, fewest = tally[0], tally[1], tally[2]
    while clashes and work > 0:
        moves += 1
        vertex, colour, clashing = _best_move(board, moves, fewest - clashes, random)
        work -= len(board.colours) + clashing * board.around.shape[1]
        if vertex >= 0:
            old = board.colours[vertex]
            clashes += board.around[vertex, colour] - board.around[vertex, old]
            fewest = min(fewest, clashes)
            # The tenure is Galinier and Hao's (1999).
            board.barred[vertex, old] = moves + below(random, 10) + clashing * 3 // 5
            for place in range(board.starts[vertex], board.starts[vertex + 1]):
                board.around[board.ends[place], old] -= 1
            _paint(board, vertex, colour)
    tally[0], tally[1], tally[2] = moves, clashes, fewest
    return bool(clashes == 0)


@kernel
def _best_move(board: _Board, now: int, record: int, random: Array) -> tuple[int, int, int]:
    """Its vertex (or −1) and colour, and how many vertices clash.

    A barred move is allowed if its change in clashes is below `record`. Ties are drawn by lot.
    """
    mover, chosen, least, ties, clashing = -1, -1, len(board.colours), 0, 0
    for vertex in range(len(board.colours)):
        own = board.colours[vertex]
        present = board.around[vertex, own]
        if present == 0:
            continue
        clashing += 1
        for colour in range(board.around.shape[1]):
            change = board.around[vertex, colour] - present
            if change > least or colour == own:
                continue
            if board.barred[vertex, colour] < now or change < record:
                ties = ties + 1 if change == least else 1
                least = change
                if below(random, ties) == 0:
                    mover, chosen = vertex, colour
    return mover, chosen, clashing


@kernel
def _paint(board: _Board, vertex: int, colour: int) -> None:
    board.colours[vertex] = colour
    for place in range(board.starts[vertex], board.starts[vertex + 1]):
        board.around[board.ends[place], colour] += 1
