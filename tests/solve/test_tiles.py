import itertools
import math
import random
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gumption import InputError
from gumption.core.files import cache_folder
from gumption.solve import tiles
from gumption.solve.puzzles import patterns
from gumption.solve.puzzles.boards import DIRECTIONS, Puzzle, parse_puzzle
from gumption.solve.puzzles.heuristics import HEURISTICS
from gumption.solve.puzzles.problem import pack, tiles_problem

HARDEST = "8 6 7 2 5 4 3 0 1"
KORF = Path(__file__).parents[3] / "shared" / "data" / "puzzles" / "korf100.txt"


@cache
def distances(goal, width):
    """Of every board that can reach the goal, by a plain breadth-first search."""
    found, boards = {goal: 0}, [goal]
    for board in boards:
        for direction in DIRECTIONS:
            *_, moved = Puzzle(board, goal, width).replay([direction])
            if moved not in found:
                found[moved] = found[board] + 1
                boards.append(moved)
    return found


def estimate(board, goal, width, heuristic):
    return tiles_problem(Puzzle(board, goal, width), heuristic, print).estimate(pack(board))


@pytest.mark.parametrize("algo", ["bfs", "ids", "ucs", "astar", "idastar"])
def test_the_hardest_eight_puzzle_takes_31_moves(algo):
    found = tiles(HARDEST, algo)
    assert (found.length, found.valid, found.optimal) == (31, True, True)
    assert found.generated <= math.factorial(9) // 2


@pytest.mark.parametrize("algo", ["dfs", "greedy", "ehc"])
def test_the_others_give_a_valid_plan_and_claim_no_more(algo):
    found = tiles(HARDEST, algo)
    assert (found.valid, found.optimal, found.length % 2) == (True, False, 1)


def test_weighted_a_star_keeps_within_its_factor_and_does_less():
    weighted, plain = (tiles(HARDEST, "astar", "manhattan", weight=w) for w in (1.5, None))
    assert 31 <= weighted.length <= 46
    assert weighted.generated < plain.generated / 2


def test_the_heuristics_on_a_board_worked_by_hand():
    # 3 and 1 are each two steps from home, and of 3, 2, 1 two must leave the row.
    board, goal = (3, 2, 1, 4, 5, 6, 7, 0, 8), (*range(1, 9), 0)
    assert [estimate(board, goal, 3, name) for name in HEURISTICS[:3]] == [3, 5, 9]


@pytest.mark.parametrize(
    ("goal", "width"),
    [
        ((1, 2, 3, 4, 5, 0), 3),
        ((5, 2, 0, 4, 1, 3), 2),
        ((0, 7, 1, 6, 2, 5, 3, 4), 4),
        ((1, 2, 3, 0), 2),
        ((2, 0, 1), 3),
        ((2, 0, 1), 1),
    ],
)
def test_no_heuristic_overestimates_and_parity_tells_what_can_be_solved(goal, width):
    true = distances(goal, width)
    for board in random.Random(0).sample(sorted(true), min(len(true), 150)):
        guesses = [estimate(board, goal, width, name) for name in HEURISTICS]
        assert guesses[0] <= guesses[1] <= min(guesses[2:]) <= max(guesses) <= true[board]
    for board in itertools.islice(itertools.permutations(goal), 800):
        assert Puzzle(board, goal, width).is_solvable == (board in true)


@given(st.permutations(range(9)), st.permutations(range(9)))
def test_every_heuristic_finds_the_same_length_for_any_goal(board, goal):
    found = tiles(board, "astar,idastar", "manhattan,conflict,pdb", goal=goal)
    assert len({attempt.length for attempt in found.attempts}) == 1
    assert found.valid == (found.status == "solved")


