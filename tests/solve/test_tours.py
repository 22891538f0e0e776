import itertools
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gumption import InputError
from gumption.core.draws import stream
from gumption.optimize import ALGORITHMS, Permutation, Space
from gumption.optimize.moves import Position, locate, make, random_move, unmake
from gumption.solve import tour
from gumption.solve.tours import objective

MAPS = Path(__file__).parents[3] / "shared" / "data" / "maps"
MATRIX = np.array([[0, 3, 9, 5], [3, 0, 4, 8], [9, 4, 0, 6], [5, 8, 6, 0]])
LAYOUTS = {
    "FULL_MATRIX": "0 3 9 5 3 0 4 8 9 4 0 6 5 8 6 0",
    "UPPER_ROW": "3 9 5\n4 8\n6",
    "LOWER_ROW": "3\n9 4\n5 8 6",
    "UPPER_DIAG_ROW": "0 3 9 5 0 4 8 0 6 0",
    "LOWER_DIAG_ROW": "0 3 0 9 4 0 5 8 6 0",
    "UPPER_COL": "3 9 4 5 8 6",
    "LOWER_COL": "3 9 5 4 8 6",
    "UPPER_DIAG_COL": "0 3 0 9 4 0 5 8 6 0",
    "LOWER_DIAG_COL": "0 3 9 5 0 4 8 0 6 0",
}
HEAD = "NAME: test\nTYPE: TSP\nDIMENSION: {}\nEDGE_WEIGHT_TYPE: {}\n"
PAIR = HEAD.format(2, "EUC_2D") + "NODE_COORD_SECTION\n1 0 0\n2 3 4\nEOF\n"


def solve(text, name="cities.tsp", **options):
    Path(name).write_text(text, encoding="utf-8")
    return tour(name, **{"evaluations": 2000, **options})


@given(st.integers(4, 12), st.integers(0, 10**6), st.booleans())
def test_a_moves_delta_is_the_change_in_length_and_it_can_be_undone(count, seed, guided):
    random = np.random.default_rng(seed)
    distances = (half := random.random((count, count))) + half.T
    space = Space(objective.problem(distances)[1] if guided else Permutation(count))
    at = Position(space.genes, space.near, random.permutation(count) + 0.0, np.zeros(count, int))
    locate(at)
    draws = stream(seed)
    for _ in range(30):
        start, move = at.point.copy(), random_move(at, 0.0, draws)
        promised = objective.change(start, move, distances)
        make(at, move)
        actual = objective.length(at.point, distances) - objective.length(start, distances)
        assert math.isnan(promised) or promised == pytest.approx(actual, abs=1e-9)
        assert at.place.tolist() == at.point.argsort().tolist() != start.argsort().tolist()
        unmake(at, move, 0.0)
        assert (at.point == start).all()
        make(at, move)


@pytest.mark.parametrize("algo", ALGORITHMS)
def test_each_algorithm_matches_brute_force(algo):
    points = np.random.default_rng(1).random((7, 2))
    rounds = ((0, *rest, 0) for rest in itertools.permutations(range(1, 7)))
    shortest = min(np.hypot(*np.diff(points[list(order)], axis=0).T).sum() for order in rounds)
    found = tour(points, algo, evaluations=6000)
    assert found.length == pytest.approx(shortest)
    assert sorted(found.tour) == [1, 2, 3, 4, 5, 6, 7]


def test_a_shuffled_grid_is_toured_in_unit_steps():
    points = np.random.default_rng(0).permutation(list(itertools.product(range(8), repeat=2)))
    assert tour(points).length == 64


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_explicit_layout(layout):
    head = HEAD.format(4, "EXPLICIT") + f"EDGE_WEIGHT_FORMAT: {layout}\nEDGE_WEIGHT_SECTION\n"
    found = solve(head + LAYOUTS[layout])
    assert (found.cities.distances == MATRIX).all()
    assert (found.length, found.tour) == (18, [1, 2, 3, 4])


