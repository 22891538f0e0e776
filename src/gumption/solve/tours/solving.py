"""`gumption solve tour`: a short round trip through every city."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gumption.core.commands import command_line
from gumption.core.errors import InputError
from gumption.core.files import read_text
from gumption.core.kernels import announcing_compilation
from gumption.core.settings import check_at_least, check_seconds
from gumption.core.text import Progress
from gumption.optimize import Compiled, Permutation, minimize
from gumption.optimize.minimization import algorithm_name
from gumption.solve.attempts import until_interrupted
from gumption.solve.budgets import silent
from gumption.solve.outcomes import open_run
from gumption.solve.tours import objective, tsplib
from gumption.solve.tours.cities import Cities, from_table
from gumption.solve.tours.report import Attempt, Tour

MAX_CITIES = 6000

_MOVES_A_CITY, _FEWEST_MOVES, _MOST_MOVES = 30_000, 6_000_000, 100_000_000
_WHOLE_TOURS = 100_000  # For algorithms that measure a whole tour at each evaluation.


def tour(
    cities: Any,
    algo: str = "anneal",
    *,
    seconds: float | None = None,
    evaluations: int | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    read: Mapping[str, object] | None = None,
    max_cities: int | None = None,
    out: str | Path | None = None,
    progress: Progress = silent,
) -> Tour:
    """`cities` is a TSPLIB file, a table of points in a file or a DataFrame, or an array of them.

    Several algorithms, with commas between, get the budget each. With none, the work depends on
    the number of cities alone, so that a seed repeats. `out` gets the report and the picture.
    """
    check_seconds(seconds)
    check_at_least(evaluations=(evaluations, 1), seed=(seed, 0), max_cities=(max_cities, 1))
    names = list(dict.fromkeys(map(algorithm_name, algo.split(","))))
    places = _read(cities, read, max_cities or MAX_CITIES)
    options = {"algo": ",".join(names), "seconds": seconds, "evaluations": evaluations}
    described = options | {"settings": dict(settings or {})}
    run = open_run(out, "solve-tour", places.name, described, seed=seed)
    problem = objective.problem(places.distances) if len(places.labels) > 3 else None

    def attempt(name: str) -> Attempt:
        budget = evaluations or (None if seconds else _default_budget(name, len(places.labels)))
        limits = {"evaluations": budget, "seconds": seconds, "progress": progress, "seed": seed}
        return _attempt(places, problem, name, {**(settings or {}), **limits})

    with announcing_compilation(progress):
        attempts = until_interrupted(map(attempt, names))
    result = Tour(places, sorted(attempts, key=lambda attempt: attempt.length))
    more = {"seed": seed, "max_cities": max_cities, "set": settings, "read": read}
    command = command_line("solve tour", cities, **options, **more)
    return result.reported(run, f"A tour of {places.name}", command)


def _read(source: Any, hints: Mapping[str, object] | None, most: int) -> Cities:
    is_file = isinstance(source, str | Path)
    if is_file and (path := Path(source)).suffix.lower() in (".tsp", ".atsp", ".txt", ""):
        text = read_text(path, most_megabytes=max(50, 8e-6 * most**2))
        if tsplib.SIGNATURE.search(text) or path.suffix.lower().endswith("tsp"):
            return tsplib.parse(text, path, most)
    import pandas as pd

    from gumption.core.tables import read_table

    if not (is_file or isinstance(source, pd.DataFrame)):
        try:
            points = np.asarray(source, float)
            source = pd.DataFrame(points, columns=list("xyz"[: max(2, points.shape[1])]))
        except ValueError, TypeError, IndexError:
            raise InputError("Expected a file, a DataFrame, or rows of x and y.") from None
    return from_table(read_table(source, hints), Path(source).stem if is_file else "points", most)


def _default_budget(algo: str, count: int) -> int:
    if algo not in ("anneal", "hill"):
        return _WHOLE_TOURS
    return min(max(_FEWEST_MOVES, _MOVES_A_CITY * count), _MOST_MOVES)


def _attempt(
    cities: Cities,
    problem: tuple[Compiled, Permutation] | None,
    algo: str,
    options: Mapping[str, Any],
) -> Attempt:
    order, found = np.arange(len(cities.labels)), None
    if problem:  # Up to three cities have only one tour.
        found = minimize(*problem, algo, **options)
        order = np.roll(found.best, -found.best.argmin())
        order = order if order[1] < order[-1] else np.roll(order[::-1], 1)
    return Attempt(algo, order, float(cities.distances[order, np.roll(order, 1)].sum()), found)
