"""Simple cycles (Johnson 1975), a batch at a time, in memory that is linear in the graph.

Each cycle is found from one of its nodes, the root, which then leaves its component. With a limit
on length, a path is also dropped when it is too far from the root to get back in time.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gumption.core.kernels import Array, helper, kernel
from gumption.solve.graphs.graph import Graph
from gumption.solve.graphs.tarjan import Partition, components, split

_BATCH_NODES = 2**16
_BATCH_WORK = 5_000_000  # Edges looked at, so that a caller hears back even when none is found.
_NONE, _UNLISTED = -1, -2

_CURSOR = np.dtype(
    [
        *((name, np.int64) for name in ("first", "last")),  # The component, in the partition.
        ("depth", np.int64),
        ("credit", np.int64),  # Work that may yet be done before the component is split again.
        ("region", np.int64),  # How many nodes the root's search may use.
        *((name, np.int64) for name in ("shortest", "longest", "wanted")),
        *((name, np.int64) for name in ("work", "count", "filled")),  # In this batch.
    ]
)
_NODE = np.dtype(
    [
        ("blocked", np.bool_),
        ("closed", np.bool_),  # A cycle was found below it on the path.
        ("member", np.bool_),  # Of the component.
        ("to_root", np.int32),
        ("waiters", np.int64),  # The first of the edges into it from nodes that it holds blocked.
        ("next_edge", np.int64),
    ],
    align=True,
)


class Batch(NamedTuple):
    lengths: Array
    nodes: Array
    """The cycles end to end, each from its earliest node. Empty if they are only counted."""


class _Search(NamedTuple):
    parts: Partition
    starts: Array
    targets: Array
    sources: Array
    starts_back: Array
    targets_back: Array
    nodes: Array
    next_waiter: Array
    path: Array
    region: Array
    freed: Array


def cycle_batches(
    graph: Graph, shortest: int, longest: int | None, most: int, *, listing: bool
) -> Iterator[Batch]:
    """Up to `most` cycles. A batch can be empty."""
    starts, targets, _ = graph.adjacency
    count = len(graph.labels)
    sources = np.repeat(np.arange(count, dtype=np.int32), np.diff(starts))
    back = Graph("", graph.labels, targets, sources).adjacency[:2]
    nodes = np.zeros(count, _NODE)
    nodes["blocked"], nodes["waiters"] = True, _NONE
    room = np.full(len(targets), _UNLISTED), *np.zeros((3, count), np.int32)
    search = _Search(components(starts, targets), starts, targets, sources, *back, nodes, *room)
    cursor = np.zeros(1, _CURSOR)[0]
    cursor["shortest"], cursor["longest"] = min(shortest, count + 1), min(longest or count, count)
    lengths = np.empty(_BATCH_NODES, np.int32)
    found = np.empty((_BATCH_NODES + count) * listing, np.int32)
    while most and cursor["first"] < count:
        cursor["wanted"] = min(most, _BATCH_NODES)
        _fill(search, cursor, lengths, found)
        most -= int(cursor["count"])
        yield Batch(lengths[: cursor["count"]], found[: cursor["filled"]])


@kernel
def _fill(search: _Search, cursor: Array, lengths: Array, found: Array) -> None:
    cursor.work = cursor.count = cursor.filled = 0
    while _has_room(cursor) and (cursor.depth or _choose_root(search, cursor)):
        before = cursor.work
        _explore(search, cursor, lengths, found)
        cursor.credit -= cursor.work - before
        if not cursor.depth:
            _retire_root(search, cursor)


@helper
def _has_room(cursor: Array) -> bool:
    is_full = cursor.count >= cursor.wanted or cursor.filled >= _BATCH_NODES
    return not (is_full or cursor.work >= _BATCH_WORK)


@kernel
def _choose_root(search: _Search, cursor: Array) -> bool:
    """The component's middle node, which tends to cut what remains in two."""
    order, nodes = search.parts.order, search.nodes
    if cursor.first == len(order):
        return False
    if cursor.last <= cursor.first:
        cursor.last, cursor.credit = search.parts.ends[cursor.first], 0
        for node in order[cursor.first : cursor.last]:
            nodes[node].member = True
            cursor.credit += search.starts[node + 1] - search.starts[node]
    middle = (cursor.first + cursor.last) // 2
    root = order[middle]
    order[middle], order[cursor.first] = order[cursor.first], root
    _open_region(search, cursor, root)
    nodes[root].closed, nodes[root].next_edge = False, search.starts[root]
    search.path[0], cursor.depth = root, 1
    return True


