"""Problems in plain Python, which Gumption and its peers both get."""

import time
from collections.abc import Callable, Iterator
from typing import Any

HARDEST = (8, 6, 7, 2, 5, 4, 3, 0, 1)
Move = tuple[Any, Any, float]


def best_time(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def slides(board: tuple[int, ...]) -> Iterator[Move]:
    blank = board.index(0)
    for cell in (blank - 3, blank + 3, blank - (blank % 3 > 0), blank + (blank % 3 < 2)):
        if 0 <= cell < 9 and cell != blank:
            moved = list(board)
            moved[blank], moved[cell] = board[cell], 0
            yield board[cell], tuple(moved), 1


def manhattan(board: tuple[int, ...]) -> int:
    return sum(
        abs(cell // 3 - (tile - 1) // 3) + abs(cell % 3 - (tile - 1) % 3)
        for cell, tile in enumerate(board)
        if tile
    )


def hanoi(pegs: tuple[int, ...]) -> Iterator[Move]:
    """Each disc's peg, smallest first, on four pegs."""
    for disc, peg in enumerate(pegs):
        for other in range(4) if peg not in pegs[:disc] else ():
            if other not in pegs[: disc + 1]:
                yield (disc, other), (*pegs[:disc], other, *pegs[disc + 1 :]), 1


def hills(place: tuple[int, int]) -> Iterator[Move]:
    x, y = place
    for to in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
        if 0 <= min(to) <= max(to) < 100:
            yield to, to, 1 + (7 * to[0] + 13 * to[1] + to[0] * to[1]) % 9


OWN: dict[str, tuple[Any, Any, Any, Any, str]] = {
    "8-puzzle": (HARDEST, (*range(1, 9), 0).__eq__, slides, manhattan, "astar"),
    "Hanoi, 7 discs on 4 pegs": ((0,) * 7, ((3,) * 7).__eq__, hanoi, None, "bfs"),
    "100 × 100 hills": ((0, 0), (99, 99).__eq__, hills, None, "ucs"),
}
