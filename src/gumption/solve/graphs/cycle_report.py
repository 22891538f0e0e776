"""A graph's cycles, as a result and as a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gumption.core.figures import BLUE, chart
from gumption.core.report import Report, Reported, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.text import duration, wrapped
from gumption.solve.graphs.graph import Graph
from gumption.solve.graphs.tarjan import components

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Cycle = tuple[Any, ...]
"""Each node once, from the one that the graph names first."""

MOST_SHOWN = 20


@dataclass(frozen=True, repr=False, eq=False)
class Cycles(Reported):
    graph: Graph
    cycles: list[Cycle] | None
    """None if they were only counted, or were handed over as they came."""
    by_length: NDArray[np.int64]
    lengths_asked: tuple[int, int | None]
    stopped_by: str
    seconds: float
    run: Path | None = None

    @property
    def count(self) -> int:
        return int(self.by_length.sum())

    @property
    def status(self) -> str:
        return {"": "finished", "Ctrl-C": "interrupted"}.get(self.stopped_by, "limit")

    @cached_property
    def components(self) -> list[list[Any]]:
        """The strongly connected ones. Every edge between two leads to a later one."""
        parts = components(*self.graph.adjacency[:2])
        ends = np.maximum.accumulate(parts.ends)  # For each place, where its component ends.
        names = self.graph.named(parts.order[np.lexsort((parts.order, ends))])
        return [names[first:last] for first, last in pairwise([0, *np.unique(ends).tolist()])][::-1]

    @property
    def order(self) -> list[Any] | None:
        """A topological order, if there is no cycle of any length."""
        graph = self.graph
        if len(self.components) < len(graph.labels) or (graph.sources == graph.targets).any():
            return None
        return [node for [node] in self.components]

    @property
    def verdict(self) -> str:
        (shortest, longest), graph = self.lengths_asked, self.graph
        size = f"{len(graph.labels):,} nodes and {len(graph.adjacency[1]):,} edges"
        if self.order is not None:
            return f"There is no cycle among {size}, so they have a topological order."
        span = f"{shortest} to {longest}" if longest else f"{shortest} or more"
        kind = f"simple cycle{'s' * (self.count != 1)}"
        kind += f" of length {span}" * (shortest > 1 or longest is not None)
        text = f"{self.count:,} {kind} among {size}, found in {duration(self.seconds)}."
        if self.stopped_by:
            text = f"At least {text} {self.stopped_by} stopped the search."
            text += " --limit 0 lifts it, and --max-length narrows it." * (
                self.stopped_by == "--limit"
            )
        largest = max(map(len, self.components))
        parts = f"{len(self.components):,}; the largest has {largest:,} nodes"
        return f"{text} Strongly connected components: {parts}."

    def summary(self) -> dict[str, Any]:
        """All but the cycles."""
        lengths = np.flatnonzero(self.by_length).tolist()
        return {
            "status": self.status,
            "count": self.count,
            "components": self.components,
            "order": self.order,
            "lengths": {str(length): int(self.by_length[length]) for length in lengths},
            "seconds": self.seconds,
            "run": self.run and str(self.run),
        }

    def to_json(self) -> dict[str, Any]:
        return {"cycles": self.cycles, **self.summary()}

    def lines(self) -> list[str]:
        lines = [self.verdict, *map(drawn, (self.cycles or [])[:MOST_SHOWN])]
        if self.order:
            lines.append(" ".join(map(str, self.order)))
        return lines

    def __repr__(self) -> str:
        return f"Cycles(status={self.status!r}, count={self.count})"


def drawn(cycle: Cycle) -> str:
    return " → ".join(map(str, (*cycle, cycle[0])))


def write_cycle_report(
    run: RunFolder, result: Cycles, first: Sequence[Cycle], command: str
) -> None:
    """The nodes go in a table, and not in the run's record."""
    run = run.finish(result.summary() | {"components": len(result.components), "order": None})
    members = ((node, place) for place, nodes in enumerate(result.components, 1) for node in nodes)
    run.write_table("components", ("node", "component"), members)

    def draw(axes: Axes) -> None:
        lengths = np.flatnonzero(result.by_length)
        stride = 1 + int(np.ptp(lengths)) // 100
        bins = np.arange(lengths[0] - 0.5, lengths[-1] + stride, stride).tolist()
        axes.hist(lengths, bins, weights=result.by_length[lengths], color=BLUE, rwidth=0.85)
        axes.locator_params(integer=True, min_n_ticks=1)

    if result.order is not None:
        text = "Every edge leads forward. components.csv has every node, in this order."
        sections = [Section("A topological order", text, listing=wrapped(result.order, ", "))]
    else:
        largest = sorted(result.components, key=len, reverse=True)[:MOST_SHOWN]
        largest = [nodes for nodes in largest if len(nodes) > 1] or largest
        rows = [{"Size": f"{len(c):,}", "Nodes": wrapped(c, ", ", most=12)} for c in largest]
        sections = [Section("The largest components", "Every cycle lies within one.", rows=rows)]
    if result.count:
        sections.insert(0, Section("Lengths", picture=chart("lengths", "Length", "Cycles", draw)))
    if first:
        points = [wrapped((*cycle, cycle[0]), " → ", most=40) for cycle in first]
        sections.insert(0, Section("The first cycles", "cycles.csv has all.", points=points))
    headline = {"Cycles": f"{result.count:,}", "Components": f"{len(result.components):,}"}
    title = f"Cycles in {result.graph.name}"
    write_report(run, Report(title, result.verdict, headline, sections, command))
