"""`gumption solve grid`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal
from gumption.core.errors import InputError
from gumption.core.settings import parse_assignments

_Point = Annotated[
    str | None, Option(metavar="X,Y", help="Across and down from 0,0, the top left.")
]


def grid(
    file: Annotated[
        Path, Argument(metavar="MAP", help="A .map or .scen file, an image, or a table of costs.")
    ],
    start: _Point = None,
    goal: _Point = None,
    scen: Annotated[
        Path | None, Option(metavar="FILE", help="Solve and check every problem in a .scen file.")
    ] = None,
    algo: options.Searches = "astar",
    neighbours: Annotated[int, Option("--neighbours", "--neighbors", metavar="4|8")] = 8,
    weight: options.Weight = None,
    depth: options.Depth = None,
    wall: Annotated[
        float | None, Option(metavar="VALUE", help="The number that marks a wall in a table.")
    ] = None,
    read: options.ReadHints = None,
    max_cells: Annotated[int | None, Option(metavar="N", help="Lift the limit on size.")] = None,
    limit: options.StateLimit = None,
    seconds: options.Seconds = None,
    out: options.ReportOut = None,
    json: options.Json = False,
) -> None:
    """Find the shortest path across a map."""
    is_scen = file.suffix.lower() == ".scen"
    reading: dict[str, Any] = {"wall": wall, "max_cells": max_cells}
    reading["read"] = parse_assignments(read or (), "--read")
    result: terminal.Result
    with terminal.working() as progress:
        shared: dict[str, Any] = {"algo": algo, "neighbours": neighbours, "weight": weight}
        shared |= {"out": out, "progress": progress}
        if (is_scen or scen) and not any((start, goal, depth, limit, seconds)):
            area = None if is_scen else file
            result = gumption.solve.scenarios(scen or file, area, **shared, **reading)
        elif start and goal and not (is_scen or scen):
            limits: dict[str, Any] = {"depth": depth, "limit": limit, "seconds": seconds}
            result = gumption.solve.grid(file, start, goal, **shared, **reading, **limits)
        else:
            raise InputError("Give a map with --start and --goal, or a .scen file with no limits.")
    terminal.show(result, json)
