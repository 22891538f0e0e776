"""The graph that a planner lays over the free space, and `solve`'s own A* on it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gumption.core.kernels import Array
from gumption.solve.budgets import silent
from gumption.solve.searching.running import Attempt, Limits, Method, attempt


class Finding(NamedTuple):
    """What a planner gives back."""

    way: Array
    sketch: Array
    """The segments that it considered, for a picture."""


class Trip(NamedTuple):
    """The start and the goal are two more nodes, after the graph's own."""

    starts: Array
    targets: Array
    lengths: Array
    from_start: Array
    to_goal: Array
    estimates: Array

    def moves(self, state: int) -> range:
        """The start's are the nodes. A node's are its edges, after one that leads to the goal."""
        if state == len(self.to_goal):
            return range(len(self.to_goal))
        return range(self.starts[state] - 1, self.starts[state + 1])

    def follow(self, state: int, move: int) -> tuple[int, float]:
        if state == len(self.to_goal):
            return move, self.from_start[move]
        if move < self.starts[state]:
            return len(self.to_goal) + 1, self.to_goal[state]
        return self.targets[move], self.lengths[move]

    def is_goal(self, state: int) -> bool:
        return state > len(self.to_goal)

    def estimate(self, state: int) -> float:
        return float(self.estimates[state]) if state < len(self.estimates) else 0.0

    def state_count(self) -> int:
        return len(self.to_goal) + 2


class Network:
    """Points in any dimension, and the pairs of them that straight lines join."""

    def __init__(self, points: Array, edges: Array) -> None:
        self.points, self.edges = points, edges
        order = np.argsort(edges.ravel(), kind="stable")
        self._starts = edges.ravel()[order].searchsorted(np.arange(len(points) + 1))
        self._targets, self._edge = edges.ravel()[order ^ 1].astype(np.int64), order // 2
        steps = points[edges[:, 0]] - points[edges[:, 1]]
        self._lengths = np.sqrt(np.einsum("ij,ij->i", steps, steps))[self._edge]

    def distances_to(self, point: Array) -> Array:
        steps = self.points - point
        return np.sqrt(np.einsum("ij,ij->i", steps, steps))

    def links(self, point: Array, nodes: Array) -> Array:
        """For each node, its distance from the point if it is one of these, or else infinity."""
        lengths = np.full(len(self.points), math.inf)
        lengths[nodes] = np.linalg.norm(self.points[nodes] - point, axis=1)
        return lengths

    def way(self, from_start: Array, to_goal: Array, goal: Array, usable: Array = None) -> Array:
        """The nodes of the shortest way, by any `usable` edges. None if there is no way."""
        lengths = self._lengths
        if usable is not None:
            lengths = np.where(usable[self._edge], lengths, math.inf)
        found = self._search(lengths, from_start, to_goal, self.distances_to(goal))
        return found.path[1:-1].astype(np.int64) if found.status == "solved" else None

    def spread(self, from_start: Array) -> Array:
        """The length of the shortest way to each node."""
        nowhere = np.full(len(self.points), math.inf)
        found = self._search(self._lengths, from_start, nowhere, np.empty(0))
        return np.where(found.index[:-2], found.costs[found.index[:-2]], math.inf)

    def edge_between(self, node: int, other: int) -> int:
        own = slice(self._starts[node], self._starts[node + 1])
        return int(self._edge[own][self._targets[own] == other][0])

    def _search(self, lengths: Array, from_start: Array, to_goal: Array, guesses: Array) -> Attempt:
        trip = Trip(self._starts, self._targets, lengths, from_start, to_goal, guesses)
        limits = Limits(stored=trip.state_count() + 1)
        found = attempt(trip, len(self.points), Method("astar"), limits, len, silent)
        if found.status == "interrupted":
            raise KeyboardInterrupt
        return found


def shortcut(are_clear: Callable[[Array, Array], Array], way: Array) -> Array:
    """From each point, straight to the last one in sight."""
    kept = [0]
    while (at := kept[-1]) < len(way) - 1:
        in_sight = np.flatnonzero(are_clear(way[at], way[at + 1 :]))
        kept.append(at + 1 + int(in_sight.max(initial=0)))
    return way[kept]
