"""Bounds on a graph's colours that need no search."""

import heapq
from collections.abc import Iterable, Mapping, Sequence

_CLIQUE_TRIES = 200
_CLIQUE_WORK = 10_000_000  # Vertices looked up, after which no more tries begin.


def peeled(neighbours: Sequence[set[int]]) -> dict[int, int]:
    """Each vertex's degree as it is removed, always the least first (Matula and Beck 1983)."""
    degrees = list(map(len, neighbours))
    waiting, removed = sorted((degree, at) for at, degree in enumerate(degrees)), dict[int, int]()
    while waiting:
        degree, vertex = heapq.heappop(waiting)
        if vertex not in removed:
            removed[vertex] = degree
            for other in neighbours[vertex]:
                if other not in removed:
                    degrees[other] -= 1
                    heapq.heappush(waiting, (degrees[other], other))
    return removed


def greedily(
    neighbours: Sequence[set[int]], order: Iterable[int], known: Mapping[int, int]
) -> list[int]:
    """Give each vertex that lacks one the lowest colour that its neighbours leave."""
    colours = [known.get(vertex, 0) for vertex in range(len(neighbours))]
    for vertex in order:
        if not colours[vertex]:
            taken = {colours[other] for other in neighbours[vertex]}
            colours[vertex] = next(each for each in range(1, len(taken) + 2) if each not in taken)
    return colours


def large_clique(neighbours: Sequence[set[int]], order: Sequence[int]) -> list[int]:
    """Grown from each of the first vertices, by the one that leaves the most to choose from."""
    best, work = list[int](), 0
    for first in order[:_CLIQUE_TRIES]:
        clique, common = [first], neighbours[first]
        while common and len(clique) + len(common) > len(best):
            some = sorted(common)[:_CLIQUE_TRIES]
            work += len(some) * len(common)
            clique.append(max(some, key=lambda vertex: len(common & neighbours[vertex])))
            common = common & neighbours[clique[-1]]
        best = max(best, clique, key=len)
        if work > _CLIQUE_WORK:
            break
    return best
