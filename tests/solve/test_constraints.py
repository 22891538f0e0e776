import hashlib
import itertools
import random
from operator import lt, ne
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from gumption import InputError
from gumption.solve import Constraints, colouring, queens, sudoku
from gumption.solve.constraints import model
from gumption.solve.constraints.grids import read_puzzles
from gumption.solve.constraints.running import ALGORITHMS
from gumption.solve.constraints.tabu import TabuSearch

DATA = Path(__file__).parents[3] / "shared/data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs the shared data")

SOLVED = "".join(str((3 * row + row // 3 + at) % 9 + 1) for row in range(9) for at in range(9))
PUZZLE = "".join("." if cell % 4 == 0 or 27 <= cell < 36 else d for cell, d in enumerate(SOLVED))
ROWS = [PUZZLE[first : first + 9] for first in range(0, 81, 9)]


def random_problem(seed):
    """A problem, its domains, and its constraints as plain tests of a whole assignment."""
    draw = random.Random(seed)
    domains = {name: draw.sample(range(-2, 3), draw.randint(2, 4)) for name in "abcdef"}
    problem, tests = Constraints(domains), []
    for _ in range(draw.randint(0, 5)):
        names, kind = draw.sample("abcdef", draw.randint(1, 4)), draw.randrange(3)
        numbers, limit = [draw.randint(-2, 2) for _ in names], draw.randint(-2, 2)

        def holds(*values, kind=kind, numbers=numbers, limit=limit):
            if kind == 0:
                return len(set(np.add(values, numbers))) == len(values)
            if kind == 1:
                return limit <= np.dot(values, numbers) <= limit + 2
            return hash((*values, limit)) % 4

        if kind == 0:
            problem.all_different(names, numbers)
        elif kind == 1:
            problem.total(dict(zip(names, numbers, strict=True)), at_least=limit, at_most=limit + 2)
        else:
            problem.require(holds, *names)
        tests.append((holds, names))
    return problem, domains, tests


@pytest.mark.parametrize("largest_table", [0, 1000], ids=["asked", "listed"])
def test_every_algorithm_agrees_with_brute_force(largest_table, monkeypatch):
    monkeypatch.setattr(model, "_LARGEST_TABLE", largest_table)
    counts = []
    for seed in range(120):
        problem, domains, tests = random_problem(seed)
        every = (
            dict(zip(domains, row, strict=True)) for row in itertools.product(*domains.values())
        )
        wanted = [each for each in every if all(f(*map(each.get, names)) for f, names in tests)]
        counts.append(len(wanted))
        for algo in ALGORITHMS:
            listed = problem.all(algo=algo).solutions
            assert sorted(map(str, listed)) == sorted(map(str, wanted))
            assert problem.count(algo=algo).count == len(wanted)
            assert problem.solve(algo=algo).solution in (wanted or [None])
        assert problem.count({"a": 1}).count == sum(each["a"] == 1 for each in wanted)
        assert len(problem.solve(most=7).solutions) == min(7, len(wanted))
    assert 10 < counts.count(0) < 60


def test_sums_with_negative_values():
    for add in (lambda p: p.total("ab", 0), lambda p: p.require(lambda a, b: a + b == 0, *"ab")):
        add(problem := Constraints(dict.fromkeys("ab", (-1, 0, 1))))
        assert problem.count().count == 3


def test_ac3_alone_orders_a_chain():
    problem = Constraints(dict.fromkeys("abc", range(1, 6)))
    problem.require(lambda c: c != 5, "c")
    problem.require(lt, "a", "b")
    problem.require(lt, "b", "c")
    assert problem.narrow() == {"a": [1, 2], "b": [2, 3], "c": [3, 4]}
    assert problem.narrow({"a": 2}) == {"a": [2], "b": [3], "c": [4]}
    assert problem.narrow({"a": 3}) is problem.narrow({"a": 99}) is None


def test_the_least_constraining_value_and_the_highest_degree_come_first():
    problem = Constraints({"leaf": range(3), "hub": (2, 1, 0), "other": range(3)})
    problem.require(lambda hub, leaf: hub <= leaf, "hub", "leaf")
    problem.require(lambda hub, other: hub <= other, "hub", "other")
    assert [problem.solve(algo=algo).solution["hub"] for algo in ("mrv", "lcv")] == [2, 0]


def test_independent_parts_are_counted_apart():
    problem = Constraints(dict.fromkeys(range(200), "rgb"))
    for first in range(0, 200, 2):
        problem.require(ne, first, first + 1)
    assert (problem.count().count, problem.count().parts) == (6**100, 100)
    some = problem.all(limit=50)
    assert (some.status, len({str(each) for each in some.solutions})) == ("limit", 50)
    problem.all_different([196, 197, 198, 199])
    assert problem.count().status == "unsolvable"


def test_send_more_money():
    problem = Constraints(dict.fromkeys("SENDMORY", range(10)))
    problem.all_different("SENDMORY")
    problem.require(bool, "M")
    weights = {"S": 1000, "E": 91, "N": -90, "D": 1, "M": -9000, "O": -900, "R": 10, "Y": -1}
    problem.total(weights, 0)
    [found] = problem.all().solutions
    assert "".join(str(found[letter]) for letter in "MONEY") == "10652"


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda p: p.require(lt, "a", "bb"), "no variable called 'bb'"),
        (lambda p: p.all_different("aa"), "only once"),
        (lambda p: p.total("ab", 1), "whole values"),
        (lambda p: p.variables("a", [1]), "already"),
        (lambda p: p.variables("c", [[1]]), "hashable"),
        (lambda p: p.variables("c", itertools.count()), "max-size"),
    ],
)
def test_a_faulty_model_is_explained(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake(Constraints({"a": [1, 2], "b": [0.5]}, max_size=100))


def test_the_known_counts_of_queens():
    assert [queens(n, count=True).count for n in range(1, 10)] == [1, 0, 0, 2, 10, 4, 40, 92, 352]
    assert sorted(queens(4, all=True, out="run").solutions) == [[2, 4, 1, 3], [3, 1, 4, 2]]
    assert len(set(map(tuple, queens(9, all=True).solutions))) == 352
    assert queens(3).status == "unsolvable"
    stopped = queens(30, count=True, seconds=0.01)
    assert (stopped.status, stopped.count) == ("limit", None)


def test_two_hundred_queens():
    columns = np.array(queens(200).solution)
    assert [len(set(columns + slope * np.arange(200))) for slope in (0, 1, -1)] == [200] * 3


@pytest.mark.parametrize(
    "text",
    [
        PUZZLE,
        f"# Mine\r\n\r\n{PUZZLE.replace('.', '0')}  hard\r\n\r\n",
        f"quizzes,solutions\n{PUZZLE},{SOLVED}",
        "Grid 01\n" + "\n".join(ROWS),
        "\n".join(ROWS).replace(".", "-"),
        "\n".join(";".join(row).replace(".", "") for row in ROWS),
        "\r".join("".join(f"{cell}.0,".replace("..0", "") for cell in row) for row in ROWS),
        "\n+-----+---+\n".join(f"| {' '.join(row[:3])} | {' '.join(row[3:])} |" for row in ROWS),
    ],
)
def test_sudoku_as_people_write_it(text):
    Path("mine.txt").write_text(text, "utf-8-sig")
    assert sudoku("mine.txt").solutions == sudoku(text).solutions == [SOLVED]


def test_each_sudoku_is_said_to_have_one_solution_or_several_or_none():
    stuck = "12345678." + "........9" + "." * 63
    found = sudoku([PUZZLE, "." * 81, stuck, "11" + "." * 79], compare=True)
    assert (found.status, found.several) == ("unsolvable", [False, True, False, False])
    assert found.solutions[::2] == [SOLVED, None]
    assert found.notes[-1] == "Row 4: Row 1 has the digit 1 more than once."
    assert "several solutions" in sudoku(np.zeros((9, 9), int)).verdict


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("5" + "." * 8 + "5" + "." * 71, "Column 1 has the digit 5 more than once"),
        (PUZZLE[1:], "found 80"),
        (f"{PUZZLE}\n{PUZZLE[:-1]}z", "Line 2"),
        ("\n".join(ROWS[1:]), "has 8 rows"),
        ("missing.txt", "neither a Sudoku nor a file"),
    ],
)
def test_a_faulty_sudoku_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        sudoku(text)


