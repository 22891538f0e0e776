"""Three searches, of which the nine algorithms are variants.

Each gives its ending, the states along its path, and how many states it generated and expanded.
"""

import math
from typing import Any

from gumption.core.kernels import allocating_helper, allocating_kernel, helper
from gumption.solve.searching.frontier import pop, push
from gumption.solve.searching.index import Nodes, enlarged, is_crowded, slot_of
from gumption.solve.searching.problems import Problem, State, estimate, follow, is_goal, moves
from gumption.solve.searching.watching import must_stop

SOLVED, EXHAUSTED, STOPPED, TOO_DEEP = range(4)
REMEMBERED = 200_000
"""Deepening remembers this many states, which covers the 8-puzzle. Later ones can count twice."""

Found = tuple[int, list[State], int, int]


@allocating_kernel
def best_first(
    problem: Problem,
    index: Any,
    start: State,
    limit: int,
    watch: Any,
    cost_weight: float,
    estimate_weight: float,
) -> Found:
    """Uniform-cost, greedy, A* and weighted A*. With no weights at all, it is depth-first.

    A state is opened again when a cheaper way to it turns up, so that A* stays optimal with a
    heuristic that is admissible but not consistent.
    """
    nodes = _first_nodes(index, start)
    heap, chains = [(0.0, -1)], [0, 0]
    generated, expanded = 1, 0
    while heap:
        node = pop(heap, chains)
        state, cost, _ = nodes[node]
        if index[slot_of(index, nodes, state)] != node:
            continue
        if is_goal(problem, state):
            return SOLVED, _path(nodes, node), generated, expanded
        if _is_over(watch, limit, generated, expanded):
            return STOPPED, _path(nodes, 0), generated, expanded
        if is_crowded(index, nodes, state):
            index = enlarged(index, nodes)
        expanded += 1
        for move in moves(problem, state):
            child, step = follow(problem, state, move)
            if step == math.inf:
                continue
            slot = slot_of(index, nodes, child)
            known = index[slot]
            if known and not (cost_weight and cost + step < nodes[known][1]):
                continue
            generated += not known
            ahead = estimate_weight * estimate(problem, child) if estimate_weight else 0.0
            if ahead < math.inf:
                index[slot] = len(nodes)
                nodes.append((child, cost + step, node))
                push(heap, chains, cost_weight * (cost + step) + ahead)
    return EXHAUSTED, _path(nodes, 0), generated, expanded


@allocating_kernel
def breadth_first(
    problem: Problem, index: Any, start: State, limit: int, watch: Any, climbing: bool
) -> Found:
    """With `climbing`, it starts afresh from each state that looks better than any before.

    That is enforced hill climbing (Hoffmann and Nebel 2001).
    """
    nodes = _first_nodes(index, start)
    if is_goal(problem, start):
        return SOLVED, _path(nodes, 1), 1, 0
    best = estimate(problem, start) if climbing else 0.0
    node = root = generated = 1
    expanded = 0
    while node < len(nodes):
        if _is_over(watch, limit, generated, expanded):
            return STOPPED, _path(nodes, 0), generated, expanded
        state, parent = nodes[node][0], node
        if is_crowded(index, nodes, state):
            index = enlarged(index, nodes)
        node, expanded = node + 1, expanded + 1
        for move in moves(problem, state):
            child, step = follow(problem, state, move)
            if step == math.inf:
                continue
            slot = slot_of(index, nodes, child)
            if index[slot] >= root:
                continue
            generated += not index[slot]
            index[slot] = len(nodes)
            nodes.append((child, 0.0, parent))
            if is_goal(problem, child):
                return SOLVED, _path(nodes, len(nodes) - 1), generated, expanded
            ahead = estimate(problem, child) if climbing else 0.0
            if ahead < best:
                best, node, root = ahead, len(nodes) - 1, len(nodes) - 1
                break
    return EXHAUSTED, _path(nodes, 0), generated, expanded


@allocating_kernel
def deepening(
    problem: Problem,
    index: Any,
    start: State,
    limit: int,
    watch: Any,
    estimate_weight: float,
    bound: float,
    last_bound: float,
) -> Found:
    """Depth-first within a bound, which rises to the least that it cut off: IDA*.

    With no weight on the estimate, each step costs one, which is iterative deepening. With one
    bound, that is depth-limited search. Here a node's last field is the round that reached it.
    """
    nodes, path = _first_nodes(index, start), [(start, 0.0)]
    generated, expanded, rounds = 1, 0, 0
    while bound <= last_bound and bound < math.inf:
        stack, next_bound, rounds = [(start, 0.0, 0)], math.inf, rounds + 1
        nodes[1] = (start, 0.0, rounds)
        while stack:
            state, cost, depth = stack.pop()
            while len(path) > depth:
                path.pop()
            path.append((state, cost))
            if is_goal(problem, state):
                return SOLVED, [each for each, _ in path], generated, expanded
            if _is_over(watch, limit, max(generated, expanded), expanded):
                return STOPPED, _path(nodes, 0), generated, expanded
            if is_crowded(index, nodes, state):
                index = enlarged(index, nodes)
            expanded += 1
            for move in moves(problem, state):
                child, step = follow(problem, state, move)
                total = cost + (step if estimate_weight else 1.0)
                if step == math.inf or _turns_back(path, child, total):
                    continue
                slot = slot_of(index, nodes, child)
                known = index[slot]
                if known:
                    _, least, reached_in = nodes[known]
                    if total > least or (total == least and reached_in == rounds):
                        continue
                    nodes[known] = (child, total, rounds)
                elif len(nodes) <= REMEMBERED:
                    index[slot] = len(nodes)
                    nodes.append((child, total, rounds))
                generated += not known
                ahead = estimate_weight * estimate(problem, child) if estimate_weight else 0.0
                if total + ahead <= bound:
                    stack.append((child, total, depth + 1))
                else:
                    next_bound = min(next_bound, total + ahead)
        bound = next_bound
    return EXHAUSTED if bound == math.inf else TOO_DEEP, _path(nodes, 0), generated, expanded


@allocating_helper
def _first_nodes(index: Any, start: State) -> Nodes:
    nodes = [(start, 0.0, 0), (start, 0.0, 0)]
    index[slot_of(index, nodes, start)] = 1
    return nodes


@allocating_helper
def _path(nodes: Nodes, node: int) -> list[State]:
    states = []
    while node:
        states.append(nodes[node][0])
        node = nodes[node][2]
    states.reverse()
    return states


@helper
def _is_over(watch: Any, limit: int, generated: int, expanded: int) -> bool:
    return generated >= limit or (expanded & 63 == 63 and must_stop(watch, generated))


@allocating_helper
def _turns_back(path: list[tuple[State, float]], child: State, cost: float) -> bool:
    """To the state before, or round a loop that is free, which no bound would ever cut off."""
    depth = len(path) - 1
    while depth >= 0 and (depth >= len(path) - 2 or path[depth][1] == cost):
        if path[depth][0] == child:
            return True
        depth -= 1
    return False
