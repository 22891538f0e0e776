"""Line segments, filed by the cells of a grid, so that a ray meets only those on its way."""

import math
from typing import NamedTuple

import numpy as np

from gumption.core.kernels import Array, helper, kernel

_PADDING = 0.01  # Of a cell, so that rounding never loses a wall.


class Walls(NamedTuple):
    ends: Array
    """x0, y0, x1 and y1, cell by cell. A wall is listed in each cell that it passes."""
    starts: Array
    left: float
    bottom: float
    side: float
    columns: int
    rows: int


def filed(ends: Array) -> Walls:
    corners = ends.reshape(-1, 2)
    low, size = corners.min(axis=0), np.ptp(corners, axis=0)
    side = max(math.sqrt(size.prod() / len(ends)), size.max() / len(ends))
    low, shape = low - side / 2, (size / side).astype(np.int64) + 2
    # A piece that is shorter than a cell touches only the cells of its box's four corners.
    firsts, steps = (ends[:, :2] - low) / side, (ends[:, 2:] - ends[:, :2]) / side
    counts = (np.abs(steps).max(axis=1) / 0.9).astype(np.int64) + 1
    wall = np.repeat(np.arange(len(ends)), counts)
    piece = np.arange(len(wall)) - np.repeat(counts.cumsum() - counts, counts)
    step = (steps / counts[:, None])[wall]
    middles, reach = firsts[wall] + (piece[:, None] + 0.5) * step, np.abs(step) / 2 + _PADDING
    boxes = np.array([middles - reach, middles + reach]).astype(np.int64)
    cells = boxes[:, None, :, 1] * shape[0] + boxes[None, :, :, 0]
    cells, wall = np.divmod(np.unique(cells * len(ends) + wall), len(ends))
    starts = cells.searchsorted(np.arange(shape.prod() + 1))
    return Walls(ends[wall], starts, float(low[0]), float(low[1]), float(side), *shape.tolist())


@helper
def is_clear(walls: Walls, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Whether a segment crosses no wall. It walks the cells in order (Amanatides and Woo 1987)."""
    across, up = (x - walls.left) / walls.side, (y - walls.bottom) / walls.side
    column, row = math.floor(across), math.floor(up)
    dx, dy = (to_x - x) / walls.side, (to_y - y) / walls.side
    next_x = (column + (dx > 0) - across) / dx if dx else math.inf
    next_y = (row + (dy > 0) - up) / dy if dy else math.inf
    while 0 <= column < walls.columns and 0 <= row < walls.rows:
        cell = row * walls.columns + column
        for wall in range(walls.starts[cell], walls.starts[cell + 1]):
            if _crosses(walls.ends, wall, x, y, to_x, to_y):
                return False
        if min(next_x, next_y) > 1:
            return True
        if next_x < next_y:
            column, next_x = column + (1 if dx > 0 else -1), next_x + 1 / abs(dx)
        else:
            row, next_y = row + (1 if dy > 0 else -1), next_y + 1 / abs(dy)
    return False


@helper
def room_at(walls: Walls, x: float, y: float, most: float) -> float:
    """The distance to the nearest wall, or `most` if that is less."""
    across, up = (x - walls.left) / walls.side, (y - walls.bottom) / walls.side
    reach, least = most / walls.side, most * most
    first, last = max(0, int(across - reach)), min(walls.columns, int(across + reach) + 1)
    for row in range(max(0, int(up - reach)), min(walls.rows, int(up + reach) + 1)):
        cell = row * walls.columns
        for wall in range(walls.starts[cell + first], walls.starts[cell + last]):
            ax, ay = walls.ends[wall, 0] - x, walls.ends[wall, 1] - y
            dx, dy = walls.ends[wall, 2] - x - ax, walls.ends[wall, 3] - y - ay
            along = min(1.0, max(0.0, -(ax * dx + ay * dy) / (dx * dx + dy * dy)))
            least = min(least, (ax + along * dx) ** 2 + (ay + along * dy) ** 2)
    return math.sqrt(least)


def are_clear(walls: Walls, firsts: Array, lasts: Array) -> Array:
    """For rows of points, of which either side may be a single one."""
    segments = np.empty((*np.broadcast_shapes(np.shape(firsts), np.shape(lasts))[:-1], 4))
    segments[..., :2], segments[..., 2:] = firsts, lasts
    clear = np.empty(segments.shape[:-1], bool)
    _test_each(walls, segments.reshape(-1, 4), clear.reshape(-1))
    return clear


@kernel
def _test_each(walls: Walls, segments: Array, clear: Array) -> None:
    for row in range(len(segments)):
        x, y, to_x, to_y = segments[row, 0], segments[row, 1], segments[row, 2], segments[row, 3]
        clear[row] = is_clear(walls, x, y, to_x, to_y)


@helper
def _crosses(ends: Array, wall: int, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Two walls agree on which side their shared end lies, so nothing slips between them."""
    ax, ay, bx, by = ends[wall, 0] - x, ends[wall, 1] - y, ends[wall, 2] - x, ends[wall, 3] - y
    dx, dy = to_x - x, to_y - y
    if (dx * ay > dy * ax) == (dx * by > dy * bx):
        return False
    ex, ey = bx - ax, by - ay
    return bool((ex * ay > ey * ax) != (ex * (ay - dy) > ey * (ax - dx)))
