"""Graphs from edge lists, tables, pairs in Python, and networkx."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from gumption.core.errors import InputError
from gumption.core.tables import Table, read_table
from gumption.core.tables.hints import read_hints
from gumption.solve.graphs.edge_lists import SOURCES, TARGETS, read_edge_list
from gumption.solve.graphs.graph import Graph, numbered

_WEIGHTS = ("weight", "cost", "distance", "length", "dist", "km", "miles", "time", "w")


def read_graph(
    source: Any, hints: Mapping[str, object] | None, *, weighted: bool, cost: str | None = None
) -> Graph:
    """`cost` names the column or the attribute that holds the weights."""
    if hasattr(source, "is_directed"):
        edges = source.edges(data=cost or "weight", default=None if cost else 1)
        return _of_tuples(list(edges), weighted, source.nodes, source.is_directed())
    is_file = isinstance(source, str | Path)
    if not (is_file or hasattr(source, "columns")):
        # A mapping can name a node that has no edges.
        return _of_tuples(_tuples(source), weighted, source if isinstance(source, Mapping) else ())
    name, directed = Path(source).stem if is_file else "the graph", None
    if is_file and Path(source).suffix.lower() not in (".parquet", ".pq"):
        table, directed = read_edge_list(Path(source), read_hints(hints))
    else:
        table = read_table(source, hints)
    ends = _end_columns(table)
    labels, sources, targets = numbered(
        chain.from_iterable(zip(*table.identifiers(*ends), strict=True))
    )
    if "" in labels:
        row = int(((sources == (blank := labels.index(""))) | (targets == blank)).argmax())
        raise InputError(f"{table.where(row)}: an edge needs two nodes, and one is blank.")
    if all(re.fullmatch(r"0|-?[1-9]\d{0,17}", str(label)) for label in labels):
        labels = [int(str(label)) for label in labels]
    weights = _weights(table, ends, cost) if weighted else None
    return Graph(name, labels, sources, targets, weights, directed)


def _end_columns(table: Table) -> Sequence[str]:
    source, target = table.find(*SOURCES), table.find(*TARGETS)
    if source and target:
        return source, target
    if len(table.names) < 2 or table.names[0] == target or table.names[1] == table.find(*_WEIGHTS):
        raise InputError(f"{table.where(0)}: an edge needs two nodes, from and to.")
    return table.names[:2]


def _weights(table: Table, ends: Sequence[str], cost: str | None) -> Any:
    others = [name for name in table.names if name not in ends]
    if not (column := cost or table.find(*_WEIGHTS)):
        numeric = [name for name in others if table.holds_numbers(name)]
        if len(numeric) > 1:
            raise InputError(
                f"{table.source}: the costs could be {' or '.join(numeric)}. Give --cost."
            )
        if not (column := next(iter(numeric or (others if not table.has_header else ())), None)):
            return None
    weights = table.numbers(column)
    if (weights < 0).any():
        raise InputError(f"{table.where(int((weights < 0).argmax()))}: a cost cannot be negative.")
    return weights


def _tuples(source: Any) -> list[Sequence[Any]]:
    """From edges, or from a mapping of each node to its neighbours, perhaps with their costs."""
    try:
        if not isinstance(source, Mapping):
            return list(source.tolist() if isinstance(source, np.ndarray) else source)
        return [
            (node, other, others[other] if isinstance(others, Mapping) else 1)
            for node, others in source.items()
            for other in others
        ]
    except TypeError:
        raise InputError("Expected a file, a DataFrame, a networkx graph, or edges.") from None


def _of_tuples(
    edges: Sequence[Any], weighted: bool, nodes: Any = (), directed: bool | None = None
) -> Graph:
    try:
        ends = numbered((end for edge in edges for end in (edge[0], edge[1])), nodes)
        costs = (float(edge[2]) if len(edge) > 2 else 1.0 for edge in edges)
        weights = np.fromiter(costs, float) if weighted else None
    except TypeError, ValueError, LookupError:
        raise InputError(
            "Each edge is two hashable nodes, and perhaps a number as its cost."
        ) from None
    if weights is not None and (unfit := ~(weights >= 0)).any():
        raise InputError(
            f"The edge {edges[int(unfit.argmax())]!r:.80} needs a cost of zero or more."
        )
    return Graph("the graph", *ends, weights, directed)
