"""NSGA-II over strategies and layouts, for news that comes soon and drones that stay in touch."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from gumption.core.kernels import Array
from gumption.core.text import Progress
from gumption.optimize import Choice, Integer, Real, optimizer
from gumption.rescue.planning.dispatch import SEARCH
from gumption.rescue.planning.polish import polished
from gumption.rescue.planning.schedules import Scheduler, Strategy
from gumption.rescue.planning.scoring import Score, rough_score

PLANNED = "planned"
_POPULATION, _GENERATIONS = 24, 5
_FINALISTS = 2


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    scheduler: Scheduler
    strategy: Strategy
    script: Array
    """None where the dispatcher chooses."""
    moves: Array
    score: Score

    @classmethod
    def tried(
        cls, name: str, scheduler: Scheduler, strategy: Strategy, script: Array = None
    ) -> Self:
        moves = scheduler.planned(strategy, script)
        return cls(name, scheduler, strategy, script, moves, rough_score(scheduler, moves))

    @property
    def unflown(self) -> Array:
        """The legs that it owes, unless it stopped on purpose."""
        board, orders = self.scheduler.board, self.scheduler.orders
        flown = self.moves["node"][self.moves["kind"] == SEARCH] // 2
        short = np.bincount(flown, minlength=len(board.legs)) < orders.redundancy
        has_stopped = orders.horizon < np.inf or board.chances[~short].sum() >= orders.enough
        return np.flatnonzero(short & (not has_stopped) & (board.chances > 0))

    @property
    def costs(self) -> tuple[float, float]:
        return self.score.cost(self.scheduler.orders.horizon)


def explore(schedulers: Sequence[Scheduler], seed: int, progress: Progress) -> list[Candidate]:
    spare = len(schedulers[0].board.scenario.fleet) - schedulers[0].orders.redundancy
    space: dict[str, Any] = {
        "focus": Real(0, 2.5),
        "blur": Real(0, 1),
        "thrift": Real(0.2, 12, log=True),
        "homing": Real(0, 0.9),
        "tether": Real(0.01, 8, log=True),
        "haste": Real(0.02, 3, log=True),
        "layout": Choice(range(len(schedulers))),
        **({"relays": Integer(0, spare)} if spare else {}),
    }
    search, tried = optimizer("ga", space, seed, population=_POPULATION), list[Candidate]()
    for generation in range(_GENERATIONS):
        asked = search.ask()
        if not generation:  # Half begin with every drone searching, which is what usually wins.
            asked[::2] = [each | ({"relays": 0} if spare else {}) for each in asked[::2]]
        for genes in map(dict, asked):
            tried.append(
                Candidate.tried(PLANNED, schedulers[genes.pop("layout")], Strategy(**genes))
            )
        search.tell(asked, [np.add(c.costs, 1e6 * _owed(c)) for c in tried[-len(asked) :]])
        progress(f"{len(tried)} of {_POPULATION * _GENERATIONS} plans tried")
    return tried


def refine(tried: Sequence[Candidate], weight: float, seed: int) -> list[Candidate]:
    """The best on each of the most promising layouts, with its legs put in a better order."""

    def improved(own: Candidate) -> Candidate:
        script = polished(own.scheduler, own.moves, seed)
        return Candidate.tried(PLANNED, own.scheduler, own.strategy, script)

    finalists: list[Candidate] = []
    tried = [each for each in tried if len(each.moves) and each.scheduler.orders.redundancy == 1]
    while tried and len(finalists) < _FINALISTS:
        finalists.append(chosen(tried, weight))
        tried = [each for each in tried if each.scheduler is not finalists[-1].scheduler]
    with ThreadPoolExecutor(_FINALISTS) as threads:
        return list(threads.map(improved, finalists))


def chosen(candidates: Sequence[Candidate], weight: float) -> Candidate:
    """Of those that fly the most. A weight of 1 looks only at time, and 0 only at the link."""
    least = min(map(_owed, candidates))
    whole = [each for each in candidates if _owed(each) <= 1.05 * least]
    times, silences = np.transpose([each.costs for each in whole])
    lateness = times / max(times.min(), 1e-9) - 1
    return whole[int(np.argmin((weight + 1e-6) * lateness + (1 - weight) * silences))]


def _owed(candidate: Candidate) -> float:
    return float(candidate.scheduler.board.chances[candidate.unflown].sum())
