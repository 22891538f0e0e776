"""`gumption solve tiles`."""

from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal


def tiles(
    board: Annotated[
        list[str], Argument(metavar="BOARD", help='Row by row, with 0 for the blank: "1 2 0 3".')
    ],
    algo: options.Searches = None,
    heuristic: Annotated[
        str | None, Option(metavar="H,…", help="misplaced, manhattan, conflict or pdb.")
    ] = None,
    goal: Annotated[
        str | None, Option(metavar="BOARD", help="Default: 1 to n, with the blank last.")
    ] = None,
    width: Annotated[int | None, Option(metavar="N", help="Of a board that is not square.")] = None,
    weight: options.Weight = None,
    depth: options.Depth = None,
    compare: Annotated[
        bool, Option("--compare", help="Run every algorithm and heuristic, and chart them.")
    ] = False,
    limit: options.StateLimit = None,
    seconds: options.Seconds = None,
    out: options.ReportOut = None,
    json: options.Json = False,
) -> None:
    """Solve a sliding-tile puzzle of up to 5 by 5."""
    with terminal.working() as progress:
        result = gumption.solve.tiles(
            " ".join(board),
            algo,
            heuristic,
            goal=goal,
            width=width,
            weight=weight,
            depth=depth,
            compare=compare,
            limit=limit,
            seconds=seconds,
            out=out,
            progress=progress,
        )
    terminal.show(result, json)
