"""`gumption solve queens`."""

from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal
from gumption.cli.solve import shared


def queens(
    size: Annotated[int, Argument(metavar="N", help="The queens, and the board's side.")],
    count: Annotated[bool, Option("--count", help="Count the solutions, and list none.")] = False,
    every: Annotated[bool, Option("--all", help="List them all.")] = False,
    algo: shared.Inference = None,
    compare: shared.Compare = False,
    limit: Annotated[int | None, Option(metavar="N", help="The most that --all lists.")] = None,
    seconds: options.Seconds = None,
    max_size: shared.MaxSize = None,
    out: options.ReportOut = None,
    json: options.Json = False,
) -> None:
    """Place N queens so that none attacks another."""
    with terminal.working() as progress:
        result = gumption.solve.queens(
            size,
            algo,
            count=count,
            all=every,
            compare=compare,
            limit=limit,
            seconds=seconds,
            max_size=max_size,
            out=out,
            progress=progress,
        )
    terminal.show(result, json)
