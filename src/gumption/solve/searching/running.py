"""From an algorithm's name to a finished attempt."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from types import SimpleNamespace
from typing import Any, Literal

from gumption.core.clock import Stopwatch
from gumption.core.errors import InputError, unknown_name
from gumption.core.kernels import announcing_compilation, either, pinned
from gumption.core.settings import check_at_least, check_seconds, is_finite
from gumption.core.text import Progress
from gumption.solve.attempts import until_interrupted
from gumption.solve.searching import algorithms
from gumption.solve.searching.algorithms import EXHAUSTED, FULL, PAUSED, SOLVED
from gumption.solve.searching.memory import enlarged, new_memory, path_to
from gumption.solve.searching.problems import Problem, State

Status = Literal["solved", "unsolvable", "limit", "interrupted"]

BLIND = ("bfs", "dfs", "dls", "ids", "ucs")
INFORMED = ("greedy", "astar", "idastar", "ehc")
_DEEPENING = ("dls", "ids", "idastar")
_SPELLINGS = {"a*": "astar", "ida*": "idastar", "dijkstra": "ucs", "iddfs": "ids"}
_STORED_STATES, _PASSING_STATES = 10_000_000, 1_000_000_000
_PYTHON_SHARE = 5  # A state in Python takes this many times the room.

_STRETCH, _PYTHON_STRETCH = 200_000, 20  # Expansions between looks at the clock.

_kernels: dict[tuple[Any, type], Any] = {}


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
    path: Any = field(default=(), repr=False)
    """Its states, in a list or an array."""
    generated: int = 0
    expanded: int = 0
    seconds: float = 0.0
    length: float | None = None
    stopped_by: str = ""
    """The option that would let it go further."""
    index: Any = field(default=None, repr=False)
    """Where states are ints, each one's node, or 0 if it was not reached."""
    costs: Any = field(default=None, repr=False)
    """Of each node, where everything within reach was tried."""
    started_again: bool = False

    @property
    def counts_are_unique(self) -> bool:
        forgot = self.method.algo in _DEEPENING and self.generated > algorithms.REMEMBERED
        return not (forgot or self.started_again)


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
    length_of: Callable[[Any], float],
    progress: Progress,
) -> list[Attempt]:
    return until_interrupted(
        attempt(problem_for(each), start, each, limits, length_of, progress) for each in methods
    )


def attempt(
    problem: Problem,
    start: State,
    method: Method,
    limits: Limits,
    length_of: Callable[[Any], float],
    progress: Progress,
) -> Attempt:
    is_compiled, is_deepening = isinstance(problem, tuple), method.algo in _DEEPENING
    usual = _PASSING_STATES if is_deepening else max(_STORED_STATES, limits.stored)
    limit = int(min(limits.states or (usual if is_compiled else usual // _PYTHON_SHARE), 2**62))
    (algorithm, rules), (memory, tally) = _variant(method), new_memory(problem, start)
    search = _prepared(algorithm, (problem, memory, tally, start, 0, 0, *rules), progress)
    stretch, stopped_by, clock = _STRETCH if is_compiled else _PYTHON_STRETCH, "", Stopwatch()
    ending, until, started_again = PAUSED, stretch, False
    try:
        while not stopped_by:
            ending = search(problem, memory, tally, start, until, limit, *rules)
            if ending == FULL:
                memory = enlarged(memory, tally)
            elif ending == EXHAUSTED and method.algo == "ehc" and not started_again:
                # A dead end. As the planner FF does, spend what is left on a complete search.
                algorithm, rules = _variant(Method("greedy"))
                memory, started_again, tally.nodes = new_memory(problem, start)[0], True, 0
                with clock.paused():
                    examples = problem, memory, tally, start, 0, 0, *rules
                    search = _prepared(algorithm, examples, progress)
            elif ending != PAUSED:
                break
            elif max(tally.generated, tally.expanded * is_deepening) >= limit:
                stopped_by = "--limit"
            elif clock.counted >= (limits.seconds or math.inf):
                stopped_by = "--seconds"
            else:
                progress(f"{method.name}: {tally.generated:,} states in {clock.wall:.0f} s")
                until += stretch
    except KeyboardInterrupt:
        stopped_by = "Ctrl-C"
    effort = int(tally.generated), int(tally.expanded), clock.counted
    index = memory.index if isinstance(start, int) and is_compiled else None
    done = partial(Attempt, method, index=index, started_again=started_again)
    if ending == SOLVED:
        path = path_to(problem, memory.waiting if is_deepening else memory.nodes, tally.node)
        return done("solved", path, *effort, length_of(path))
    if ending == EXHAUSTED and not stopped_by:
        return done("unsolvable", (), *effort, costs=memory.nodes.costs)
    status: Status = "interrupted" if stopped_by == "Ctrl-C" else "limit"
    return done(status, (), *effort, stopped_by=stopped_by or "--depth")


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


def _prepared(algorithm: Any, examples: tuple[Any, ...], progress: Progress) -> Any:
    """Loaded before the clock starts. Each kind of problem always holds the same kinds of array."""
    problem, memory, _, start, *_ = examples
    if not isinstance(problem, tuple):
        return either(algorithm, problem)
    if (key := (algorithm, type(problem))) not in _kernels:
        with announcing_compilation(progress):
            path_to(problem, memory.nodes, 0)
            if isinstance(start, tuple):
                enlarged(memory, SimpleNamespace(nodes=0, waiting=-1))
            _kernels[key] = pinned(algorithm, *examples)
    return _kernels[key]
