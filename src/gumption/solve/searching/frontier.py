"""A priority queue of nodes. Among equals, the newest comes first.

Nodes of equal priority hang in a chain from one entry of the heap. Where steps cost the same,
few priorities are in play at a time, so the heap stays tiny and each operation is constant.
"""

import heapq

from gumption.core.kernels import allocating_helper

Heap = list[tuple[float, int]]
"""A priority, and minus the node at the end of a chain."""


@allocating_helper
def push(heap: Heap, chains: list[int], priority: float) -> None:
    """Add the next node. `chains` holds, for each node, the one that hangs from it."""
    node, anchor = len(chains), 0
    if heap:
        if heap[0][0] == priority:
            anchor = -heap[0][1]
        elif heap[-1][0] == priority:
            anchor = -heap[-1][1]
    chains.append(chains[anchor])
    if anchor:
        chains[anchor] = node
    else:
        heapq.heappush(heap, (priority, -node))


@allocating_helper
def pop(heap: Heap, chains: list[int]) -> int:
    anchor = -heap[0][1]
    node = chains[anchor]
    if not node:
        return -heapq.heappop(heap)[1]
    chains[anchor] = chains[node]
    return node