@kernel
def _open_region(search: _Search, cursor: Array, root: int) -> None:
    """Unblock the members that can reach the root in time, by a breadth-first search backwards."""
    nodes, region = search.nodes, search.region
    nodes[root].member, nodes[root].to_root = False, 0
    region[0], head, cursor.region = root, 0, 1
    while head < cursor.region and nodes[region[head]].to_root + 1 < cursor.longest:
        node, head = region[head], head + 1
        cursor.credit -= search.starts_back[node + 1] - search.starts_back[node]
        for other in search.targets_back[search.starts_back[node] : search.starts_back[node + 1]]:
            if nodes[other].member and nodes[other].blocked:
                nodes[other].blocked, nodes[other].to_root = False, nodes[node].to_root + 1
                region[cursor.region] = other
                cursor.region += 1


@kernel
def _explore(search: _Search, cursor: Array, lengths: Array, found: Array) -> None:
    nodes, path, depth, root = search.nodes, search.path, cursor.depth, search.path[0]
    while depth and _has_room(cursor):
        node = path[depth - 1]
        here, edge, end = nodes[node], nodes[node].next_edge, search.starts[node + 1]
        while edge < end and nodes[search.targets[edge]].blocked and search.targets[edge] != root:
            edge += 1
        cursor.work += 1 + edge - here.next_edge
        here.next_edge = edge + 1
        if edge == end:
            depth -= 1
            _leave(search, node, path[max(depth - 1, 0)])
            continue
        other = search.targets[edge]
        if other == root:
            here.closed = True
            if depth >= cursor.shortest:
                _record(path, depth, cursor, lengths, found)
        elif depth + nodes[other].to_root > cursor.longest:
            here.closed = (
                True  # A shorter path here might get through, so it must not stay blocked.
            )
        elif depth + 1 == cursor.longest:  # It is next to the root, and has no other way to go.
            here.closed, path[depth] = True, other
            if cursor.longest >= cursor.shortest:
                _record(path, depth + 1, cursor, lengths, found)
        else:
            there = nodes[other]
            there.blocked, there.closed, there.next_edge = True, False, search.starts[other]
            path[depth], depth = other, depth + 1
    cursor.depth = depth


@helper
def _leave(search: _Search, node: int, parent: int) -> None:
    """A node that led to no cycle stays blocked until one of its successors is freed."""
    nodes = search.nodes
    if not nodes[node].closed:
        for edge in range(search.starts[node], search.starts[node + 1]):
            other = nodes[search.targets[edge]]
            if search.next_waiter[edge] == _UNLISTED and other.to_root:
                search.next_waiter[edge], other.waiters = other.waiters, edge
        return
    nodes[parent].closed, nodes[node].blocked = True, False
    search.freed[0], count = node, 1
    while count:
        count -= 1
        freed = nodes[search.freed[count]]
        while freed.waiters != _NONE:
            waiter = _take_waiter(search, freed)
            if nodes[waiter].blocked:
                nodes[waiter].blocked, search.freed[count] = False, waiter
                count += 1


@helper
def _take_waiter(search: _Search, node: Array) -> int:
    edge = node.waiters
    node.waiters, search.next_waiter[edge] = search.next_waiter[edge], _UNLISTED
    return int(search.sources[edge])


@helper
def _record(path: Array, length: int, cursor: Array, lengths: Array, found: Array) -> None:
    lengths[cursor.count] = length
    cursor.count += 1
    if len(found):
        earliest, least = 0, path[0]
        for place in range(length):
            if path[place] < least:
                earliest, least = place, path[place]
        at = cursor.filled - earliest
        for place in range(length):
            found[at + place + (length if place < earliest else 0)] = path[place]
        cursor.filled += length


@kernel
def _retire_root(search: _Search, cursor: Array) -> None:
    """Splitting what remains is done when the searches have cost as much as it would."""
    for node in search.region[: cursor.region]:
        each = search.nodes[node]
        each.blocked, each.to_root = True, 0
        while each.waiters != _NONE:
            _take_waiter(search, each)
    cursor.first += 1
    if cursor.credit <= 0:
        for node in search.parts.order[cursor.first : cursor.last]:
            search.nodes[node].member = False
        split(search.parts, cursor.first, cursor.last)
        cursor.work += cursor.last - cursor.first
        cursor.last = cursor.first
