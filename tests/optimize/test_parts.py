import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from gumption.optimize import Bits, Integer, Permutation, Real, Space, optimizer
from gumption.optimize.mimic import dependency_tree, mutual_information
from gumption.optimize.ranking import crowding, fronts
from gumption.optimize.screening import most_promising


def test_fronts_and_crowding_on_worked_numbers():
    costs = np.array([[1, 5], [2, 3], [4, 2], [5, 1], [3, 4], [5, 5]], float)
    assert fronts(costs).tolist() == [0, 0, 0, 0, 1, 2]
    assert crowding(costs[:4]).tolist() == [np.inf, 3 / 4 + 3 / 4, 3 / 4 + 2 / 4, np.inf]


@given(st.lists(st.tuples(*[st.integers(0, 4)] * 3), min_size=1, max_size=20))
def test_a_points_front_is_one_past_the_last_that_dominates_it(rows):
    costs = np.array(rows, float)
    front = fronts(costs)
    for cost, own in zip(costs, front, strict=True):
        dominating = (costs <= cost).all(axis=1) & (costs < cost).any(axis=1)
        assert own == front[dominating].max(initial=-1) + 1


def test_mutual_information_and_its_tree_agree_with_scipy():
    levels = np.random.default_rng(0).integers(3, size=(6, 40))
    shared = mutual_information(levels)
    for one, other in itertools.combinations(range(6), 2):
        joint = stats.contingency.crosstab(levels[one], levels[other]).count
        apart = stats.contingency.expected_freq(joint)
        assert shared[one, other] == pytest.approx(stats.entropy(joint.ravel(), apart.ravel()))
    order, parents = dependency_tree(shared)
    heaviest = -sparse.csgraph.minimum_spanning_tree(-np.triu(shared, 1)).sum()
    assert shared[order[1:], parents[order[1:]]].sum() == pytest.approx(heaviest)


def test_mimic_keeps_the_dependencies_that_marginals_would_lose():
    search = optimizer("mimic", Bits(8), noise=0)
    search.tell([[0, 1] * 4, [1, 0] * 4], [0, 0])
    assert {tuple(bits) for bits in search.ask(50)} == {(0, 1) * 4, (1, 0) * 4}


def test_crossover_passes_on_only_the_parents_genes_and_the_elite_survive():
    search = optimizer("ga", Bits(12), population=2, mutation=0, crossover=1, tournament=1)
    search.tell([[1] * 6 + [0] * 6, [1] * 12], [0, 1])
    children = np.array(search.ask(200))
    mixed = children[(children[:, 6:].sum(axis=1) - 2) // 3 == 0]
    assert len(mixed) > 30
    assert mixed[:, :6].all()
    search.tell([[0] * 12, [0] * 11 + [1]], [5, 5])
    assert any(child[:6].all() for child in search.ask(20))


@pytest.mark.parametrize(
    ("dimension", "share"),
    [(Real(1, 100), 9 / 99), (Real(1, 100, log=True), 1 / 2), (Integer(8, 11), 1 / 2)],
)
def test_draws_are_uniform_on_the_dimensions_own_scale(dimension, share):
    draws = np.array(optimizer("ga", dimension).ask(4000))
    assert (draws < 10).mean() == pytest.approx(share, abs=0.03)


def test_screening_puts_first_what_resembles_the_cheap_trials():
    space = Space({"x": Real(1e-4, 1, log=True), "bit": Bits(1)})
    tried = optimizer("random", space).propose(30)
    costs = np.abs(np.log10(tried[:, 0]) + 2) + tried[:, 1]
    offered = np.array([[0.9, 1], [0.01, 0], [0.01, 1]])
    assert most_promising(space, tried, costs, offered, 3) == [1, 2, 0]


def test_every_order_is_as_likely():
    _, counts = np.unique(optimizer("ga", Permutation(4)).ask(4800), axis=0, return_counts=True)
    assert len(counts) == 24
    assert stats.chisquare(counts).pvalue > 0.01


def test_candidates_survive_coding():
    space = Space({"x": Real(-1, 1), "order": Permutation(4), "n": Integer(-3, 9)})
    points = optimizer("random", space).propose(20)
    assert (space.encode(list(map(space.decode, points))) == points).all()