def fewest_colours(graph):
    """By taking away one independent set after another."""
    sets = [frozenset(each) for each in nx.find_cliques(nx.complement(graph))]
    left, count = {frozenset(graph)}, 0
    while all(left):
        left, count = {each - taken for each in left for taken in sets}, count + 1
    return count


@pytest.mark.parametrize("algo", ALGORITHMS)
def test_colouring_agrees_with_covering(algo):
    graphs = [nx.gnp_random_graph(13, 0.3 + seed % 4 / 8, seed) for seed in range(30)]
    for graph in [*graphs, nx.mycielski_graph(4), nx.disjoint_union(*[nx.cycle_graph(5)] * 2)]:
        found, fewest = colouring(graph, algo=algo), fewest_colours(graph)
        assert (found.status, found.colours, found.optimal) == ("solved", fewest, True)
        assert all(found.colouring[one] != found.colouring[other] for one, other in graph.edges)
        assert colouring(graph, fewest - 1, algo).status == "unsolvable"
        assert colouring(graph, fewest, algo).colours == fewest


def test_at_the_limit_it_gives_honest_bounds():
    found = colouring(nx.mycielski_graph(8), seconds=0.05, out="run")
    assert (found.status, found.optimal) == ("limit", False)
    assert found.lower < 8 <= found.upper
    assert "--max-size" in colouring(nx.mycielski_graph(5), max_size=9).verdict


