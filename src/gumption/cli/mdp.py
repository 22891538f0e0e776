"""`gumption mdp`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal
from gumption.core.settings import parse_assignments


def mdp(
    file: Annotated[
        Path,
        Argument(metavar="FILE", help="Rows of state, action, next_state, probability, reward."),
    ],
    algo: Annotated[
        str, Option(metavar="A", help="value-iteration, q-value-iteration or policy-iteration.")
    ] = "value-iteration",
    gamma: Annotated[float | None, Option(metavar="G", help="The discount. Default: 0.99.")] = None,
    tolerance: Annotated[float | None, Option(metavar="T", help="Of the values.")] = None,
    max_iterations: Annotated[int | None, Option(metavar="N", help="Lift the limit.")] = None,
    read: options.ReadHints = None,
    out: options.ReportOut = None,
    json: options.Json = False,
) -> None:
    """Find the best policy for a table of transitions."""
    with terminal.working() as progress:
        result = gumption.mdp(
            file,
            algo,
            gamma=gamma,
            tolerance=tolerance,
            max_iterations=max_iterations,
            read=parse_assignments(read or (), "--read"),
            out=out,
            progress=progress,
        )
    terminal.show(result, json)
