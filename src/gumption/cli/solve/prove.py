"""`gumption solve prove`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal


def prove(
    file: Annotated[Path, Argument(metavar="FILE", help="TPTP, or a formula on each line.")],
    goal: Annotated[
        str | None, Option(metavar="FORMULA", help="In place of the file's own: 'Mortal(?who)'.")
    ] = None,
    algo: Annotated[
        str, Option(metavar="A", help="auto, resolution, forward or backward.")
    ] = "auto",
    limit: Annotated[int | None, Option(metavar="N", help="Stop after this many clauses.")] = None,
    seconds: options.Seconds = None,
    out: options.ReportOut = None,
    json: options.Json = False,
) -> None:
    """Prove that a goal follows from some premises, or show that it does not."""
    with terminal.working() as progress:
        result = gumption.solve.prove(
            file, goal, algo, limit=limit, seconds=seconds, out=out, progress=progress
        )
    terminal.show(result, json)
