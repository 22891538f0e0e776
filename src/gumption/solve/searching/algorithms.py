"""Three searches, of which the nine algorithms are variants.

Each goes on from where its tally says, and pauses after `until` expansions, at `limit` states, or
when its memory is full. So whoever calls it can watch the clock and make room.
"""

import math
from typing import Any

from gumption.core.kernels import helper, kernel
from gumption.solve.searching.frontier import drop_first, first, push
from gumption.solve.searching.memory import Memory, Nodes, keep, slot_of, state_of
from gumption.solve.searching.problems import Problem, State, estimate, follow, is_goal, moves

SOLVED, EXHAUSTED, TOO_DEEP, PAUSED, FULL = range(5)
REMEMBERED = 200_000
"""Deepening remembers this many states, which covers the 8-puzzle. Later ones can count twice."""


@kernel
def best_first(
    problem: Problem,
    memory: Memory,
    tally: Any,
    start: State,
    until: int,
    limit: int,
    cost_weight: float,
    estimate_weight: float,
) -> int:
    """Uniform-cost, greedy, A* and weighted A*. With no weights at all, it is depth-first.

    A state is opened again when a cheaper way to it turns up, so that A* stays optimal with a
    heuristic that is admissible but not consistent.
    """
    index, nodes, _ = memory
    if _begins(memory, tally, start):
        push(memory, tally, 1, 0.0)
    while tally.waiting > 1:
        node = first(memory)
        state, cost = state_of(nodes, node), nodes.costs[node]
        if index[slot_of(memory, state)] != node:
            drop_first(memory, tally)
            continue
        if is_goal(problem, state):
            tally.node = node
            return SOLVED
        if tally.expanded >= until or tally.generated >= limit:
            return PAUSED
        options = moves(problem, state)
        if not _has_room(memory, tally, len(options)):
            return FULL
        drop_first(memory, tally)
        tally.expanded += 1
        for move in options:
            child, step = follow(problem, state, move)
            if step == math.inf:
                continue
            slot = slot_of(memory, child)
            known = index[slot]
            if known and not (cost_weight and cost + step < nodes.costs[known]):
                continue
            ahead = estimate_weight * estimate(problem, child) if estimate_weight else 0.0
            added = _add(memory, tally, slot, child, cost + step, node)
            if ahead < math.inf:
                push(memory, tally, added, cost_weight * (cost + step) + ahead)
    return EXHAUSTED


@kernel
def breadth_first(
    problem: Problem, memory: Memory, tally: Any, start: State, until: int, limit: int, climbs: bool
) -> int:
    """If it `climbs`, it starts afresh from each state that looks better than any before.

    That is enforced hill climbing (Hoffmann and Nebel 2001).
    """
    if _begins(memory, tally, start):
        tally.node = tally.round = 1
        if is_goal(problem, start):
            return SOLVED
        tally.bound = estimate(problem, start) if climbs else 0.0
    while tally.node < tally.nodes:
        if tally.expanded >= until or tally.generated >= limit:
            return PAUSED
        parent, state = tally.node, state_of(memory.nodes, tally.node)
        options = moves(problem, state)
        if not _has_room(memory, tally, len(options)):
            return FULL
        tally.node, tally.expanded = parent + 1, tally.expanded + 1
        for move in options:
            child, step = follow(problem, state, move)
            if step == math.inf:
                continue
            slot = slot_of(memory, child)
            if memory.index[slot] >= tally.round:
                continue
            added = _add(memory, tally, slot, child, 0.0, parent)
            if is_goal(problem, child):
                tally.node = added
                return SOLVED
            ahead = estimate(problem, child) if climbs else 0.0
            if ahead < tally.bound:
                tally.bound, tally.node, tally.round = ahead, added, added
                break
    return EXHAUSTED


