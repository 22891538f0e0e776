"""`gumption solve tour`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal
from gumption.core.settings import parse_assignments


def tour(
    file: Annotated[Path, Argument(metavar="FILE", help="TSPLIB, or a table of points.")],
    algo: Annotated[
        str, Option(metavar="A,B,…", help="anneal, hill, ga, beam, mimic or random.")
    ] = "anneal",
    seconds: options.Seconds = None,
    evaluations: Annotated[int | None, Option(metavar="N", help="A budget in evaluations.")] = None,
    setting: options.Settings = None,
    read: options.ReadHints = None,
    max_cities: Annotated[int | None, Option(metavar="N", help="Lift the limit on size.")] = None,
    seed: options.Seed = None,
    out: options.ReportOut = None,
    json: options.Json = False,
) -> None:
    """Find a short round trip through every city."""
    with terminal.working() as progress:
        result = gumption.solve.tour(
            file,
            algo,
            seconds=seconds,
            evaluations=evaluations,
            seed=seed or 0,
            settings=parse_assignments(setting or (), "--set"),
            read=parse_assignments(read or (), "--read"),
            max_cities=max_cities,
            out=out,
            progress=progress,
        )
    terminal.show(result, json)
