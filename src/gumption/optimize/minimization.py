"""`minimize`: run an optimiser on a function until a budget ends."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple

from gumption.core.clock import Stopwatch
from gumption.core.errors import unknown_name
from gumption.core.interrupts import deferred_interrupt
from gumption.core.kernels import Array, kernel
from gumption.core.settings import check_at_least, check_seconds, override
from gumption.core.statistics import readable
from gumption.core.text import Progress
from gumption.optimize.beam import Beam, BeamSettings
from gumption.optimize.compiled import Compiled
from gumption.optimize.genetic import Genetic, GeneticSettings
from gumption.optimize.interface import Optimizer
from gumption.optimize.mimic import Mimic, MimicSettings
from gumption.optimize.random_search import RandomSearch, RandomSettings
from gumption.optimize.space import Bits, Dimension, Space
from gumption.optimize.walk_rules import AnnealSettings, HillSettings
from gumption.optimize.walking import Walk

ALGORITHMS: dict[str, tuple[type[Optimizer], object]] = {
    "ga": (Genetic, GeneticSettings()),
    "hill": (Walk, HillSettings()),
    "anneal": (Walk, AnnealSettings()),
    "beam": (Beam, BeamSettings()),
    "mimic": (Mimic, MimicSettings()),
    "random": (RandomSearch, RandomSettings()),
}
DEFAULT_EVALUATIONS = 10_000

Status = Literal["budget", "target", "exhausted", "interrupted"]
AnySpace = Space | Dimension | Mapping[str, Dimension]

_SMALLEST_STRETCH, _LONGEST_STRETCH = 5000, 100_000


class Gain(NamedTuple):
    evaluations: int
    seconds: float
    value: float


@dataclass(frozen=True)
class Minimum:
    status: Status
    best: Any
    value: float
    evaluations: int
    seconds: float
    front: Sequence[tuple[Any, tuple[float, ...]]] = field(repr=False)
    """With several objectives, the candidates that none dominates, and their costs."""
    history: Sequence[Gain] = field(repr=False)


def optimizer(
    algo: str,
    space: AnySpace,
    seed: int = 0,
    *,
    horizon: int = DEFAULT_EVALUATIONS,
    **settings: object,
) -> Optimizer:
    """An optimiser to ask and tell. Annealing cools over `horizon` evaluations."""
    check_at_least(seed=(seed, 0), horizon=(horizon, 1))
    kind, defaults = ALGORITHMS[algorithm_name(algo)]
    chosen = override(defaults, settings, "setting")
    return kind(space if isinstance(space, Space) else Space(space), chosen, seed, horizon)


def algorithm_name(algo: str) -> str:
    if (name := algo.strip().lower()) not in ALGORITHMS:
        raise unknown_name("optimiser", algo, ALGORITHMS)
    return name


def minimize(
    function: Callable[[Any], Any] | Compiled,
    space: AnySpace,
    algo: str = "ga",
    *,
    evaluations: int | None = None,
    seconds: float | None = None,
    target: float = -math.inf,
    seed: int = 0,
    progress: Progress | None = None,
    **settings: Any,
) -> Minimum:
    """The candidate with the least cost that `algo` finds. Other keywords are its settings.

    `function` gives a candidate's cost, or a sequence of costs for several objectives. The
    search stops at `target`, or after `evaluations` or `seconds` (by default, 10,000
    evaluations). Ctrl-C keeps the best so far.
    """
    check_at_least(evaluations=(evaluations, 1))
    check_seconds(seconds)
    budget = evaluations or (2**62 if seconds else DEFAULT_EVALUATIONS)
    search = optimizer(algo, space, seed, horizon=budget, **settings)
    if seconds or isinstance(function, Compiled):
        _rehearse(algorithm_name(algo))
    clock, history = Stopwatch(), list[Gain]()

    def reason_to_stop() -> Status | None:
        if search.value <= target:
            return "target"
        if interrupted.is_set():
            return "interrupted"
        if is_late():  # First, since the clock may have cut the last batch short.
            return "budget"
        if search.finished:
            return "exhausted"
        return "budget" if search.evaluations >= budget else None

    def is_late() -> bool:
        return interrupted.is_set() or (seconds is not None and clock.wall >= seconds)

    with deferred_interrupt() as interrupted:
        status = None
        while not status:
            remaining = budget - search.evaluations
            if isinstance(function, Compiled):
                # Stretches depend on the count alone, so that a seed repeats.
                stretch = min(_SMALLEST_STRETCH + search.evaluations // 16, _LONGEST_STRETCH)
                search.run(function, min(remaining, stretch), target)
            else:
                search.run_plain(function, remaining, target, is_late)
            if not history or search.value < history[-1].value:
                history.append(Gain(search.evaluations, clock.wall, search.value))
            if seconds:
                search.elapsed_share = clock.wall / seconds
            if progress:
                progress(f"{search.evaluations:,} evaluations | best {readable(search.value)}")
            status = reason_to_stop()
    effort = search.evaluations, clock.wall
    return Minimum(status, search.best, search.value, *effort, search.front, history)


@cache
def _rehearse(algo: str) -> None:
    """Load every kernel before the clock starts, or annealing would cool while they compile."""
    search = optimizer(algo, Bits(8))
    for _ in range(2):
        search.run(Compiled(_first_slot), 4, -math.inf)
        search.tell(search.ask(2), [0, 1])
        search.run_plain(sum, 2, -math.inf, bool)


@kernel
def _first_slot(point: Array, data: Array) -> float:
    return float(point[0])
