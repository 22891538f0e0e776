"""`gumption solve tiles`."""

from pathlib import Path
from typing import Any

from gumption.core.commands import command_line
from gumption.core.errors import InputError
from gumption.core.text import Progress
from gumption.solve.budgets import silent
from gumption.solve.choices import chosen
from gumption.solve.outcomes import open_run
from gumption.solve.puzzles.boards import Puzzle, parse_puzzle
from gumption.solve.puzzles.heuristics import HEURISTICS
from gumption.solve.puzzles.problem import Tiles, pack, tiles_problem
from gumption.solve.puzzles.report import TilePlan
from gumption.solve.searching.running import (
    INFORMED,
    Attempt,
    Limits,
    Method,
    attempt_each,
    choose_methods,
)

_ALL_ALGORITHMS = "bfs,dfs,ids,ucs,greedy,astar,idastar,ehc"
_SECONDS_IN_A_COMPARISON = 3.0
_SMALL = 12  # Cells. Such a board is solved before a database would have loaded.


def tiles(
    board: Any,
    algo: str | None = None,
    heuristic: str | None = None,
    *,
    goal: Any = None,
    width: int | None = None,
    weight: float | None = None,
    depth: int | None = None,
    compare: bool = False,
    limit: int | None = None,
    seconds: float | None = None,
    out: str | Path | None = None,
    progress: Progress = silent,
) -> TilePlan:
    """Solve a sliding-tile puzzle. A board is text, a list or rows, with 0 for the blank.

    The goal is 1 to n with the blank last, unless given. `algo` and `heuristic` take lists with
    commas, and `compare` makes all of them the default. The limits are for each attempt.
    """
    puzzle = parse_puzzle(board, goal, width)
    methods = _methods(puzzle, algo, heuristic, weight, depth, compare=compare)
    limits = Limits(limit, seconds or (_SECONDS_IN_A_COMPARISON if compare else seconds))
    start, target = (" ".join(map(str, each)) for each in (puzzle.start, puzzle.goal))
    options: dict[str, Any] = {"algo": algo, "heuristic": heuristic, "goal": target}
    options |= {"width": puzzle.width, "weight": weight, "depth": depth, "compare": compare}
    options |= {"limit": limit, "seconds": seconds}
    name = f"{len(puzzle.start) - 1}-puzzle"
    run = open_run(out, "solve-tiles", name, {"board": start, **options}, always=compare)

    def problem_for(method: Method) -> Tiles:
        return tiles_problem(puzzle, method.heuristic or "misplaced", progress)

    attempts = [Attempt(methods[0], "unsolvable")]
    if puzzle.is_solvable:
        attempts = attempt_each(
            methods, problem_for, pack(puzzle.start), limits, _moves_in, progress
        )
    result = TilePlan(attempts=attempts, puzzle=puzzle, steps_are_equal=True)
    return result.reported(run, f"The {name}", command_line("solve tiles", start, **options))


def _moves_in(path: Any) -> int:
    return len(path) - 1


def _methods(
    puzzle: Puzzle,
    algo: str | None,
    heuristic: str | None,
    weight: float | None,
    depth: int | None,
    *,
    compare: bool,
) -> list[Method]:
    is_small = len(puzzle.start) <= _SMALL
    usual = ",".join(HEURISTICS) if compare else "conflict" if is_small else "pdb"
    heuristics = chosen(heuristic or usual, HEURISTICS, "heuristic")
    usual = _ALL_ALGORITHMS if compare else "astar" if is_small or weight else "idastar"
    methods = choose_methods(algo or usual, weight, depth, heuristics)
    if heuristic and not any(method.heuristic for method in methods):
        raise InputError(f"{algo} uses no heuristic. These do: {', '.join(INFORMED)}.")
    return methods
