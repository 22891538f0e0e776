"""`gumption solve cycles`: the simple cycles of a directed graph, and its components."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from gumption.core.clock import Stopwatch
from gumption.core.commands import command_line
from gumption.core.errors import InputError
from gumption.core.interrupts import deferred_interrupt
from gumption.core.settings import check_at_least, check_seconds
from gumption.core.text import Progress
from gumption.solve.budgets import announce_reading, silent
from gumption.solve.compiling import timing
from gumption.solve.graphs.cycle_report import MOST_SHOWN, Cycle, Cycles, write_cycle_report
from gumption.solve.graphs.graph import Graph
from gumption.solve.graphs.johnson import Batch, cycle_batches
from gumption.solve.graphs.reading import read_graph
from gumption.solve.outcomes import open_run

_MOST_LISTED, _MOST_COUNTED = 1_000_000, 100_000_000
_MOST_NODES_LISTED, _MOST_SECONDS = 50_000_000, 60
_ENDLESS = 2**62


def cycles(
    edges: Any,
    *,
    count: bool = False,
    min_length: int = 1,
    max_length: int | None = None,
    limit: int | None = None,
    seconds: float | None = None,
    read: Mapping[str, object] | None = None,
    out: str | Path | None = None,
    on_cycles: Callable[[list[Cycle]], object] | None = None,
    progress: Progress = silent,
) -> Cycles:
    """List the simple cycles in an edge list, a DataFrame, a networkx graph, or pairs of nodes.

    With `count` they are only counted, and with `on_cycles` they are handed over in batches
    rather than kept. A `limit` of 0 lifts the default ones.
    """
    check_at_least(limit=(limit, 0))
    check_seconds(seconds)
    announce_reading(edges, progress)
    graph = _directed(edges, read, min_length, max_length)
    options: dict[str, Any] = {"count": count, "min_length": min_length, "max_length": max_length}
    options |= {"limit": limit, "seconds": seconds, "read": read}
    run = open_run(out, "solve-cycles", graph.name, options)
    most = (_MOST_COUNTED if count else _MOST_LISTED) if limit is None else limit or _ENDLESS
    room, patience = (_MOST_NODES_LISTED, _MOST_SECONDS) if limit is None else (math.inf, math.inf)
    kept, by_length = list[Cycle](), np.zeros(len(graph.labels) + 1, np.int64)
    found, first, stopped_by, clock = 0, list[Cycle](), "", Stopwatch()
    with ExitStack() as stack:
        stack.enter_context(timing(clock, progress))
        interrupted = stack.enter_context(deferred_interrupt())
        write = stack.enter_context(run.growing_table("cycles")) if run and not count else None
        # One more than the limit shows whether any was left out.
        for batch in cycle_batches(graph, min_length, max_length, most + 1, listing=not count):
            lengths = batch.lengths[: most - found]
            found, room = found + len(lengths), room - len(batch.nodes)
            tally = np.bincount(lengths)
            by_length[: len(tally)] += tally
            if not count:
                (on_cycles or kept.extend)(listed := _named(graph, batch._replace(lengths=lengths)))
                first = first or listed[:MOST_SHOWN]
                if write:
                    write(listed)
            progress(f"{found:,} cycles")
            reasons = {
                "--limit": len(lengths) < len(batch.lengths) or room < 0,
                "--seconds": clock.counted >= (seconds or patience),
                "Ctrl-C": interrupted.is_set(),
            }
            if stopped_by := next(filter(reasons.get, reasons), ""):
                break
    listing = None if count or on_cycles else kept
    result = Cycles(graph, listing, by_length, (min_length, max_length), stopped_by, clock.counted)
    if run:
        result = replace(result, run=run.path)
        write_cycle_report(run, result, first, command_line("solve cycles", edges, **options))
    return result


def each_cycle(
    edges: Any,
    *,
    min_length: int = 1,
    max_length: int | None = None,
    read: Mapping[str, object] | None = None,
) -> Iterator[Cycle]:
    """As `cycles`, one at a time and with no limit."""
    graph = _directed(edges, read, min_length, max_length)
    batches = cycle_batches(graph, min_length, max_length, _ENDLESS, listing=True)
    return (cycle for batch in batches for cycle in _named(graph, batch))


def _directed(
    edges: Any, hints: Mapping[str, object] | None, min_length: int, max_length: int | None
) -> Graph:
    check_at_least(min_length=(min_length, 1), max_length=(max_length, min_length))
    graph = read_graph(edges, hints, weighted=False)
    if graph.directed is False:
        raise InputError("This graph is undirected. For cycles that go either way: to_directed().")
    return graph


def _named(graph: Graph, batch: Batch) -> list[Cycle]:
    # Tuples of plain labels drop out of the garbage collector's sight, and lists never do.
    names = tuple(graph.named(batch.nodes))
    return [names[first:last] for first, last in pairwise([0, *batch.lengths.cumsum().tolist()])]
