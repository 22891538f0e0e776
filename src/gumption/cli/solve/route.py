"""`gumption solve route`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import gumption
from gumption.cli import options, terminal
from gumption.core.settings import parse_assignments

_Node = Annotated[str, Option(metavar="NODE", help="By its name in the file.")]


def route(
    edges: options.Edges,
    start: _Node,
    goal: _Node,
    algo: options.Searches = None,
    directed: Annotated[
        bool | None,
        Option(
            "--directed/--undirected",
            help="Default: one way if the file has arrows or lists a pair both ways.",
        ),
    ] = None,
    cost: Annotated[str | None, Option(metavar="COLUMN", help="The one with the costs.")] = None,
    estimates: Annotated[
        Path | None, Option(metavar="FILE", help="Each node's estimated cost to the goal.")
    ] = None,
    weight: options.Weight = None,
    depth: options.Depth = None,
    read: options.ReadHints = None,
    limit: options.StateLimit = None,
    seconds: options.Seconds = None,
    out: options.ReportOut = None,
    json: options.Json = False,
) -> None:
    """Find the cheapest route between two nodes of a graph."""
    with terminal.working() as progress:
        result = gumption.solve.route(
            edges,
            start,
            goal,
            algo,
            directed=directed,
            cost=cost,
            estimates=estimates,
            weight=weight,
            depth=depth,
            read=parse_assignments(read or (), "--read"),
            limit=limit,
            seconds=seconds,
            out=out,
            progress=progress,
        )
    terminal.show(result, json)
