"""`gumption solve sat`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import gumption
from gumption.cli import options, terminal


def sat(
    file: Annotated[Path, Argument(metavar="FILE.cnf", help="Clauses in DIMACS form.")],
    seconds: options.Seconds = None,
    out: options.ReportOut = None,
    json: options.Json = False,
) -> None:
    """Find values that make every clause true, or show that there are none."""
    with terminal.working() as progress:
        result = gumption.solve.sat(file, seconds=seconds, out=out, progress=progress)
    terminal.show(result, json)
