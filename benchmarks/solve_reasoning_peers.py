"""Peers for games, constraints and paths, in a process of their own. Prints one JSON line.

python solve_reasoning_peers.py WORKLOAD FILE, where the file lists the arguments in JSON.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    began = time.process_time()
    return work(), time.process_time() - began


def bitbully(positions: list[str]) -> dict[str, Any]:
    """Its C++ core with no book, by the faster of its two drivers."""
    from bitbully import bitbully_core as core

    def solve_all(solver: Any, by_mtdf: bool) -> list[int]:
        scores = []
        for moves in columns:
            (board := core.BoardCore()).setBoard(moves)
            scores.append(solver.mtdf(board, 0) if by_mtdf else solver.nullWindow(board))
        return scores

    columns = [[int(column) - 1 for column in moves] for moves in positions]
    runs = [timed(partial(solve_all, core.BitBullyCore(), by_mtdf)) for by_mtdf in (True, False)]
    return {"scores": runs[0][0], "seconds": min(seconds for _, seconds in runs)}


def easyai(positions: list[str], depth: int) -> dict[str, Any]:
    """Its own game, given a table, moves that can be undone, and the middle columns first."""
    from easyAI import Negamax, TranspositionTable
    from easyAI.games import ConnectFour

    class Tuned(ConnectFour):
        def possible_moves(self) -> list[int]:
            return [column for column in (3, 2, 4, 1, 5, 0, 6) if not self.board[5, column]]

        def unmake_move(self, column: int) -> None:
            self.board[(self.board[:, column] != 0).sum() - 1, column] = 0

        def ttentry(self) -> bytes:
            return self.board.tobytes()

    def choose(moves: str) -> float:
        game = Tuned([None, None])
        for column in moves:
            game.play_move(int(column) - 1)
        return timed(partial(Negamax(depth, win_score=100, tt=TranspositionTable()), game))[1]

    return {"seconds": sum(map(choose, positions))}


def cpsat(puzzles: list[str]) -> dict[str, Any]:
    """One worker, with the model and settings that are fastest on a sample. Only solving counts."""
    import numpy as np
    from ortools.sat.python import cp_model

    cells = np.arange(81).reshape(9, 9)
    units = [*cells, *cells.T, *cells.reshape(3, 3, 3, 3).swapaxes(1, 2).reshape(9, 9)]

    def solve(puzzle: str, booleans: bool, presolves: bool) -> tuple[str, float]:
        model, solver = cp_model.CpModel(), cp_model.CpSolver()
        if booleans:
            flags = np.array([[model.new_bool_var("") for _ in range(9)] for _ in range(81)])
            for group in [*flags, *(each for unit in units for each in flags[unit].T)]:
                model.add_exactly_one(*group)
            model.add_bool_and(flags[at, int(d) - 1] for at, d in enumerate(puzzle) if d != ".")
            digits = list(flags @ np.arange(1, 10))
        else:
            limits = ((1, 9) if digit == "." else (int(digit),) * 2 for digit in puzzle)
            digits = [model.new_int_var(*each, "") for each in limits]
            for unit in units:
                model.add_all_different(digits[cell] for cell in unit)
        solver.parameters.num_workers, solver.parameters.cp_model_presolve = 1, presolves
        if not presolves:
            solver.parameters.linearization_level = solver.parameters.symmetry_level = 0
            solver.parameters.cp_model_probing_level = 0
        seconds = timed(partial(solver.solve, model))[1]
        return "".join(str(solver.value(digit)) for digit in digits), seconds

    settings = [(booleans, presolves) for booleans in (False, True) for presolves in (False, True)]
    best = min(settings, key=lambda each: sum(solve(one, *each)[1] for one in puzzles[::50]))
    solutions, times = zip(*(solve(puzzle, *best) for puzzle in puzzles), strict=True)
    setting = f"booleans={best[0]}, presolve={best[1]}"
    return {"solutions": solutions, "seconds": sum(times), "setting": setting}


def extremity(stars: list[Any], bounds: list[float], ends: list[Any]) -> dict[str, Any]:
    """With Numba, after a small run to warm it."""
    from extremitypathfinder import PolygonEnvironment

    def length(obstacles: list[Any]) -> float:
        (left, bottom, right, top), world = bounds, PolygonEnvironment()
        outline = [(left, bottom), (right, bottom), (right, top), (left, top)]
        world.store(outline, [each[::-1] for each in obstacles])
        return world.find_shortest_path(*map(tuple, ends), verify=False)[1]

    length(stars[:5])
    found, seconds = timed(partial(length, stars))
    return {"length": found, "seconds": seconds}


if __name__ == "__main__":
    workloads = {each.__name__: each for each in (bitbully, easyai, cpsat, extremity)}
    print(json.dumps(workloads[sys.argv[1]](*json.loads(Path(sys.argv[2]).read_text()))))
