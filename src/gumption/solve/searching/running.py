"""From an algorithm's name to a finished attempt."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import Any, Literal

from gumption.core.clock import Stopwatch
from gumption.core.errors import InputError, unknown_name
from gumption.core.interrupts import deferred_interrupt
from gumption.core.kernels import announcing_compilation, either
from gumption.core.settings import check_at_least, check_seconds, is_finite
from gumption.solve.searching import algorithms
from gumption.solve.searching.algorithms import EXHAUSTED, SOLVED, TOO_DEEP, Found
from gumption.solve.searching.problems import Problem, State
from gumption.solve.searching.watching import Watch, new_relay

Status = Literal["solved", "unsolvable", "limit", "interrupted"]

BLIND = ("bfs", "dfs", "dls", "ids", "ucs")
INFORMED = ("greedy", "astar", "idastar", "ehc")
_DEEPENING = ("dls", "ids", "idastar")
_SPELLINGS = {"a*": "astar", "ida*": "idastar", "dijkstra": "ucs", "iddfs": "ids"}
_STORED_STATES, _PASSING_STATES = 10_000_000, 1_000_000_000
_PYTHON_SHARE = 5  # A state in Python takes this many times the room.

_rehearsed = set[tuple[Any, type]]()


@dataclass(frozen=True)
class Method:
    algo: str
    heuristic: str | None = None
    weight: float = 1.0
    depth: int | None = None

    @property
    def name(self) -> str:
        weight = f"×{self.weight:g}" if self.weight != 1 else None
        return " ".join(filter(None, (self.algo, self.heuristic, weight)))

    @property
    def finds_the_cheapest(self) -> bool:
        """Given a heuristic that never overestimates."""
        return self.algo in ("ucs", "astar", "idastar") and self.weight == 1

    @property
    def finds_the_fewest_steps(self) -> bool:
        return self.algo in ("bfs", "ids")


@dataclass(frozen=True)
class Limits:
    """For each attempt."""

    states: int | None = None
    seconds: float | None = None
    stored: int = 0
    """States that there is room for, since the problem itself is as large."""

    def __post_init__(self) -> None:
        check_at_least(limit=(self.states, 1))
        check_seconds(self.seconds)


@dataclass(frozen=True)
class Attempt:
    method: Method
    status: Status
    path: Sequence[State] = field(default=(), repr=False)
    generated: int = 0
    expanded: int = 0
    seconds: float = 0.0
    length: float | None = None
    """Set by whoever knows what the path's steps cost."""
    stopped_by: str = ""
    """The option that would let it go further."""
    index: Any = field(default=None, repr=False)
    """Where states are ints, it shows which were reached."""

    @property
    def counts_are_unique(self) -> bool:
        return self.method.algo not in _DEEPENING or self.generated <= algorithms.REMEMBERED


def choose_methods(
    algo: str, weight: float | None, depth: int | None, heuristics: Sequence[str | None] = (None,)
) -> list[Method]:
    """Each algorithm in a list with commas, and for the informed ones, each heuristic."""
    names = [name.strip().lower() for name in algo.split(",")]
    names = list(dict.fromkeys(_SPELLINGS.get(name, name) for name in names))
    for name in names:
        if name not in BLIND + INFORMED:
            raise unknown_name("algorithm", name, BLIND + INFORMED)
    check_at_least(depth=(depth, 0))
    if ("dls" in names) != (depth is not None):
        raise InputError("--algo dls and --depth go together.")
    if weight is not None and not (is_finite(weight) and weight >= 1):
        raise InputError(f"--weight must be a number of at least 1, not {weight!r}.")
    if weight is not None and not {"astar", "idastar"} & set(names):
        raise InputError("--weight goes with --algo astar or idastar.")
    return [
        Method(
            name,
            heuristic,
            float(weight or 1) if name.endswith("astar") else 1.0,
            depth if name == "dls" else None,
        )
        for name in names
        for heuristic in (heuristics if name in INFORMED else [None])
    ]


def attempt_each(
    methods: Sequence[Method],
    problem_for: Callable[[Method], Problem],
    start: State,
    limits: Limits,
    progress: Callable[[str], object],
) -> list[Attempt]:
    """Ctrl-C ends the attempt that is under way, and skips the rest."""
    attempts: list[Attempt] = []
    with announcing_compilation(progress):
        for method in methods:
            problem = problem_for(method)
            _rehearse(problem, start, method)
            with deferred_interrupt() as interrupted:
                attempts.append(_attempt(problem, start, method, limits, interrupted, progress))
            if interrupted.is_set():
                break
    return attempts


def run(
    problem: Problem, index: Any, start: State, method: Method, limit: int, watch: Any
) -> Found:
    kernel, rules = _variant(method)
    found: Found = either(kernel, problem)(problem, index, start, limit, watch, *rules)
    if method.algo != "ehc" or found[0] != EXHAUSTED:
        return found
    # It climbed into a dead end. As the planner FF does, start again with a complete search.
    again = run(problem, problem.blank_index(), start, Method("greedy"), limit, watch)
    return again[0], again[1], max(found[2], again[2]), found[3] + again[3]


def _variant(method: Method) -> tuple[Any, tuple[Any, ...]]:
    depth = float(method.depth or 0)
    return {
        "bfs": (algorithms.breadth_first, (False,)),
        "ehc": (algorithms.breadth_first, (True,)),
        "dfs": (algorithms.best_first, (0.0, 0.0)),
        "ucs": (algorithms.best_first, (1.0, 0.0)),
        "greedy": (algorithms.best_first, (0.0, 1.0)),
        "astar": (algorithms.best_first, (1.0, method.weight)),
        "dls": (algorithms.deepening, (0.0, depth, depth)),
        "ids": (algorithms.deepening, (0.0, 0.0, math.inf)),
        "idastar": (algorithms.deepening, (method.weight, 0.0, math.inf)),
    }[method.algo]


def _rehearse(problem: Problem, start: State, method: Method) -> None:
    """Load the kernel before the clock starts."""
    if (
        isinstance(problem, tuple)
        and (key := (_variant(method)[0], type(problem))) not in _rehearsed
    ):
        run(problem, problem.blank_index(), start, method, 1, new_relay())
        _rehearsed.add(key)


def _attempt(
    problem: Problem,
    start: State,
    method: Method,
    limits: Limits,
    interrupted: Event,
    progress: Callable[[str], object],
) -> Attempt:
    compiled = isinstance(problem, tuple)
    usual = _PASSING_STATES if method.algo in _DEEPENING else max(_STORED_STATES, limits.stored)
    limit = int(min(limits.states or (usual if compiled else usual // _PYTHON_SHARE), 2**62))
    watch = Watch(method.name, limits.seconds, interrupted, progress, Stopwatch())
    search = partial(run, problem, index := problem.blank_index(), start, method, limit)
    ending, path, generated, expanded = watch.over(search) if compiled else search(watch)
    outcome = path, generated, expanded, watch.clock.wall
    if ending in (SOLVED, EXHAUSTED):
        return Attempt(
            method, "solved" if ending == SOLVED else "unsolvable", *outcome, index=index
        )
    option = "depth" if ending == TOO_DEEP else "limit" if max(outcome[1:3]) >= limit else "seconds"
    status: Status = "interrupted" if interrupted.is_set() else "limit"
    return Attempt(method, status, *outcome, stopped_by=f"--{option}", index=index)
