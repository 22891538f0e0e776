"""A genetic algorithm. With several objectives it is NSGA-II."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gumption.core.draws import below, uniform
from gumption.core.kernels import Array, allocating_kernel, kernel
from gumption.core.settings import Count, Fraction
from gumption.optimize.genes import ORDER, from_unit, is_number, to_unit
from gumption.optimize.interface import Optimizer
from gumption.optimize.ranking import Pool, fronts
from gumption.optimize.space import Points

_BLEND_REACH = 0.3  # How far beyond its parents a child's number may fall (BLX-α).


@dataclass(frozen=True)
class GeneticSettings:
    population: Count = 100
    tournament: Count = 3
    crossover: Fraction = 0.9
    mutation: Fraction = 0.5
    elitism: Fraction = 0.5


class Genetic(Optimizer):
    takes_several_objectives = True

    def _begin(self) -> None:
        self._pool = Pool(len(self.space.genes))

    @property
    def batch(self) -> int:
        return int(self.settings.population)

    @property
    def front(self) -> list[tuple[Any, tuple[float, ...]]]:
        pool = self._pool
        if pool.costs.shape[1] < 2:
            return super().front
        leaders = np.flatnonzero(fronts(pool.costs) == 0)
        pairs = [
            (self.space.decode(pool.points[i]), tuple(pool.costs[i].tolist())) for i in leaders
        ]
        return sorted(pairs, key=lambda pair: pair[1])

    def propose(self, count: int) -> Points:
        if not len(self._pool.points):
            return self._scattered(count)
        rules = self.settings
        rates = rules.tournament, rules.crossover, rules.mutation
        return self._mutated(
            *_breed(self.space.genes, self._pool.points, count, *rates, self._random)
        )

    def _learn(self, points: Points, costs: Points) -> None:
        size = self.settings.population
        elite = size if costs.shape[1] > 1 else round(self.settings.elitism * size)
        self._pool.admit(points, costs, size, veterans=max(elite, size - len(points)))


@allocating_kernel
def _breed(
    genes: Array,
    ranked: Array,
    count: int,
    tournament: int,
    crossover: float,
    mutation: float,
    random: Array,
) -> tuple[Array, Array]:
    """Children, and how many mutations each is due. A clone is due at least one."""
    children, mutations = np.empty((count, len(genes))), np.zeros(count, np.int64)
    taken = np.empty(len(genes), np.bool_)
    for index, child in enumerate(children):
        mother = father = ranked[_select(len(ranked), tournament, random)]
        if uniform(random) < crossover:
            father = ranked[_select(len(ranked), tournament, random)]
        _cross(genes, mother, father, child, taken, random)
        mutations[index] = _same(child, mother) or _same(child, father)
        while uniform(random) < mutation / (1 + mutation):  # `mutation` of them on average.
            mutations[index] += 1
    return children, mutations


@kernel
def _select(size: int, tournament: int, random: Array) -> int:
    winner = size
    for _ in range(tournament):
        winner = min(winner, below(random, size))
    return winner


@kernel
def _cross(
    genes: Array, mother: Array, father: Array, child: Array, taken: Array, random: Array
) -> None:
    """Half of the time gene by gene, and half at one cut, which keeps neighbours together."""
    cut = below(random, len(genes)) if uniform(random) < 0.5 else -1
    for slot, gene in enumerate(genes):
        if gene.kind == ORDER:
            if slot == gene.start:
                part = slice(gene.start, gene.stop)
                _cross_orders(mother[part], father[part], child[part], taken[part], random)
        elif is_number(gene) and mother[slot] != father[slot] and uniform(random) < 0.5:
            share = (1 + 2 * _BLEND_REACH) * uniform(random) - _BLEND_REACH
            hers, his = to_unit(gene, mother[slot]), to_unit(gene, father[slot])
            child[slot] = from_unit(gene, hers + share * (his - hers))
        else:
            from_mother = slot <= cut if cut >= 0 else uniform(random) < 0.5
            child[slot] = mother[slot] if from_mother else father[slot]


@kernel
def _cross_orders(mother: Array, father: Array, child: Array, taken: Array, random: Array) -> None:
    """A run of the mother's stays in place, and the rest go in the father's order (Davis 1985)."""
    one, other = below(random, len(child)), below(random, len(child))
    first, last = min(one, other), max(one, other)
    for slot in range(len(child)):
        child[slot], taken[int(mother[slot])] = mother[slot], first <= slot <= last
    slot = 0
    for item in father:
        if not taken[int(item)]:
            slot = last + 1 if slot == first else slot
            child[slot] = item
            slot += 1


@kernel
def _same(one: Array, other: Array) -> bool:
    slot = 0
    while slot < len(one) and one[slot] == other[slot]:
        slot += 1
    return slot == len(one)