@kernel
def deepening(
    problem: Problem,
    memory: Memory,
    tally: Any,
    start: State,
    until: int,
    limit: int,
    estimate_weight: float,
    first_bound: float,
    last_bound: float,
) -> int:
    """Depth-first within a bound, which rises to the least that it cut off: IDA*.

    With no weight on the estimate, each step costs one, which is iterative deepening. With one
    bound, that is depth-limited search. A state stays on the stack until all below it are done.
    """
    stack = memory.waiting
    if _begins(memory, tally, start):
        tally.next_bound = first_bound
    while True:
        if tally.waiting == 1:
            if tally.next_bound == math.inf or tally.next_bound > last_bound:
                return EXHAUSTED if tally.next_bound == math.inf else TOO_DEEP
            tally.bound, tally.next_bound, tally.round = tally.next_bound, math.inf, tally.round + 1
            _is_fresh(memory, tally, start, 0.0)
            _stack(stack, tally, start, 0.0, 0)
        top = tally.waiting - 1
        if stack.links[top]:
            tally.waiting = top
            continue
        state, cost = state_of(stack, top), stack.costs[top]
        if is_goal(problem, state):
            tally.node = top
            return SOLVED
        if tally.expanded >= min(until, limit) or tally.generated >= limit:
            return PAUSED
        options = moves(problem, state)
        if not _has_room(memory, tally, len(options)):
            return FULL
        stack.links[top], tally.expanded = 1, tally.expanded + 1
        for move in options:
            child, step = follow(problem, state, move)
            total = cost + (step if estimate_weight else 1.0)
            if step == math.inf or _turns_back(stack, top, child, total):
                continue
            if not _is_fresh(memory, tally, child, total):
                continue
            ahead = estimate_weight * estimate(problem, child) if estimate_weight else 0.0
            if total + ahead <= tally.bound:
                _stack(stack, tally, child, total, top)
            else:
                tally.next_bound = min(tally.next_bound, total + ahead)


@helper
def _begins(memory: Memory, tally: Any, start: State) -> bool:
    if tally.nodes:
        return False
    tally.nodes = tally.waiting = 1
    _add(memory, tally, slot_of(memory, start), start, 0.0, 0)
    return True


@helper
def _add(memory: Memory, tally: Any, slot: Any, state: State, cost: float, parent: int) -> int:
    node: int = tally.nodes
    tally.nodes, tally.generated = node + 1, tally.generated + (not memory.index[slot])
    memory.index[slot] = node
    keep(memory.nodes, node, state, cost, parent)
    return node


@helper
def _has_room(memory: Memory, tally: Any, more: int) -> bool:
    left = min(len(memory.nodes.costs) - tally.nodes, len(memory.waiting.costs) - tally.waiting)
    return bool(more <= left)


@helper
def _stack(stack: Nodes, tally: Any, state: State, cost: float, parent: int) -> None:
    """Its link says whether it has been expanded."""
    keep(stack, tally.waiting, state, cost, parent)
    stack.links[tally.waiting], tally.waiting = 0, tally.waiting + 1


@helper
def _is_fresh(memory: Memory, tally: Any, state: State, cost: float) -> bool:
    """Unless reached more cheaply, or as cheaply in this round, which stands as its parent."""
    nodes, slot = memory.nodes, slot_of(memory, state)
    known = memory.index[slot]
    if known:
        if cost > nodes.costs[known] or (
            cost == nodes.costs[known] and nodes.parents[known] == tally.round
        ):
            return False
        nodes.costs[known], nodes.parents[known] = cost, tally.round
    elif tally.nodes <= REMEMBERED:
        _add(memory, tally, slot, state, cost, tally.round)
    else:
        tally.generated += 1
    return True


@helper
def _turns_back(stack: Nodes, top: int, child: State, cost: float) -> bool:
    """To the state before, or round a loop that is free, which no bound would ever cut off."""
    entry = top
    while entry and (entry == top or entry == stack.parents[top] or stack.costs[entry] == cost):
        if state_of(stack, entry) == child:
            return True
        entry = stack.parents[entry]
    return False