@pytest.mark.parametrize(
    ("metric", "other", "distance"),
    [
        ("EUC_2D", "1.5 2", 3),  # 2.5 rounds up, where NumPy would round to even.
        ("EUC_2D", "1 1", 1),
        ("CEIL_2D", "1 1", 2),
        ("ATT", "10 30", 10),
        ("ATT", "10 31", 11),
        ("GEO", "0 1.30", 167),  # A degree and a half of the equator is 166.99 km.
        ("GEO", "-0.30 0", 56),
    ],
)
def test_distances_are_rounded_as_tsplib_defines(metric, other, distance):
    assert solve(PAIR.replace("EUC_2D", metric).replace("3 4", other)).length == 2 * distance


@pytest.mark.parametrize(
    "text",
    [PAIR.lower(), PAIR.replace(":", " : ").replace("\n", " \r\n\n"), "\ufeff" + PAIR[:-5]],
)
def test_tsplib_as_people_save_it(text):
    assert solve(text).length == 10


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2 3 4\n", "", "lists 1 cities, but its DIMENSION is 2"),
        ("3 4", "3 four", "line 7"),
        ("3 4", "3 nan", "line 7"),
        ("3 4", "3", "line 7: a city needs"),
        ("2 3 4", "1 3 4", "once each"),
        ("TYPE: TSP", "TYPE: ATSP", "symmetric"),
        ("EUC_2D", "XRAY1", "must be one of"),
        ("DIMENSION: 2", "DIMENSION: 999999999", "--max-cities"),
        ("DIMENSION: 2", "", "DIMENSION"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(old, new, message):
    with pytest.raises(InputError, match=message):
        solve(PAIR.replace(old, new))


@pytest.mark.parametrize(
    ("text", "visits"),
    [
        ("City;Y;X;people\na;0;0;5\nb;1,5;2;6\nc;0;2;7\nd;1,5;0;9\n", ["a", "c", "b", "d"]),
        ("0 0\n2 1.5\n2 0\n0 1.5\n", [1, 3, 2, 4]),
        ("1,0,0\n2,2,1.5\n3,2,0\n4,0,1.5\n", [1, 3, 2, 4]),
        ("id,east,north\n7,0,0\n9,2,1.5\n3,2,0\n5,0,1.5\n", [7, 3, 9, 5]),
    ],
)
def test_a_table_of_points(text, visits):
    found = solve(text, "points.csv")
    assert (found.length, found.tour) == (7, visits)


def test_latitudes_and_longitudes_give_kilometres():
    equator = pd.DataFrame({"lat": 0, "Longitude": [0, 180, 90, -90]})
    assert tour(equator, evaluations=500).length == pytest.approx(2 * math.pi * 6371, rel=1e-4)


def test_columns_that_could_be_any_two_are_not_guessed():
    with pytest.raises(InputError, match="Name those with the coordinates"):
        solve("a,b,c\n5,1,2\n3,9,4\n7,7,7\n", "points.csv")


def test_the_report_draws_the_tour_and_keeps_names_as_text():
    text = "name,x,y\n=1+1,0,0\n<b>,2,1\nc,2,0\n$d$,0,1\n"
    found = solve(text, "points.csv", algo="anneal,ga", seed=3, out="run")
    assert found._repr_html_().startswith("<iframe")
    assert '"seed": 3' in Path("run/run.json").read_text()
    assert "&lt;b&gt;" in Path("run/tour.svg").read_text()
    assert "'=1+1,2" in Path("run/tour.csv").read_text()
    assert "--algo=anneal,ga" in Path("run/report.html").read_text()


@pytest.mark.skipif(not MAPS.is_dir(), reason="needs the shared data")
@pytest.mark.parametrize(
    ("name", "optimum"),
    [("gr17", 2085), ("ulysses22", 7013), ("bayg29", 1610), ("att48", 10628), ("berlin52", 7542)],
)
def test_published_optima(name, optimum):
    assert tour(MAPS / f"{name}.tsp").length == optimum