def test_dimacs_graphs():
    text = "c A triangle, and one apart.\r\nP EDGE 4 8\r\n\r\ne 1 2\r\ne 2 3\r\nE 3\t1\r\ne 4 4"
    (file := Path("a.col")).write_text(text)
    assert (colouring(file).colours, len(colouring(file).colouring)) == (3, 4)
    faults = {"e 4 4": "cut short", "3\t1": "line 6: expected", "4 8": "lacks the line"}
    for part, message in faults.items():
        file.write_text(text.replace(part, ""))
        with pytest.raises(InputError, match=message):
            colouring(file)


@needs_data
def test_hard_sudoku():
    found = sudoku(DATA / "puzzles/sudoku-top1465.txt")
    listed = "".join(f"{each}\n" for each in found.solutions)
    assert hashlib.sha256(listed.encode()).hexdigest().startswith("7eac397659b821c0")
    assert not any(found.several)


@needs_data
@pytest.mark.parametrize(
    ("name", "fewest"), [("myciel5", 6), ("queen6_6", 7), ("anna", 11), ("le450_5a", 5)]
)
def test_known_chromatic_numbers(name, fewest):
    found = colouring(DATA / f"logic/col/{name}.col")
    assert (found.colours, found.optimal) == (fewest, True)


def with_hidden_colouring(vertices, colours, density):
    graph = nx.gnp_random_graph(vertices, density, 0)
    graph.remove_edges_from([edge for edge in graph.edges if (edge[0] - edge[1]) % colours == 0])
    return graph


def test_tabu_search_finds_a_hidden_colouring():
    graph = with_hidden_colouring(150, 8, 0.6)
    found = colouring(graph, 8, algo="forward")
    assert (found.status, found.colours) == ("solved", 8)
    assert all(trial.ending == "undecided" for trial in found.trials)
    assert all(found.colouring[one] != found.colouring[other] for one, other in graph.edges)


def test_tabu_search_claims_nothing_that_cannot_be_done():
    ring = [{(vertex - 1) % 5, (vertex + 1) % 5} for vertex in range(5)]
    turns = TabuSearch(ring).without_last([1, 2, 1, 2, 3])
    assert list(itertools.islice(turns, 3)) == [None] * 3
    assert set(next(TabuSearch(ring).without_last([1, 2, 3, 2, 4]))) == {1, 2, 3}


def test_a_spreadsheets_empty_row_is_blanks_within_a_puzzle_and_nothing_between_puzzles():
    def rows(puzzle):
        return [",".join(puzzle[at : at + 9]).replace(".", "") for at in range(0, 81, 9)]

    def read(*lines):
        return [each.digits for each in read_puzzles("\n".join(lines))]

    empty, topless = "," * 8, "." * 9 + SOLVED[9:]
    assert read("Mine" + empty, empty, *[*rows(SOLVED), empty] * 9) == [SOLVED] * 9
    assert read("```", *rows(topless), "```") == [topless.replace(".", "0")]
    assert read(*rows(PUZZLE) * 9) == [PUZZLE.replace(".", "0")] * 9
    assert read(*[empty] * 9) == ["0" * 81]


def test_an_endless_range_is_refused():
    with pytest.raises(InputError, match="too many values"):
        Constraints({"a": range(10**30)})


def test_a_vertex_with_no_neighbours_gets_a_colour():
    found = colouring({"Victoria": ["New South Wales"], "Tasmania": []}).colouring
    assert (len(found), found["Tasmania"]) == (3, 1)


def test_a_count_of_queens_still_draws_one_board():
    assert queens(6, count=True, compare=True, out="run").solutions == []
    assert {file.name for file in Path("run").glob("*.png")} == {"board.png", "comparison.png"}


def test_a_full_disk_does_not_lose_the_answer(monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("csv.writer", full)
    with pytest.raises(OSError, match=r"(?s)No space.*Found 1 solution"):
        queens(6, out="run")
