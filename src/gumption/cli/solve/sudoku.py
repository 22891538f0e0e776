"""`gumption solve sudoku`."""

from typing import Annotated

from typer import Argument

import gumption
from gumption.cli import options, terminal
from gumption.cli.solve import shared


def sudoku(
    puzzle: Annotated[
        list[str],
        Argument(
            metavar="FILE|PUZZLE", help="81 cells, with . or 0 for a blank; or a file of them."
        ),
    ],
    algo: shared.Inference = None,
    compare: shared.Compare = False,
    seconds: options.Seconds = None,
    out: options.ReportOut = None,
    json: options.Json = False,
) -> None:
    """Solve Sudoku, and say whether the solution is the only one."""
    with terminal.working() as progress:
        result = gumption.solve.sudoku(
            " ".join(puzzle), algo, compare=compare, seconds=seconds, out=out, progress=progress
        )
    terminal.show(result, json)
