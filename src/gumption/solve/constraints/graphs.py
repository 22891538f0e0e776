"""Graphs to colour, from DIMACS files or edge lists."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gumption.core.errors import InputError
from gumption.core.files import read_text

_HEADER = re.compile(r"^[ \t]*p\s+\w+\s+(\d{1,9})\s+(\d{1,12})\s*$", re.IGNORECASE | re.MULTILINE)
_MOST_VERTICES = 1_000_000


class Graph(NamedTuple):
    labels: Sequence[Hashable]
    neighbours: list[set[int]]
    loops: int
    """Edges from a vertex to itself, which are left out."""


def read_graph(source: Any, hints: Mapping[str, object] | None) -> Graph:
    """DIMACS, or anything that `route` takes."""
    if isinstance(source, str | Path) and Path(source).suffix.lower() in (".col", ".txt", ""):
        text = "\n".join(read_text(Path(source), 200).splitlines())
        if Path(source).suffix.lower() == ".col" or _HEADER.search(text):
            return _dimacs(text, str(source))
    from gumption.solve.graphs import reading

    graph = reading.read_graph(source, hints, weighted=False)
    return _graph(graph.labels, zip(graph.sources.tolist(), graph.targets.tolist(), strict=True))


def _dimacs(text: str, name: str) -> Graph:
    if not (header := _HEADER.search(text)):
        raise InputError(f"{name} lacks the line 'p edge VERTICES EDGES'.")
    count, stated, edges = int(header[1]), int(header[2]), []
    if count > _MOST_VERTICES:
        raise InputError(f"{name} has {count:,} vertices, and the limit is {_MOST_VERTICES:,}.")
    first = text.count("\n", 0, header.end(1))
    for number, line in enumerate(text.lower().split("\n"), start=1):
        kind, *ends = line.split() or ["c"]
        if kind == "e" and len(ends) >= 2 and all(end.isdecimal() for end in ends[:2]):
            edges.append(edge := (int(ends[0][:12]) - 1, int(ends[1][:12]) - 1))
            if not 0 <= min(edge) <= max(edge) < count:
                raise InputError(f"{name}, line {number}: the vertices go from 1 to {count}.")
        elif kind[0] not in "c#%n" and number > first + 1:
            raise InputError(f"{name}, line {number}: expected an edge, as 'e 1 2'.")
    if len(edges) < stated != 2 * len(edges):  # Some files count each edge twice.
        raise InputError(
            f"{name} promises {stated:,} edges and has {len(edges):,}. Is it cut short?"
        )
    return _graph(range(1, count + 1), edges)


def _graph(labels: Sequence[Hashable], edges: Iterable[tuple[int, int]]) -> Graph:
    neighbours, loops = [set[int]() for _ in labels], set()
    for one, other in edges:
        if one == other:
            loops.add(one)
        else:
            neighbours[one].add(other)
            neighbours[other].add(one)
    return Graph(labels, neighbours, len(loops))
