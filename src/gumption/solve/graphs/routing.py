"""`gumption solve route`: the cheapest way between two nodes of a graph."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from gumption.core.commands import command_line
from gumption.core.errors import InputError
from gumption.core.kernels import Array
from gumption.core.report import Section
from gumption.core.run_folder import RunFolder
from gumption.core.tables import read_table
from gumption.core.text import Progress, wrapped
from gumption.solve.budgets import announce_reading, silent
from gumption.solve.graphs.graph import Graph
from gumption.solve.graphs.reading import read_graph
from gumption.solve.outcomes import open_run, shown
from gumption.solve.searching.results import Solution
from gumption.solve.searching.running import Limits, attempt_each, choose_methods

_MOST_LEGS_SHOWN = 200


class Roads(NamedTuple):
    starts: Array
    targets: Array
    weights: Array
    estimates: Array
    goal: int

    def moves(self, state: int) -> range:
        return range(self.starts[state], self.starts[state + 1])

    def follow(self, state: int, move: int) -> tuple[int, float]:
        return self.targets[move], self.weights[move]

    def is_goal(self, state: int) -> bool:
        return state == self.goal

    def estimate(self, state: int) -> float:
        return float(self.estimates[state])

    def state_count(self) -> int:
        return len(self.estimates)


@dataclass(frozen=True, repr=False, kw_only=True)
class Route(Solution):
    noun: ClassVar = "route"
    graph: Graph
    directed: bool

    @property
    def path(self) -> list[Any]:
        return self.graph.named(np.asarray(self.best.path, int))

    @property
    def verdict(self) -> str:
        ways = "one way, as listed" if self.directed else "both ways"
        return f"{super().verdict} Edges go {ways}; --{'un' * self.directed}directed changes that."

    def details(self) -> dict[str, Any]:
        return {"path": self.path, "directed": self.directed}

    def shown_plan(self) -> list[str]:
        return [wrapped(self.path, " → ")] if self.path else []

    def plan_sections(self, run: RunFolder) -> list[Section]:
        costs = _costs(self.graph, self.best.path)
        pairs = zip(pairwise(self.path), costs, accumulate(costs), strict=True)
        legs = [(*ends, cost, total) for ends, cost, total in pairs]
        run.write_table("route", ("from", "to", "cost", "total"), legs)
        rows = [
            {"From": one, "To": other, "Cost": shown(cost), "So far": shown(total)}
            for one, other, cost, total in legs[:_MOST_LEGS_SHOWN]
        ]
        return [Section("The route", "route.csv has every leg.", rows=rows)] if rows else []


def route(
    edges: Any,
    start: Any,
    goal: Any,
    algo: str | None = None,
    *,
    directed: bool | None = None,
    cost: str | None = None,
    estimates: Any = None,
    weight: float | None = None,
    depth: int | None = None,
    read: Mapping[str, object] | None = None,
    limit: int | None = None,
    seconds: float | None = None,
    out: str | Path | None = None,
    progress: Progress = silent,
) -> Route:
    """`edges` is an edge list, a DataFrame, a networkx graph, or (from, to, cost) triples.

    Edges go both ways, unless `directed`, arrows, or a pair that is listed both ways says not.
    `estimates` is a table or a mapping of each node's estimated cost to the goal, for A*.
    """
    algo = algo or ("ucs" if estimates is None and weight is None else "astar")
    methods = choose_methods(algo, weight, depth)
    announce_reading(edges, progress)
    graph = read_graph(edges, read, weighted=True, cost=cost)
    first, last = graph.node(start), graph.node(goal)
    if directed is None:
        directed = graph.lists_a_pair_both_ways if graph.directed is None else graph.directed
    graph = graph if directed else graph.both_ways()
    roads = Roads(*graph.adjacency, _estimates(graph, estimates), last)
    limits = Limits(limit, seconds, stored=len(graph.labels) + 1)
    options: dict[str, Any] = {"start": str(start), "goal": str(goal), "algo": algo}
    options |= {"directed" if directed else "undirected": True, "weight": weight, "depth": depth}
    options |= {"cost": cost, "read": read, "limit": limit, "seconds": seconds}
    options |= {"estimates": str(estimates) if isinstance(estimates, str | Path) else None}
    run = open_run(out, "solve-route", graph.name, options)
    attempts = attempt_each(
        methods,
        lambda _: roads,
        first,
        limits,
        lambda path: math.fsum(_costs(graph, path)),
        progress,
    )
    result = Route(
        attempts=attempts,
        graph=graph,
        directed=directed,
        steps_are_equal=graph.weights is None,
        trusts_estimates=estimates is not None,
    )
    command = command_line("solve route", edges, **options)
    return result.reported(run, f"From {start} to {goal}", command)


def _costs(graph: Graph, path: Sequence[int]) -> list[float]:
    starts, targets, weights = graph.adjacency
    return [
        float(weights[starts[at] + targets[starts[at] : starts[at + 1]].searchsorted(to)])
        for at, to in pairwise(path)
    ]


def _estimates(graph: Graph, given: Any) -> Array:
    """Zero for a node that has none."""
    estimates = np.zeros(len(graph.labels))
    if given is not None and not isinstance(given, Mapping):
        table = read_table(given)
        if len(table.names) != 2:
            raise InputError(f"{table.source} needs two columns: a node, and its estimate.")
        given = dict(zip(table.cells(table.names[0]), table.numbers(table.names[1]), strict=True))
    for label, guess in (given or {}).items():
        if not guess >= 0:
            raise InputError(f"The estimate for {label} must be zero or more, not {guess}.")
        estimates[graph.node(label)] = guess
    return estimates
