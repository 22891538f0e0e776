"""Additive pattern databases (Korf and Felner 2002), built once and kept in the cache.

For each placing of a group of tiles, a database holds the fewest moves of those tiles alone that
bring them home. Groups share no tile, so their counts add up to no more than the true distance.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from gumption.core.archive import open_archive, write_archive
from gumption.core.errors import GumptionError
from gumption.core.files import cache_folder
from gumption.core.kernels import Array, helper, kernel
from gumption.core.text import Progress
from gumption.core.workers import default_count

_LARGEST_TABLE, _LARGEST_GROUP = 2**24, 6
_CELL_BITS = 5

_loaded: dict[Shape, Array] = {}


class Shape(NamedTuple):
    height: int
    width: int
    blank: int
    """Its cell in the goal."""

    @property
    def cells(self) -> int:
        return self.height * self.width

    @property
    def groups(self) -> list[list[int]]:
        """By home cell: the blank's row, then the rest in compact blocks. 6-6-3 on 4 by 4."""
        grid, row = np.arange(self.cells).reshape(self.height, -1), self.blank // self.width
        rest = np.delete(grid, row, axis=0).T.ravel()
        size = max(n for n in range(_LARGEST_GROUP + 1) if self.cells**n <= _LARGEST_TABLE)
        blocks = np.array_split(rest, max(1, -(-len(rest) // size)))
        return [
            each.tolist() for each in (*blocks, grid[row][grid[row] != self.blank]) if len(each)
        ]

    @property
    def offsets(self) -> list[int]:
        """Where each group's table starts, and where the last ends."""
        return np.cumsum([1, *(self.cells ** len(group) for group in self.groups)]).tolist()  # type: ignore[no-any-return]

    @property
    def mirror(self) -> Array:
        """Each cell's image in a reflection that keeps the blank's home, if there is one."""
        grid = np.arange(self.cells).reshape(self.height, -1)
        diagonals = [grid.T, grid[::-1, ::-1].T] if self.height == self.width else []
        images = (each.ravel() for each in (*diagonals, grid[::-1], grid[:, ::-1], grid))
        return next(image for image in images if image[self.blank] == self.blank)


def database(shape: Shape, progress: Progress) -> Array:
    """Every group's table, end to end."""
    if shape not in _loaded:
        file = cache_folder() / "patterns-{}-{}-{}.safetensors".format(*shape)
        with suppress(GumptionError), open_archive(file, "database") as (groups, arrays):
            if groups == shape.groups:
                return _loaded.setdefault(shape, arrays["moves"])
        progress("Building pattern databases, which happens once for each shape of goal…")
        with ThreadPoolExecutor(default_count()) as threads:
            tables = threads.map(partial(_table, shape), shape.groups)
            _loaded[shape] = np.concatenate([np.zeros(1, np.uint8), *tables])
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            write_archive(file, shape.groups, {"moves": _loaded[shape]})
    return _loaded[shape]


class _Edges(NamedTuple):
    """Sets of cells are bits."""

    width: int
    all_but_left: int
    all_but_right: int
    everything: int


def _table(shape: Shape, group: list[int]) -> Array:
    cells, everything = shape.cells, 2**shape.cells - 1
    left = sum(1 << cell for cell in range(0, cells, shape.width))
    edges = _Edges(shape.width, everything ^ left, everything ^ left << shape.width - 1, everything)
    weights = cells ** np.arange(len(group))
    moves, seen = (np.zeros(cells ** len(group), kind) for kind in (np.uint8, np.uint32))
    queue = np.empty(math.perm(cells, len(group) + 1), np.int32)  # Little of it is ever touched.
    queue[0] = weights @ group << _CELL_BITS | shape.blank
    _spread(edges, cells, weights, moves, seen, queue)
    return moves


@kernel
def _spread(
    edges: _Edges, cells: int, weights: Array, moves: Array, seen: Array, queue: Array
) -> None:
    """Breadth-first from the goal. The blank roams for free, so a state has its whole region."""
    head, tail, depth, end_of_depth = 0, 1, 1, 1
    while head < tail:
        if head == end_of_depth:
            depth, end_of_depth = depth + 1, tail
        key, blank, taken = queue[head] >> _CELL_BITS, queue[head] % 2**_CELL_BITS, 0
        head += 1
        for weight in weights:
            taken |= 1 << key // weight % cells
        region = _region(edges, blank, taken)
        seen[key] |= region
        for weight in weights:
            cell = key // weight % cells
            for step in (-edges.width, -1, 1, edges.width):
                if not (
                    cell + step >= 0 and (_beside(edges, 1 << cell) & region) >> cell + step & 1
                ):
                    continue
                moved = key + step * weight
                if not seen[moved] >> cell & 1:
                    if not seen[moved]:
                        moves[moved] = depth
                    seen[moved] |= _region(edges, cell, taken ^ 1 << cell ^ 1 << cell + step)
                    queue[tail] = moved << _CELL_BITS | cell
                    tail += 1


@helper
def _beside(edges: _Edges, cells: int) -> int:
    sideways = (cells & edges.all_but_left) >> 1 | (cells & edges.all_but_right) << 1
    return (sideways | cells << edges.width | cells >> edges.width) & edges.everything


@helper
def _region(edges: _Edges, blank: int, taken: int) -> int:
    region, grown = 0, 1 << blank
    while grown != region:
        region = grown
        grown = region | _beside(edges, region) & ~taken
    return region
