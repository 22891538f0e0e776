"""`gumption solve path`: a robot's way from a start to a goal."""

from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from gumption.core.commands import command_line, name_of
from gumption.core.errors import InputError
from gumption.core.kernels import Array
from gumption.core.settings import check_at_least, check_seconds
from gumption.core.text import Progress
from gumption.solve.attempts import until_interrupted
from gumption.solve.budgets import Budget, silent
from gumption.solve.choices import chosen
from gumption.solve.compiling import spending
from gumption.solve.motion.reading import numbers_in, spelled
from gumption.solve.motion.report import Attempt, RobotPath
from gumption.solve.motion.scene import Scene
from gumption.solve.outcomes import open_run

_MODULES = {"visibility": "visibility", "voronoi": "voronoi", "potential": "potential"}
_MODULES |= {"prm": "roadmaps"}
_SECONDS = 60.0


def path(
    obstacles: Any,
    start: Any,
    goal: Any,
    algo: str | None = None,
    *,
    radius: float = 0.0,
    bounds: Any = None,
    compare: bool = False,
    seed: int = 0,
    limit: int | None = None,
    seconds: float | None = None,
    max_vertices: int | None = None,
    out: str | Path | None = None,
    progress: Progress = silent,
) -> RobotPath:
    """`obstacles` is GeoJSON, in a file or not, Shapely's shapes, lists of corners, or a `Scene`.

    `algo` is visibility (the shortest), voronoi (the most clearance), potential or prm, or several
    with commas. `compare` runs them all, and writes a report.
    """
    check_at_least(seed=(seed, 0), limit=(limit, 1))
    check_seconds(seconds)
    names = chosen(algo or (",".join(_MODULES) if compare else "visibility"), _MODULES)
    ends = np.array([numbers_in(start, "--start", "X,Y"), numbers_in(goal, "--goal", "X,Y")])
    if not isinstance(scene := obstacles, Scene):
        scene = Scene(scene, bounds=bounds, radius=radius, include=ends, max_vertices=max_vertices)
    elif radius or bounds is not None:
        raise InputError("A Scene has its own radius and bounds.")
    admitted = scene.admit(ends[0], "The start"), scene.admit(ends[1], "The goal")
    options: dict[str, Any] = {"start": spelled(ends[0]), "goal": spelled(ends[1])}
    options |= {"algo": ",".join(names), "radius": scene.radius or None, "seed": seed or None}
    options |= {"bounds": None if bounds is None else spelled(scene.bounds), "compare": compare}
    options |= {"limit": limit, "seconds": seconds, "max_vertices": max_vertices}
    name = name_of(obstacles, "obstacles")
    run = open_run(out, "solve-path", name, options, always=compare, seed=seed)
    attempts = until_interrupted(
        _attempt(each, scene, ends, admitted, Budget(seconds, progress, _SECONDS), limit, seed)
        for each in names
    )
    result = RobotPath(scene=scene, ends=ends, attempts=attempts)
    command = command_line("solve path", obstacles, **options)
    return result.reported(run, f"A path through {name}", command)


def _attempt(
    algo: str,
    scene: Scene,
    ends: Array,
    admitted: tuple[Array, Array],
    budget: Budget,
    limit: int | None,
    seed: int,
) -> Attempt:
    if scene.region(admitted[0]) is not scene.region(admitted[1]):
        return Attempt(algo, budget.clock.counted)
    with spending(budget):
        with budget.clock.paused():  # Two of them need SciPy, which is slow to load.
            plan = import_module(f"gumption.solve.motion.{_MODULES[algo]}").plan
        is_there = np.array_equal(*admitted)
        way, sketch = (admitted, None) if is_there else plan(scene, *admitted, budget, limit, seed)
        points = scene.verified(ends[0], np.asarray(way), ends[1])
        return Attempt(algo, budget.clock.counted, "", points, scene.clearance(points), sketch)
    return Attempt(algo, budget.clock.counted, budget.stopped_by)
