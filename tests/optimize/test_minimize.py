import itertools
import math
import signal

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gumption import InputError
from gumption.optimize import (
    ALGORITHMS,
    Bits,
    Choice,
    Compiled,
    Integer,
    Permutation,
    Real,
    minimize,
    optimizer,
)

VARIANTS = [*((name, {}) for name in ALGORITHMS), ("hill", {"steepest": True})]
GUIDED = [variant for variant in VARIANTS if variant[0] != "random"]
MIXED = {
    "rate": Real(1e-5, 1e-1, log=True),
    "shift": Real(-2, 3),
    "width": Integer(1, 300, log=True),
    "depth": Integer(-2, 2),
    "kind": Choice(["a", None, [1, 2]]),
    "mask": Bits(4),
    "order": Permutation(5),
}


@pytest.mark.parametrize(("algo", "settings"), VARIANTS)
@given(seed=st.integers(0, 10**9), sign=st.sampled_from([-1, 1]))
def test_no_candidate_leaves_the_space_however_hard_the_costs_push(algo, settings, seed, sign):
    search = optimizer(algo, MIXED, seed, **settings)
    for _ in range(4):
        candidates = search.ask(6)
        for each in candidates:
            assert 1e-5 <= each["rate"] <= 1e-1
            assert -2 <= each["shift"] <= 3
            assert each["width"] in range(1, 301)
            assert each["depth"] in range(-2, 3)
            assert each["kind"] in MIXED["kind"].options
            assert set(each["mask"]) <= {0, 1}
            assert sorted(each["order"]) == [0, 1, 2, 3, 4]
        search.tell(candidates, [sign * (c["rate"] + c["shift"] + c["width"]) for c in candidates])


@pytest.mark.parametrize(("algo", "settings"), GUIDED)
def test_it_finds_the_bottom_of_a_mixed_bowl(algo, settings):
    def cost(c):
        numbers = math.log10(c["rate"] / 1e-3) ** 2 + (c["shift"] - 1) ** 2 + abs(c["depth"])
        rest = (c["kind"] is not None) + c["mask"].sum() + (c["order"] != [3, 1, 4, 0, 2]).sum()
        return numbers + abs(math.log(c["width"] / 40)) + rest

    found = minimize(cost, MIXED, algo, evaluations=20_000, target=0.05, **settings)
    assert found.status == "target"
    assert cost(found.best) == found.value


@numba.njit
def _weight(point, data):
    return float((point * data[0]).sum())


@numba.njit
def _weight_change(point, move, data):
    return (move.value - point[move.first]) * data[0, move.first]


@pytest.mark.parametrize(("algo", "settings"), GUIDED)
@pytest.mark.parametrize("delta", [None, _weight_change])
def test_a_compiled_objective_reaches_the_known_least(algo, settings, delta):
    weights = np.random.default_rng(0).integers(-9, 10, 30) + 0.5
    found = minimize(Compiled(_weight, delta, weights), Bits(30), algo, **settings)
    assert found.best.tolist() == (weights < 0).tolist()
    assert found.value == weights[weights < 0].sum()


@pytest.mark.parametrize("algo", ALGORITHMS)
def test_a_seed_repeats_and_the_budget_is_kept(algo):
    def tried(seed):
        seen = []
        minimize(lambda x: seen.append(x) or x * x, Real(-1, 1), algo, evaluations=250, seed=seed)
        return seen

    assert len(tried(1)) == 250
    assert tried(1) == tried(1) != tried(2)


def test_random_search_tries_each_point_once_and_then_stops():
    seen = []
    space = {"n": Integer(1, 7, log=True), "order": Permutation(3)}
    found = minimize(lambda c: seen.append((c["n"], *c["order"])) or 0, space, "random")
    everything = [(n, *order) for n in range(1, 8) for order in itertools.permutations(range(3))]
    assert sorted(seen) == everything
    assert found.status == "exhausted"


def test_steepest_ascent_takes_the_best_neighbour():
    search = optimizer("hill", Bits(3), steepest=True)
    search.tell([[0, 0, 0]], [0])
    neighbours = search.ask()
    assert np.array(neighbours).tolist() == np.eye(3).tolist()
    search.tell(neighbours, [-1, -5, -2])
    assert np.array(search.ask()).tolist() == [[1, 1, 0], [0, 0, 0], [0, 1, 1]]


def _climb(cost, start, **settings):
    search = optimizer("hill", Bits(len(start)), **settings)
    search.tell([start], [cost(np.array(start))])
    while not search.finished and search.evaluations < 2000:
        search.tell(candidates := search.ask(), list(map(cost, candidates)))
    return search.value


@pytest.mark.parametrize(("sideways", "least"), [(0, 0), (500, -1)])
def test_sideways_moves_cross_a_plateau(sideways, least):
    assert _climb(lambda b: -float(b.all()), [0] * 4, sideways=sideways, restarts=0) == least


@pytest.mark.parametrize(("restarts", "least"), [(0, 0), (None, -9)])
def test_restarts_escape_a_trap(restarts, least):
    assert _climb(lambda b: -9 if b.all() else b.sum(), [0] * 4, restarts=restarts) == least


def test_annealing_at_one_temperature_accepts_a_rise_as_metropolis_says():
    search, stays = optimizer("anneal", Bits(1), hot=2, cold=2), []
    for _ in range(4000):
        [neighbour] = search.ask()
        stays.append(1 - neighbour[0])
        search.tell([neighbour], [3.0 * neighbour[0]])
    assert np.mean(stays) == pytest.approx(1 / (1 + math.exp(3 / 2)), abs=0.02)


def test_several_objectives_give_the_whole_trade_off():
    found = minimize(lambda x: (x**2, (x - 2) ** 2), Real(-50, 50), evaluations=3000)
    front = sorted(x for x, _ in found.front)
    assert (front[0], front[-1]) == pytest.approx((0, 2), abs=0.02)
    assert np.diff(front).max() < 0.15


@pytest.mark.parametrize("algo", ALGORITHMS)
def test_nan_is_the_worst_cost(algo):
    found = minimize(lambda x: x if x > 0.5 else math.nan, Real(0, 1), algo, evaluations=1000)
    assert 0.5 < found.value < 0.52


def test_ctrl_c_keeps_the_best_so_far():
    seen = []

    def cost(x):
        seen.append(x)
        if len(seen) == 30:
            signal.raise_signal(signal.SIGINT)
        return x

    found = minimize(cost, Real(0, 1))
    assert (found.status, found.evaluations, found.value) == ("interrupted", 30, min(seen))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Real(0, 1, log=True), "above zero"),
        (lambda: Real(1, math.nan), "finite"),
        (lambda: Integer(0.5, 3), "whole"),
        (lambda: Choice("ab"), "list"),
        (lambda: Permutation(3, near=[[1], [5], [0]]), "near"),
        (lambda: minimize(abs, {"x": (0, 1)}), "A space is"),
        (lambda: minimize(abs, Real(0, 1), "aneal"), "Did you mean anneal"),
        (lambda: minimize(abs, Real(0, 1), populaton=3), "Did you mean population"),
        (lambda: minimize(lambda x: None, Real(0, 1)), "needs a number"),
        (lambda: minimize(lambda x: (x, x), Real(0, 1), "hill"), 'algo="ga"'),
        (lambda: optimizer("ga", Permutation(3)).tell([[0, 0, 1]], [1]), "not in the space"),
        (lambda: optimizer("ga", Real(0, 1)).tell([2], [1]), "not in the space"),
        (lambda: Compiled(lambda point, data: open("x")), "could not compile"),  # noqa: PTH123, SIM115
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()
