"""`gumption solve grid`: a path between two cells."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gumption.core.commands import command_line
from gumption.core.errors import InputError
from gumption.core.text import Progress
from gumption.solve.budgets import silent
from gumption.solve.maps.problem import Point
from gumption.solve.maps.reading import read_map
from gumption.solve.maps.report import GridPath
from gumption.solve.outcomes import open_run
from gumption.solve.searching.running import Limits, attempt_each, choose_methods


def grid(
    source: Any,
    start: Point | str,
    goal: Point | str,
    algo: str = "astar",
    *,
    neighbours: int = 8,
    weight: float | None = None,
    depth: int | None = None,
    wall: float | None = None,
    read: Mapping[str, object] | None = None,
    max_cells: int | None = None,
    limit: int | None = None,
    seconds: float | None = None,
    out: str | Path | None = None,
    progress: Progress = silent,
) -> GridPath:
    """A path across anything that `read_map` takes. Points are x across and y down, from 0.

    A step costs what the cell that it enters does. A diagonal one costs √2 times that, and may
    not cut a wall's corner.
    """
    methods = choose_methods(algo, weight, depth)
    area = read_map(source, wall=wall, read=read, max_cells=max_cells)
    ends = {"start": _point(start, "--start"), "goal": _point(goal, "--goal")}
    first, last = (area.cell(point, f"--{name}") for name, point in ends.items())
    problem = area.problem(last, neighbours)
    limits = Limits(limit, seconds, stored=len(problem.passable))
    options: dict[str, Any] = {name: "{},{}".format(*point) for name, point in ends.items()}
    options |= {"algo": algo, "neighbours": neighbours, "weight": weight, "depth": depth}
    options |= {"limit": limit, "seconds": seconds, "max_cells": max_cells, "read": read}
    options |= {"wall": None if wall is None else f"{wall:g}"}
    run = open_run(out, "solve-grid", area.name, options)
    attempts = attempt_each(methods, lambda _: problem, first, limits, area.length, progress)
    are_equal = neighbours == 4 and area.costs is None
    result = GridPath(attempts=attempts, area=area, ends=(first, last), steps_are_equal=are_equal)
    if run is None:
        return result
    return result.reported(
        run, f"A path across {area.name}", command_line("solve grid", source, **options)
    )


def _point(given: Any, option: str) -> Point:
    text = ",".join(map(str, given)) if hasattr(given, "__iter__") else ""
    found = re.fullmatch(
        r"[(\[\s]*(-?\d{1,9})[,;\s]+(-?\d{1,9})[)\]\s]*", given if isinstance(given, str) else text
    )
    if not found:
        raise InputError(f"{option} takes two whole numbers, X,Y, but was given {given!r:.60}.")
    return int(found[1]), int(found[2])
