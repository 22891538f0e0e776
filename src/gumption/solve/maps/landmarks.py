"""A sharper heuristic for many searches of one map (Goldberg and Harrelson 2005)."""

import math

import numpy as np

from gumption.core.kernels import Array, allocating_kernel
from gumption.solve.maps.problem import Grid
from gumption.solve.searching.problems import follow, moves

_LANDMARKS = 8


def with_landmarks(grid: Grid, first: int) -> Grid:
    """Each landmark is the cell farthest from those before it. Steps must cost alike both ways."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    graph = csr_array(_edges(grid), shape=2 * grid.passable.shape)
    nearest = dijkstra(graph, indices=first)
    reached = np.isfinite(nearest)
    landmarks = np.zeros((len(nearest), _LANDMARKS))
    for column in landmarks.T:
        distances = dijkstra(graph, indices=np.where(reached, nearest, -1).argmax())
        column[reached], nearest = distances[reached], np.minimum(nearest, distances)
    return grid._replace(landmarks=landmarks)


@allocating_kernel
def _edges(grid: Grid) -> tuple[Array, Array, Array]:
    """As compressed sparse rows."""
    most, count = grid.neighbours * len(grid.passable), 0
    costs, targets = np.empty(most), np.empty(most, np.int32)
    starts = np.zeros(len(grid.passable) + 1, np.int32)
    for cell in range(len(grid.passable)):
        if grid.passable[cell]:
            for move in moves(grid, cell):
                targets[count], costs[count] = follow(grid, cell, move)
                count += costs[count] < math.inf
        starts[cell + 1] = count
    return costs[:count], targets[:count], starts
