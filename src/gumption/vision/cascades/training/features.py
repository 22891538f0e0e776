"""Every upright Haar feature of a window, and their values on patches."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gumption.vision.boxes import Size
from gumption.vision.cascades.model import NODE
from gumption.vision.pictures import Pixels

Table = NDArray[np.float32]
"""Normalised integral images: a row for each corner, and a column for each patch."""

CORNERS = 9
MOST_FEATURES = 400_000

# Two edges, two lines and a chequer. The marked cells are weighed against the whole.
_PATTERNS = tuple(
    np.array(cells)
    for cells in ([[0, 1]], [[0], [1]], [[0, 1, 0]], [[0], [1], [0]], [[1, 0], [0, 1]])
)


@dataclass(frozen=True, eq=False)
class Features:
    shapes: NDArray[np.intp]
    """Each one's pattern, its left and top, and the width and height of its cells."""
    corners: NDArray[np.uint16]
    coefficients: NDArray[np.float32]
    """A feature's value is these, times the table's rows for its corners."""

    def __len__(self) -> int:
        return len(self.shapes)

    def values(self, feature: int, table: Table) -> NDArray[np.float32]:
        return np.asarray(self.coefficients[feature] @ table[self.corners[feature]])

    def node(self, feature: int, threshold: float) -> NDArray[np.void]:
        """As a cascade holds it, with no branches yet."""
        kind, x, y, width, height = self.shapes[feature]
        pattern, node = _PATTERNS[kind], np.zeros(1, NODE)
        boxes = [(x, y, width * pattern.shape[1], height * pattern.shape[0])]
        boxes += [(x + i * width, y + j * height, width, height) for j, i in np.argwhere(pattern)]
        node["boxes"][0, : len(boxes)] = boxes
        node["weights"][0, : len(boxes)] = [-1] + [pattern.size / pattern.sum()] * pattern.sum()
        node["threshold"] = threshold
        return node


def all_features(window: Size) -> Features:
    """162,336 of them at 24×24. A large window's are laid on a coarser grid."""
    grid = 1
    while len(shapes := _shapes(window, grid)) > MOST_FEATURES:
        grid += 1
    corners = np.zeros((len(shapes), CORNERS), np.uint16)
    coefficients = np.zeros(corners.shape, np.float32)
    for kind, pattern in enumerate(_PATTERNS):
        weights = np.pad(pattern * pattern.size / pattern.sum() - 1, 1)
        at_corners = np.diff(np.diff(weights, axis=0), axis=1)
        down, across = np.indices(at_corners.shape).reshape(2, -1)
        own = shapes[:, 0] == kind
        x, y, width, height = shapes[own, 1:].T[..., None]
        corners[own, : len(down)] = (y + down * height) * (window[0] + 1) + x + across * width
        coefficients[own, : len(down)] = at_corners.ravel()
    return Features(shapes, corners, coefficients)


def integral_table(patches: Pixels) -> Table:
    """Scaled as the detector scales a window. Every feature ignores the mean, which is removed."""
    count, height, width = patches.shape
    table = np.zeros((height + 1, width + 1, count), np.float32)
    pixels = table[1:, 1:]
    pixels[:] = np.ascontiguousarray(patches.transpose(1, 2, 0))
    inner = pixels[1:-1, 1:-1]
    pixels -= inner.mean(axis=(0, 1))
    pixels /= np.sqrt(np.einsum("yxn,yxn->n", inner, inner) * ((width - 2) * (height - 2)))
    for lines in (table, table.swapaxes(0, 1)):
        for line in range(1, len(lines)):
            lines[line] += lines[line - 1]
    return table.reshape(-1, count)


def _shapes(window: Size, grid: int) -> NDArray[np.intp]:
    def spans(side: int, cells: int) -> NDArray[Any]:
        return np.array(
            [
                (start, cell)
                for cell in range(grid, side // cells + 1, grid)
                for start in range(0, side - cell * cells + 1, grid)
            ]
        ).reshape(-1, 2)

    kinds = []
    for kind, pattern in enumerate(_PATTERNS):
        across, down = spans(window[0], pattern.shape[1]), spans(window[1], pattern.shape[0])
        shapes = np.full((len(down), len(across), 5), kind)
        shapes[..., 1::2], shapes[..., 2::2] = across, down[:, None]
        kinds.append(shapes.reshape(-1, 5))
    return np.concatenate(kinds)
