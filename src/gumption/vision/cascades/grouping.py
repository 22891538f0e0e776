"""Many windows on one object become one box, by OpenCV's rules."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.core.kernels import Array, helper, kernel
from gumption.vision.boxes import Boxes

_TOLERANCE = 0.2


class Groups(NamedTuple):
    boxes: Boxes
    counts: NDArray[np.intp]
    """Of the windows in each."""
    totals: NDArray[Any]
    """The highest sum that the last stage gave any of them."""

    def only(self, chosen: NDArray[np.bool_]) -> Groups:
        return Groups(self.boxes[chosen], self.counts[chosen], self.totals[chosen])


def cluster(windows: Groups) -> Groups:
    """The mean of each set of windows that are joined by near neighbours."""
    boxes = windows.boxes
    leaders, keys = np.arange(len(boxes)), _key(boxes[:, 0], boxes[:, 1])
    order = keys.argsort()
    _link(boxes[order], keys[order], order, leaders)
    _, labels, counts = np.unique(leaders, return_inverse=True, return_counts=True)
    sums = np.stack([np.bincount(labels, side) for side in boxes.T], axis=1)
    means = np.rint(sums.astype(np.float32) * (1 / counts.astype(np.float32))[:, None])
    best = np.full(len(counts), -np.inf)
    np.maximum.at(best, labels, windows.totals)
    return Groups(means.astype(np.int32), counts, best)


def strongest(clusters: Groups, neighbors: int) -> Groups:
    """Those of more than `neighbors` windows, unless they lie inside a stronger one."""
    enough = clusters.only(clusters.counts > neighbors)
    is_inner = np.zeros(len(enough.boxes), bool)
    _mark_inner(enough.boxes, enough.counts, is_inner)
    return enough.only(~is_inner)


@kernel
def _link(windows: Array, keys: Array, numbers: Array, leaders: Array) -> None:
    """Give each window the first of those joined to it. They come sorted by their `keys`."""
    for one in range(len(windows)):
        x, y, width, height = _sides(windows, one)
        reach, other = int(_TOLERANCE * (width + height) / 2), one + 1
        while other < len(windows) and windows[other, 0] <= x + reach:
            left, top, across, down = _sides(windows, other)
            if abs(top - y) > reach:
                other = np.searchsorted(keys, _key(left + (top > y), y - reach))
                continue
            right, bottom = left + across - x - width, top + down - y - height
            apart = max(left - x, abs(top - y), abs(right), abs(bottom))
            if apart <= _TOLERANCE * (min(width, across) + min(height, down)) / 2:
                first, second = _leader(leaders, numbers[one]), _leader(leaders, numbers[other])
                leaders[max(first, second)] = min(first, second)
            other += 1
    for window in range(len(leaders)):
        leaders[window] = _leader(leaders, window)


@kernel
def _mark_inner(boxes: Array, counts: Array, is_inner: Array) -> None:
    """A box gives way to one around it that has more windows, and a weak box to any around it."""
    for outer in range(len(boxes)):
        x, y, width, height = _sides(boxes, outer)
        slack_x, slack_y = np.rint(width * _TOLERANCE), np.rint(height * _TOLERANCE)
        for inner in range(len(boxes)):
            left, top, across, down = _sides(boxes, inner)
            is_inner[inner] |= (
                inner != outer
                and max(x - left, left + across - x - width) <= slack_x
                and max(y - top, top + down - y - height) <= slack_y
                and (counts[outer] > max(3, counts[inner]) or counts[inner] < 3)
            )


@helper
def _key(left: Any, top: Any) -> Any:
    """Orders windows column by column."""
    return left * np.int64(1 << 32) + top


@helper
def _sides(boxes: Array, row: int) -> tuple[int, int, int, int]:
    return boxes[row, 0], boxes[row, 1], boxes[row, 2], boxes[row, 3]


@helper
def _leader(leaders: Array, window: int) -> int:
    while leaders[window] != window:
        leaders[window] = leaders[leaders[window]]
        window = leaders[window]
    return window
