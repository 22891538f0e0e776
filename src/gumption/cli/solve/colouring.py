"""`gumption solve colouring`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal
from gumption.cli.solve import shared
from gumption.core.settings import parse_assignments


def colouring(
    file: Annotated[Path, Argument(metavar="FILE", help="DIMACS (.col), or an edge list.")],
    colours: Annotated[
        int | None,
        Option("--colours", "--colors", metavar="K", help="Will K do? Default: find the fewest."),
    ] = None,
    algo: Annotated[
        str, Option(metavar="A", help="forward, mrv, lcv, ac3 or weighted.")
    ] = "weighted",
    seconds: options.Seconds = None,
    max_size: shared.MaxSize = None,
    read: options.ReadHints = None,
    out: options.ReportOut = None,
    json: options.Json = False,
) -> None:
    """Colour a graph so that neighbours differ."""
    with terminal.working() as progress:
        result = gumption.solve.colouring(
            file,
            colours,
            algo,
            seconds=seconds,
            max_size=max_size,
            read=parse_assignments(read or (), "--read"),
            out=out,
            progress=progress,
        )
    terminal.show(result, json)
