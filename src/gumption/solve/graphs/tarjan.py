"""Strongly connected components (Tarjan 1972), with no recursion."""

from typing import NamedTuple

import numpy as np

from gumption.core.kernels import Array, kernel

_UNSEEN, _OUTSIDE = -1, 2**31 - 1


class Partition(NamedTuple):
    """Nodes in an order that keeps each component together, and the room to work it out."""

    starts: Array
    targets: Array
    order: Array
    ends: Array
    """At the place where a component begins in `order`, the place where it ends."""
    number: Array
    low: Array
    next_edge: Array
    roots: Array
    calls: Array
    waiting: Array


def components(starts: Array, targets: Array) -> Partition:
    """Of a whole graph. They come in reverse topological order."""
    count = len(starts) - 1
    ends, low, roots, calls, waiting = np.zeros((5, count), np.int32)
    order, number = np.arange(count, dtype=np.int32), np.zeros(count, np.int32)
    parts = Partition(
        starts, targets, order, ends, number, low, np.zeros(count, np.int64), roots, calls, waiting
    )
    split(parts, 0, count)
    return parts


@kernel
def split(parts: Partition, first: int, last: int) -> None:
    """Rearrange `order[first:last]` into the components of the graph on those nodes alone."""
    for place in range(first, last):
        parts.roots[place] = parts.order[place]
        parts.number[parts.order[place]] = _UNSEEN
    placed = first
    for place in range(last - 1, first - 1, -1):  # So that unrelated nodes keep their order.
        if parts.number[parts.roots[place]] == _UNSEEN:
            placed = _descend(parts, parts.roots[place], placed)


@kernel
def _descend(parts: Partition, root: int, placed: int) -> int:
    """A node's number is its height among those that wait for a component."""
    number, low, calls = parts.number, parts.low, parts.calls
    calls[0], depth, height = root, 0, 0
    while depth >= 0:
        node = calls[depth]
        if number[node] == _UNSEEN:
            number[node] = low[node] = height
            parts.waiting[height], parts.next_edge[node] = node, parts.starts[node]
            height += 1
        if parts.next_edge[node] < parts.starts[node + 1]:
            other = parts.targets[parts.next_edge[node]]
            parts.next_edge[node] += 1
            if number[other] == _UNSEEN:
                depth += 1
                calls[depth] = other
            else:
                low[node] = min(low[node], number[other])
            continue
        depth -= 1
        if low[node] < number[node]:
            low[calls[depth]] = min(low[calls[depth]], low[node])
            continue
        height, top = low[node], height
        parts.ends[placed] = placed + top - height
        for member in parts.waiting[height:top]:
            parts.order[placed], number[member] = member, _OUTSIDE
            placed += 1
    return placed
