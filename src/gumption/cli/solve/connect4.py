"""`gumption solve connect4`."""

from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal


def connect4(
    position: Annotated[
        list[str],
        Argument(
            metavar="MOVES|FILE", help="The columns played, from 1, as 4453; or a file of them."
        ),
    ],
    algo: Annotated[
        str | None, Option(metavar="A,B,…", help="minimax, pruning, ordering or alphabeta.")
    ] = None,
    depth: Annotated[int | None, Option(metavar="N", help="Look only this far ahead.")] = None,
    compare: Annotated[bool, Option("--compare", help="Chart what pruning saves.")] = False,
    seconds: Annotated[float | None, Option(metavar="S", help="For each position.")] = None,
    out: options.ReportOut = None,
    json: options.Json = False,
) -> None:
    """Find who wins a Connect Four position, and the best move."""
    with terminal.working() as progress:
        result = gumption.solve.connect4(
            " ".join(position),
            algo,
            depth=depth,
            compare=compare,
            seconds=seconds,
            out=out,
            progress=progress,
        )
    terminal.show(result, json)
