"""`gumption solve connect4`: who wins a position, and how."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gumption.core.commands import command_line, name_of
from gumption.core.errors import InputError
from gumption.core.kernels import announcing_compilation
from gumption.core.settings import check_seconds
from gumption.core.text import Progress
from gumption.solve.budgets import Budget, silent
from gumption.solve.compiling import spending
from gumption.solve.games.analyses import Analysis
from gumption.solve.games.choosing import LADDER, best_move
from gumption.solve.games.connect_four import ConnectFour
from gumption.solve.games.decisions import Decision
from gumption.solve.games.exact import solve_each
from gumption.solve.games.positions import Position, is_typed, played, read_positions
from gumption.solve.outcomes import open_run

_SECONDS, _COMPARED_DEPTH = 600.0, 8


def connect4(
    position: str | int | Path | Iterable[str] = "",
    algo: str | None = None,
    *,
    depth: int | None = None,
    compare: bool = False,
    seconds: float | None = None,
    out: str | Path | None = None,
    progress: Progress = silent,
) -> Analysis | Decision:
    """Solve the columns played, such as "4453", or a file or a list of them, in `seconds` each.

    With `algo`, `depth` or `compare`, it looks ahead from one position as `best_move` does.
    """
    check_seconds(seconds)
    positions = read_positions(position)
    with announcing_compilation(progress):
        answers = played(positions)
    is_single = is_typed(position)
    source = positions[0].moves if is_single else position
    name = name_of(source, "positions") or "the empty board"
    options: dict[str, Any] = {"algo": algo, "depth": depth, "compare": compare, "seconds": seconds}
    title, command = f"Connect Four: {name}", command_line("solve connect4", source, **options)
    if algo or compare or depth is not None:
        if len(positions) != 1:
            raise InputError("--algo, --depth and --compare take one position.")
        algo = algo or (LADDER if compare else "alphabeta")
        depth = _COMPARED_DEPTH if compare and depth is None else depth
        start = int(answers["state"][0])
        found = best_move(
            ConnectFour(), start, algo, depth=depth, seconds=seconds, progress=progress
        )
        run = open_run(out, "solve-connect4", name, options, always=compare)
        return found.reported(run, title, command)
    run, line = open_run(out, "solve-connect4", name, options), ""
    budget = Budget(seconds, progress, _SECONDS)
    with spending(budget):
        solve_each(answers, budget)
    effort: dict[str, Any] = {"seconds": budget.clock.counted, "stopped_by": budget.stopped_by}
    if run and is_single and not budget.stopped_by:
        line = _best_line(positions[0].moves, int(answers["best"][0]), budget)
    result = Analysis(
        positions=positions, answers=answers, is_single=is_single, line=line, **effort
    )
    return result.reported(run, title, command)


def _best_line(moves: str, best: int, budget: Budget) -> str:
    line = ""
    with spending(budget):
        while best:
            line += str(best)
            solve_each(answers := played([Position(moves + line)]), budget)
            best = int(answers["best"][0])
    return line
