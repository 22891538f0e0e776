"""A point is a row of floats, and each slot of it has a gene that says what it may hold.

A slot holds a number itself, the index of a choice, or the item at one place in a permutation.
"""

import math

import numpy as np

from gumption.core.draws import below, uniform
from gumption.core.kernels import Array, allocating_kernel, kernel

REAL, INTEGER, CHOICE, ORDER = range(4)

GENE = np.dtype(
    [
        ("kind", np.int64),
        ("low", np.float64),
        ("high", np.float64),
        ("log", np.bool_),
        ("start", np.int64),  # The first slot of its dimension,
        ("stop", np.int64),  # and the one after the last.
        ("moves", np.int64),  # How many ways there are to change it.
    ],
    align=True,
)


@kernel
def is_number(gene: Array) -> bool:
    return bool(gene.kind <= INTEGER)


@kernel
def to_unit(gene: Array, value: float) -> float:
    """A number's place in its range, from 0 to 1, on the gene's own scale."""
    low, high = _ends(gene)
    return ((math.log(value) if gene.log else value) - low) / (high - low)


@kernel
def from_unit(gene: Array, unit: float) -> float:
    """Every new number is made here, which is why none can leave its bounds."""
    low, high = _ends(gene)
    value = low + unit * (high - low)
    value = math.exp(value) if gene.log else value
    return float(min(max(value if gene.kind == REAL else np.rint(value), gene.low), gene.high))


@kernel
def scatter(genes: Array, point: Array, random: Array) -> None:
    """Make `point` a uniform draw from the space."""
    for slot, gene in enumerate(genes):
        if gene.kind == ORDER:
            other = gene.start + below(random, slot - gene.start + 1)
            point[slot] = point[other]
            point[other] = slot - gene.start
        else:
            point[slot] = from_unit(gene, uniform(random))


@allocating_kernel
def random_points(genes: Array, count: int, random: Array) -> Array:
    points = np.empty((count, len(genes)))
    for point in points:
        scatter(genes, point, random)
    return points


@kernel
def _ends(gene: Array) -> tuple[float, float]:
    margin = 0.0 if gene.kind == REAL else 0.5  # Each whole number gets an equal share.
    low, high = gene.low - margin, gene.high + margin
    return (math.log(low), math.log(high)) if gene.log else (low, high)
