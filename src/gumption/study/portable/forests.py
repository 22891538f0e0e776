"""Decision trees whose leaves add up: one tree, a forest, or boosting."""

from typing import NamedTuple

import numpy as np

from gumption.core.errors import InputError
from gumption.core.kernels import Array, kernel


class Forest(NamedTuple):
    """All the trees' nodes stand in one list, with children after their parent."""

    children: Array
    """Left and right. A leaf has -1."""
    features: Array
    thresholds: Array
    gaps_go_left: Array
    subsets: Array
    """For a split on categories, its row of `goes_left`. Otherwise -1."""
    values: Array
    goes_left: Array
    """By subset and category."""
    roots: Array
    outputs: Array
    """For each tree, the first of the outputs that its leaves add to."""
    bias: Array


def summed(forest: Forest, x: Array) -> Array:
    if not _is_sound(forest, x.shape[1]):
        raise InputError("The model is damaged: its trees do not hold together.")
    totals = np.tile(forest.bias, (len(x), 1))
    _add_leaves(forest, np.ascontiguousarray(x, np.float32), totals)
    return totals


def _is_sound(forest: Forest, columns: int) -> bool:
    """The kernel checks no index."""
    count, is_split = len(forest.children), forest.children[:, 0] >= 0
    ranges = (
        (forest.children[is_split], np.flatnonzero(is_split)[:, None] + 1, count),
        (forest.features[is_split], 0, columns),
        (forest.subsets, -1, len(forest.goes_left)),
        (forest.roots, 0, count),
        (forest.outputs, 0, len(forest.bias) - forest.values.shape[1] + 1),
    )
    shapes = forest.children.shape[1:] == (2,) and len(forest.outputs) == len(forest.roots)
    return (
        shapes
        and all(len(column) == count for column in forest[:6])
        and all(((least <= each) & (each < stop)).all() for each, least, stop in ranges)
    )


@kernel
def _add_leaves(forest: Forest, x: Array, totals: Array) -> None:
    for tree, root in enumerate(forest.roots):
        for row in range(len(x)):
            node = root
            while forest.children[node, 0] >= 0:
                value, subset = x[row, forest.features[node]], forest.subsets[node]
                if subset >= 0 and 0 <= value < forest.goes_left.shape[1]:
                    is_left = forest.goes_left[subset, int(value)]
                elif subset >= 0 or np.isnan(value):
                    is_left = forest.gaps_go_left[node]
                else:
                    is_left = value <= forest.thresholds[node]
                node = forest.children[node, 1 - is_left]
            for place in range(forest.values.shape[1]):
                totals[row, forest.outputs[tree] + place] += forest.values[node, place]
