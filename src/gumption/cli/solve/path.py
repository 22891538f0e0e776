"""`gumption solve path`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal

_Point = Annotated[str, Option(metavar="X,Y", help="In the file's own planar units.")]


def path(
    file: Annotated[Path, Argument(metavar="OBSTACLES", help="A GeoJSON file.")],
    start: _Point,
    goal: _Point,
    algo: Annotated[
        str | None,
        Option(metavar="A,B,…", help="visibility (shortest), voronoi (safest), potential or prm."),
    ] = None,
    radius: Annotated[float, Option(metavar="R", help="The robot's.")] = 0.0,
    bounds: Annotated[
        str | None,
        Option(metavar="LEFT,BOTTOM,RIGHT,TOP", help="Default: the scene with a margin."),
    ] = None,
    compare: Annotated[bool, Option("--compare", help="Run all four, and draw them.")] = False,
    seed: options.Seed = None,
    limit: Annotated[
        int | None, Option(metavar="N", help="The most edges, points, steps or samples.")
    ] = None,
    seconds: options.Seconds = None,
    max_vertices: Annotated[int | None, Option(metavar="N", help="Lift the limit on size.")] = None,
    out: options.ReportOut = None,
    json: options.Json = False,
) -> None:
    """Find a robot's path among obstacles."""
    with terminal.working() as progress:
        result = gumption.solve.path(
            file,
            start,
            goal,
            algo,
            radius=radius,
            bounds=bounds,
            compare=compare,
            seed=seed or 0,
            limit=limit,
            seconds=seconds,
            max_vertices=max_vertices,
            out=out,
            progress=progress,
        )
    terminal.show(result, json)
