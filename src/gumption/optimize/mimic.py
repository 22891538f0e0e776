"""MIMIC: fit a dependency tree to the best points, and sample from it (De Bonet 1996).

The tree is Chow and Liu's: it joins the slots that share the most information. Its conditional
tables are the best points themselves. A slot is copied from one that agrees on the slot's parent.
"""

import math
from dataclasses import dataclass

import numpy as np

from gumption.core.draws import below, normal, uniform
from gumption.core.kernels import Array, allocating_kernel, kernel
from gumption.core.settings import Count, Fraction
from gumption.optimize.genes import INTEGER, ORDER, from_unit, is_number, to_unit
from gumption.optimize.interface import Optimizer
from gumption.optimize.ranking import Pool
from gumption.optimize.space import Points

_BINS = 3
_TRIES = 4  # For an item that a permutation has not used yet.


@dataclass(frozen=True)
class MimicSettings:
    population: Count = 200
    keep: Fraction = 0.3
    noise: Fraction = 0.3


class Mimic(Optimizer):
    def _begin(self) -> None:
        self._pool = Pool(len(self.space.genes))

    @property
    def batch(self) -> int:
        return int(self.settings.population)

    def propose(self, count: int) -> Points:
        best, genes = self._pool.points, self.space.genes
        if len(best) < 2:
            return self._scattered(count)
        levels = _levels(best, genes["kind"] <= INTEGER)
        order, parents = dependency_tree(mutual_information(levels))
        groups = levels.argsort(axis=1, kind="stable"), levels
        model = best, order, parents, *groups
        return self._mutated(*_sample(genes, *model, count, self.settings.noise, self._random))

    def _learn(self, points: Points, costs: Points) -> None:
        size = max(2, round(self.settings.keep * self.settings.population))
        self._pool.admit(points, costs, size, veterans=size)


def _levels(best: Points, numbers: Array) -> Array:
    """By slot and point. A number's level is its third among the best, so bins narrow with them."""
    levels = np.zeros(best.shape, np.int64)
    levels[:, ~numbers] = best[:, ~numbers]
    levels[:, numbers] = (
        (best[:, numbers, None] > best[:, numbers].T).sum(axis=2) * _BINS // len(best)
    )
    return np.ascontiguousarray(levels.T)


@allocating_kernel
def mutual_information(levels: Array) -> Array:
    """Between each pair of rows, in nats. The diagonal is each row's entropy."""
    slots, count = levels.shape
    terms = np.array([-n / count * math.log(max(n, 1) / count) for n in range(count + 1)])
    kinds, entropy = levels.max() + 1, np.zeros((slots, slots))
    joint, cells = np.zeros(kinds**2, np.uint32), np.empty(count, np.uint32)
    # With few levels it is quicker to visit every cell than each point's.
    visited = np.arange(kinds**2).astype(np.uint32) if kinds**2 < count else cells
    for one in range(slots):
        for other in range(one + 1):
            for point in range(count):
                cells[point] = kinds * levels[one, point] + levels[other, point]
            for cell in cells:
                joint[cell] += 1
            for cell in visited:
                entropy[one, other] += terms[joint[cell]]
                joint[cell] = 0
    shared = np.empty((slots, slots))
    for one in range(slots):
        for other in range(one + 1):
            apart = entropy[one, one] + entropy[other, other]
            shared[one, other] = shared[other, one] = apart - entropy[one, other]
    return shared


@allocating_kernel
def dependency_tree(shared: Array) -> tuple[Array, Array]:
    """The heaviest spanning tree (Prim): its slots with parents first, and each one's parent."""
    slots = len(shared)
    order, parents = np.zeros(slots, np.int64), np.full(slots, -1)
    link, joined = np.full(slots, -1.0), np.zeros(slots, np.bool_)
    for rank in range(slots):
        newest = order[rank] = link.argmax()
        joined[newest], link[newest] = True, -2.0
        for slot in range(slots):
            if not joined[slot] and shared[newest, slot] > link[slot]:
                link[slot], parents[slot] = shared[newest, slot], newest
    return order, parents


@allocating_kernel
def _sample(
    genes: Array,
    best: Array,
    order: Array,
    parents: Array,
    by_level: Array,
    levels: Array,
    count: int,
    noise: float,
    random: Array,
) -> tuple[Array, Array]:
    """New points, and how many random moves each is due."""
    starts = np.zeros((len(genes), levels.max() + 2), np.int64)
    for slot, row in enumerate(levels):
        for level in row:
            starts[slot, level + 1] += 1
        for level in range(1, starts.shape[1]):
            starts[slot, level] += starts[slot, level - 1]
    points, moves = np.empty((count, len(genes))), np.zeros(count, np.int64)
    donors, used = np.zeros(len(genes), np.int64), np.zeros(len(genes), np.bool_)
    for index, point in enumerate(points):
        used.fill(False)
        for slot in order:
            gene, parent, first, stop = genes[slot], parents[slot], 0, len(best)
            if parent >= 0:
                level = levels[parent, donors[parent]]
                first, stop = starts[parent, level], starts[parent, level + 1]
            point[slot] = -1
            for _ in range(_TRIES):
                donors[slot] = by_level[parent, first + below(random, stop - first)]
                value = best[donors[slot], slot]
                if gene.kind != ORDER:
                    point[slot] = (
                        _near(gene, value, best, slot, random) if is_number(gene) else value
                    )
                    break
                if not used[gene.start + int(value)]:
                    point[slot], used[gene.start + int(value)] = value, True
                    break
                first, stop = 0, len(best)
        _fill_gaps(genes, point, used, random)
        moves[index] = uniform(random) < noise
    return points, moves


@kernel
def _near(gene: Array, value: float, best: Array, slot: int, random: Array) -> float:
    """A number blurred by about the distance between the best ones."""
    one, other = best[below(random, len(best)), slot], best[below(random, len(best)), slot]
    spread = 0.4 * (to_unit(gene, one) - to_unit(gene, other))
    return from_unit(gene, to_unit(gene, value) + spread * normal(random))


@kernel
def _fill_gaps(genes: Array, point: Array, used: Array, random: Array) -> None:
    """Places in a permutation whose likely items were all taken get those left over."""
    for slot, gene in enumerate(genes):
        while gene.kind == ORDER and point[slot] < 0:
            item = below(random, gene.stop - gene.start)
            if not used[gene.start + item]:
                point[slot], used[gene.start + item] = item, True
