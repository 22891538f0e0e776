import math
import random

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gumption import InputError
from gumption.solve import route, search
from gumption.solve.searching import algorithms, frontier
from gumption.solve.searching.memory import new_memory

EVERY = ["bfs", "dfs", "ids", "ucs", "greedy", "astar", "idastar", "ehc"]


def random_graph(seed):
    draw = random.Random(seed)
    graph = nx.gnm_random_graph(count := draw.randint(2, 14), 2 * count, seed, directed=True)
    for _, _, edge in graph.edges(data=True):
        edge["weight"] = draw.choice([0, 0.5, 1, 2, 7])
    return graph


def successors_in(graph):
    return lambda node: [((node, to), to, edge["weight"]) for to, edge in graph[node].items()]


@given(st.integers(0, 10**6))
def test_every_algorithm_agrees_with_networkx_compiled_and_in_python(seed):
    graph, draw = random_graph(seed), random.Random(seed)
    remaining = nx.single_source_dijkstra_path_length(graph.reverse(), 1)
    # Admissible, and seldom consistent.
    guesses = {node: draw.choice([0, 0.5, 1]) * remaining.get(node, 9) for node in graph}
    for algo in EVERY:
        own = search(0, lambda node: node == 1, successors_in(graph), guesses.get, algo)
        built_in = route(graph, 0, 1, algo, estimates=guesses)
        for found in (own, built_in):
            assert found.status == ("solved" if 0 in remaining else "unsolvable")
            if found.status == "solved":
                assert (found.path[0], found.path[-1]) == (0, 1)
                assert found.length == nx.path_weight(graph, found.path, "weight")
                if algo in ("ucs", "astar", "idastar"):
                    assert found.length == remaining[0]
                if algo in ("bfs", "ids"):
                    assert len(found.path) - 1 == nx.shortest_path_length(graph, 0, 1)


@given(st.integers(0, 10**6), st.integers(0, 5))
def test_depth_limited_search_finds_a_plan_just_when_one_fits(seed, depth):
    graph = random_graph(seed)
    found = search(0, lambda node: node == 1, successors_in(graph), algo="dls", depth=depth)
    fits = nx.single_source_shortest_path_length(graph, 0).get(1, math.inf) <= depth
    assert (found.status == "solved") == fits
    assert len(found.plan) <= depth
    assert found.status != "unsolvable" or not nx.has_path(graph, 0, 1)


def test_a_star_reopens_a_state_that_it_first_reached_the_long_way():
    roads = {"s": {"a": 1, "b": 3}, "a": {"b": 1}, "b": {"g": 3}, "g": {}}
    moves = lambda at: [(to, to, cost) for to, cost in roads[at].items()]  # noqa: E731
    found = search("s", "g".__eq__, moves, {"s": 0, "a": 4, "b": 0, "g": 0}.get)
    assert (found.plan, found.length, found.generated) == (["a", "b", "g"], 5, 4)


@given(st.lists(st.one_of(st.none(), st.integers(0, 9)), min_size=20, max_size=90))
def test_the_frontier_always_gives_up_a_least_priority(operations):
    (memory, tally), waiting = new_memory(None, 0), {}
    tally.waiting = 1
    for node, priority in enumerate(operations, start=1):
        if priority is not None:
            waiting[node] = priority
            frontier.push(memory, tally, node, priority)
        elif waiting:
            assert min(waiting.values()) == waiting.pop(frontier.first(memory))
            frontier.drop_first(memory, tally)
        assert (tally.waiting > 1) == bool(waiting)


@pytest.mark.parametrize("algo", EVERY)
def test_memory_grows_past_a_state_with_very_many_successors(algo):
    star = nx.DiGraph([(0, leaf) for leaf in range(2, 20_000)] + [(7, 1)])
    nx.set_edge_attributes(star, {edge: 1 + edge[1] % 2 for edge in star.edges}, "weight")
    own = search(0, lambda node: node == 1, successors_in(star), algo=algo)
    assert own.path == route(star, 0, 1, algo).path == [0, 7, 1]


def counting(number):
    return [("add", number + 1, 1), ("double", 2 * number, 1)]


@pytest.mark.parametrize("algo", EVERY)
def test_an_endless_problem_stops_at_the_limit_which_is_not_unsolvable(algo):
    found = search(1, lambda number: number < 0, counting, algo=algo, limit=300)
    assert (found.status, found.length, found.plan) == ("limit", None, [])
    assert "--limit" in found.verdict


def test_it_stops_on_time():
    assert "--seconds" in search(1, lambda _: False, counting, seconds=0.01).verdict


def test_deepening_stays_optimal_once_its_memory_is_full(monkeypatch):
    monkeypatch.setattr(algorithms, "REMEMBERED", 2)
    free_loop = lambda n: [*counting(n), ("spin", n + 0.25 if n % 1 < 0.75 else int(n), 0)]  # noqa: E731
    found = search(1, lambda number: number == 10, free_loop, algo="idastar")
    assert (found.length, found.to_json()["unique"]) == (3, False)


def test_hill_climbing_recovers_from_a_dead_end():
    roads = {"s": ["pit", "a"], "pit": [], "a": ["g"], "g": []}
    guesses = {"s": 2, "pit": 1, "a": 3, "g": 0}
    found = search(
        "s", "g".__eq__, lambda at: [(to, to, 1) for to in roads[at]], guesses.get, "ehc"
    )
    assert found.plan == ["a", "g"]


def test_hill_climbing_and_its_second_start_share_one_limit():
    def successors(at):  # Down a slope of ten steps to a dead end, or the long way round.
        following = [-1, 1] if at == 0 else [at - 1] * (at > -10) if at < 0 else [at + 1]
        return [(to, to, 1) for to in following]

    problem = 0, (5).__eq__, successors, lambda at: 20 + at, "ehc"
    found = search(*problem)
    assert (found.length, found.generated, found.to_json()["unique"]) == (5, 11 + 16, False)
    stopped = search(*problem, limit=20)
    assert (stopped.status, stopped.generated) == ("limit", 20)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": [1]}, "hashable"),
        ({"successors": lambda n: [("a", [n], 1)]}, "hashable"),
        ({"successors": lambda n: [("a", n + 1, -1)]}, "zero or more"),
        ({"successors": lambda n: [(n + 1, 1)]}, r"\(action, state, cost\)"),
        ({"heuristic": lambda n: None}, "gave None"),
        ({"algo": "astr"}, "Did you mean astar"),
        ({"algo": "dls"}, "--depth"),
        ({"weight": 0.5}, "at least 1"),
        ({"weight": 2, "algo": "bfs"}, "goes with"),
    ],
)
def test_a_faulty_problem_is_named(options, message):
    with pytest.raises(InputError, match=message):
        search(**{"start": 1, "is_goal": lambda n: n == 9, "successors": counting} | options)
