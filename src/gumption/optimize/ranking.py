"""Putting points in order, on one objective or several (Deb 2002)."""

import numpy as np
from numpy.typing import NDArray

from gumption.optimize.space import Points

Indices = NDArray[np.intp]


def fronts(costs: Points) -> Indices:
    """0 for points that no other dominates, 1 for those that only they dominate, and so on."""
    no_worse = np.asarray((costs[:, None] <= costs).all(axis=2))
    dominates = no_worse & ~no_worse.T
    front, left = np.zeros(len(costs), np.intp), np.ones(len(costs), bool)
    while left.any():
        left &= dominates[left].any(axis=0)
        front += left
    return front


def crowding(costs: Points) -> Points:
    """The room around each point of one front. Those at its ends have all the room there is."""
    room = np.zeros(len(costs))
    for column in np.nan_to_num(costs, posinf=1e300, neginf=-1e300).T:
        order = column.argsort()
        room[order[1:-1]] += (column[order[2:]] - column[order[:-2]]) / (np.ptp(column) or 1)
        room[order[[0, -1]]] = np.inf
    return room


def best_first(costs: Points) -> Indices:
    """Of equals the earlier comes first."""
    if costs.shape[1] == 1:
        return costs[:, 0].argsort(kind="stable")
    front, room = fronts(costs), np.zeros(len(costs))
    for level in range(front.max() + 1):
        room[front == level] = crowding(costs[front == level])
    return np.lexsort((-room, front))


def distinct(points: Points) -> Indices:
    """One row for each different point, in the order of their first appearance."""
    rows = points.view(f"V{points.itemsize * points.shape[1]}").ravel().tolist()
    return np.array(list(dict(zip(rows, range(len(rows)), strict=True)).values()), np.intp)


class Pool:
    """The best distinct points, best first."""

    def __init__(self, width: int) -> None:
        self.points, self.costs = np.zeros((0, width)), np.zeros((0, 0))

    def admit(self, points: Points, costs: Points, size: int, veterans: int) -> None:
        """Only the best `veterans` compete. Newcomers win ties, and so plateaus are crossed."""
        if len(self.points):
            points = np.concatenate([points, self.points[:veterans]])
            costs = np.concatenate([costs, self.costs[:veterans]])
        kept = distinct(points)
        kept = kept[best_first(costs[kept])[:size]]
        self.points, self.costs = points[kept], costs[kept]