@pytest.mark.parametrize(("height", "width"), [(4, 4), (5, 5), (2, 5), (5, 3)])
def test_larger_boards(height, width):
    goal, draw = (*range(1, height * width), 0), random.Random(1)
    board = goal
    for _ in range(60):
        *_, board = Puzzle(board, goal, width).replay([draw.choice(list(DIRECTIONS))])
    found = tiles(board, "astar,idastar", "manhattan,conflict", width=width)
    assert found.valid
    assert {attempt.length for attempt in found.attempts} == {found.length} != {0}


@pytest.mark.skipif(not KORF.exists(), reason="needs the shared data")
def test_some_of_korfs_fifteen_puzzles():
    for _, *board, length in np.loadtxt(KORF, int)[::20].tolist():
        assert tiles(board, goal=range(16)).length == length


def test_a_damaged_database_is_built_again():
    before = tiles(HARDEST, heuristic="pdb").generated
    patterns._loaded.clear()
    (cache_folder() / "patterns-3-3-8.safetensors").write_bytes(b"torn")
    assert tiles(HARDEST, heuristic="pdb").generated == before


def test_statuses():
    unsolvable, stopped = tiles("1 8 7 4 3 2 6 5 0"), tiles(HARDEST, "bfs", limit=1000)
    assert (unsolvable.status, unsolvable.generated, unsolvable.valid) == ("unsolvable", 0, False)
    assert str(unsolvable).startswith("Unsolvable")
    assert (stopped.status, stopped.to_json()["length"]) == ("limit", None)
    assert (tiles("1 2 3 0").length, tiles("1 2 3 0").valid) == (0, True)


def test_the_replay_rejects_a_plan_that_stops_short():
    found = tiles("1 2 3 4 5 6 0 7 8")
    assert (found.plan, found.moved) == (["right", "right"], [7, 8])
    assert not replace(found, attempts=[replace(found.best, path=found.best.path[:2])]).valid


@pytest.mark.parametrize(
    "typed",
    [
        "8,6,7,2,5,4,3,0,1",
        "867254301",
        "867/254/3_1",
        " 8 6 7\r\n2 5 4\r\n3 x 1\r\n",
        "[[8, 6, 7], [2, 5, 4], [3, 0, 1]]",
        "8;6;7;2;5;4;3;0;1",
        np.array([[8, 6, 7], [2, 5, 4], [3, 0, 1]]),
        (8, 6, 7, 2, 5, 4, 3, None, 1),
    ],
)
def test_boards_as_people_type_them(typed):
    assert parse_puzzle(typed, None, None) == parse_puzzle(HARDEST, None, 3)


@pytest.mark.parametrize(
    ("board", "options", "message"),
    [
        ("1 2 2 0", {}, "cell 3: tile 2 appears twice"),
        ("1 2 3 4", {}, "cell 4: there is no tile 4"),
        ("1 2 q 0", {}, "cell 3: 'q'"),
        ("1 2 3 4 5 0", {}, "--width"),
        ("1 2 3 / 4 0", {}, "row 2"),
        ("1 2 3 4 5 0", {"width": 4}, "rows of 4"),
        ("1 2 3 4 5 0", {"width": 6}, "5 by 5"),
        ("1 2 / 3 0", {"width": 4}, "disagree"),
        ("", {}, "0 cells"),
        ("1 2 3 0", {"goal": "1 2 0"}, "the goal has 3"),
        ("1 2 3 0", {"algo": "bfs", "heuristic": "pdb"}, "no heuristic"),
        ("1 2 3 0", {"heuristic": "manhatan"}, "manhattan"),
    ],
)
def test_a_malformed_board_is_refused(board, options, message):
    with pytest.raises(InputError, match=message):
        tiles(board, **options)


def test_a_comparison_charts_every_algorithm_and_heuristic():
    found = tiles("4 1 3 7 2 6 0 5 8", compare=True)
    assert (len(found.attempts), found.length) == (20, 6)
    assert (found.run / "comparison.png").exists()
    assert (found.run / "plan.csv").read_text().splitlines()[-1].endswith("1 2 3 4 5 6 7 8 0")
