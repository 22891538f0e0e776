"""`gumption solve colouring`: as few colours as will keep every two neighbours apart."""

import itertools
from collections.abc import Generator, Iterator, Mapping
from pathlib import Path
from typing import Any

from gumption.core.commands import command_line, name_of
from gumption.core.settings import check_at_least
from gumption.core.text import Progress
from gumption.solve.budgets import Budget, LimitError, announce_reading, silent
from gumption.solve.choices import one_of
from gumption.solve.compiling import spending
from gumption.solve.constraints.colourings import Colouring, Trial
from gumption.solve.constraints.graphs import Graph, read_graph
from gumption.solve.constraints.greedy import greedily, large_clique, peeled
from gumption.solve.constraints.problems import MAX_SIZE, SECONDS, Constraints
from gumption.solve.constraints.results import Effort
from gumption.solve.constraints.running import ALGORITHMS, Search
from gumption.solve.constraints.tabu import TabuSearch
from gumption.solve.outcomes import open_run

_SIZE_FOR_A_TURN = 200_000


class _Bounds:
    """The best colouring so far, and the fewest colours that have not been ruled out."""

    def __init__(self, graph: Graph, algo: str, max_size: int) -> None:
        self._neighbours, self._algo, self._max_size = graph.neighbours, algo, max_size
        self._peeled = peeled(graph.neighbours)
        self._order = list(self._peeled)[::-1]
        self.best = greedily(graph.neighbours, self._order, {})
        self.clique = large_clique(graph.neighbours, self._order)
        self.lower, self.upper = len(self.clique), max(self.best, default=0)
        self.trials: dict[int, Trial] = {}

    def closing(self, wanted: int | None) -> Iterator[None]:
        """Both ends take turns, since a count in between can be far harder than either.

        Tabu search has a turn before each.
        """
        running: dict[int, Iterator[None]] = {}
        lowering = self._lowering()
        while self.lower < self.upper if wanted is None else self.lower <= wanted < self.upper:
            counts = {self.lower, self.upper - 1} if wanted is None else {wanted}
            running = {count: running.get(count) or self._trying(count) for count in sorted(counts)}
            for steps in running.values():
                upper = self.upper
                next(lowering, None)
                if self.upper == upper:
                    next(steps, None)
                yield
                if self.upper < upper:
                    break

    def _lowering(self) -> Iterator[None]:
        tabu = TabuSearch(self._neighbours)
        while self.lower < (upper := self.upper) and upper * len(self.best) <= self._max_size:
            for found in tabu.without_last(self.best):
                if found:
                    self.best, self.upper = found, max(found)
                yield
                if self.upper < upper:
                    break

    def _trying(self, count: int) -> Generator[None]:
        """A vertex with fewer neighbours than colours can be left until last."""
        core = list(itertools.dropwhile(lambda vertex: self._peeled[vertex] < count, self._peeled))
        size = count * (len(core) + 2 * sum(map(self._peeled.__getitem__, core)))
        # A large model is slow to build, and tabu search may yet make it needless.
        yield from [None] * (min(size, self._max_size) // _SIZE_FOR_A_TURN)
        if size > self._max_size:
            raise LimitError("--max-size")
        search = self._search(count, core)
        for _ in search.solving(1):
            self.trials[count] = Trial(count, "undecided", *search.effort)
            yield
        self.trials[count] = Trial(count, "enough" if search.count else "too few", *search.effort)
        if not search.count:
            self.lower = max(self.lower, count + 1)
        elif count < self.upper:
            known = dict(zip(core, search.solutions(1)[0], strict=True))
            self.best = greedily(self._neighbours, self._order, known)
            self.upper = max(self.best)

    def _search(self, count: int, core: list[int]) -> Search:
        inside = set(core)
        edges = [(one, to) for one in core for to in self._neighbours[one] & inside if one < to]
        model = Constraints(dict.fromkeys(core, range(1, count + 1)), max_size=self._max_size)
        for edge in edges:
            model.all_different(edge)
        given = dict(
            zip(filter(inside.__contains__, self.clique), itertools.count(1), strict=False)
        )
        return model.search(given, self._algo, interchangeable=True)


def colouring(
    graph: Any,
    colours: int | None = None,
    algo: str = "weighted",
    *,
    seconds: float | None = None,
    max_size: int | None = None,
    read: Mapping[str, object] | None = None,
    out: str | Path | None = None,
    progress: Progress = silent,
) -> Colouring:
    """The fewest colours, or whether `colours` will do.

    `graph` is a DIMACS file, an edge list, a networkx graph, pairs, or each vertex's neighbours.
    """
    check_at_least(colours=(colours, 1), max_size=(max_size, 1))
    algo, budget = one_of(algo, ALGORITHMS, "algorithm"), Budget(seconds, progress, SECONDS)
    announce_reading(graph, progress)
    name, found = name_of(graph, "the graph"), read_graph(graph, read)
    options: dict[str, Any] = {"colours": colours, "algo": algo, "seconds": seconds}
    options |= {"max_size": max_size, "read": read}
    run = open_run(out, "solve-colouring", name, options)
    bounds = _Bounds(found, algo, max_size or MAX_SIZE)
    with spending(budget):
        for _ in bounds.closing(colours):
            budget.check(f"It needs from {bounds.lower} to {bounds.upper} colours")
    trials = sorted(bounds.trials.values())
    work = sum(each.guesses for each in trials), sum(each.dead_ends for each in trials)
    result = Colouring(
        graph=found,
        best=bounds.best,
        lower=bounds.lower,
        clique=[found.labels[vertex] for vertex in sorted(bounds.clique)],
        wanted=colours,
        trials=trials,
        effort=Effort(algo, *work, budget.clock.counted, budget.stopped_by),
    )
    command = command_line("solve colouring", graph, **options)
    return result.reported(run, f"Colouring {name}", command)
