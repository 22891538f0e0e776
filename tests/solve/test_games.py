import random
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gumption import InputError
from gumption.solve import CHANCE, ConnectFour, Pig, TicTacToe, best_move, connect4, play
from gumption.solve.games.classics import Turn

GAMES = Path(__file__).parents[3] / "shared/data/games"
EVERY = "minimax,pruning,ordering,alphabeta,expectiminimax"
LINES = [
    frozenset((x + step * dx, y + step * dy) for step in range(4))
    for x in range(1, 8)
    for y in range(6)
    for dx, dy in ((0, 1), (1, 0), (1, 1), (1, -1))
]


class Maze:
    """A random graph of states, which many lines of play share. Turns come in any order."""

    start = 0

    def __init__(self, seed):
        draw = random.Random(seed)
        self.players = [draw.choice([0, 1, CHANCE] if at else [0, 1]) for at in range(18)]
        self.ways = [draw.sample(range(at + 1, at + 7), draw.randint(1, 3)) for at in range(18)]
        self.prizes = {at: draw.randint(-3, 3) for at in range(18, 24)}

    def player(self, state):
        return self.players[state % 18]

    def moves(self, state):
        ways = self.ways[state]
        return {to: to / sum(ways) for to in ways} if self.player(state) is CHANCE else ways

    def play(self, state, move):
        return move

    def outcome(self, state):
        return self.prizes.get(state)

    def estimate(self, state):
        return state % 5 - 2

    def worth(self, state, depth):
        if state in self.prizes or not depth:
            return self.prizes.get(state, self.estimate(state))
        worths = {to: self.worth(to, depth - 1) for to in self.ways[state]}
        if self.player(state) is CHANCE:
            return sum(odds * worths[to] for to, odds in self.moves(state).items())
        return (min if self.player(state) else max)(worths.values())


@given(st.integers(0, 10**6))
def test_every_algorithm_agrees_with_the_definition(seed):
    game = Maze(seed)
    sign, worth = 1 - 2 * game.player(0), game.worth(0, 99)
    for attempt in best_move(game, algo=EVERY).attempts:
        found = attempt.to_json()
        assert (found["status"], sign * found["value"]) == ("solved", pytest.approx(worth))
        assert game.worth(found["best"], 99) == pytest.approx(worth)
    for attempt in best_move(game, algo="minimax,pruning,ordering", depth=3).attempts:
        assert sign * attempt.to_json()["value"] == pytest.approx(game.worth(0, 3))


def test_what_pruning_saves_in_tic_tac_toe():
    found = best_move(TicTacToe(), "X........", "minimax,pruning,ordering,alphabeta")
    nodes = [each.nodes for each in found.attempts]
    assert (found.best, found.value, nodes[0]) == (5, 0, 59_705)  # The whole tree after a corner.
    assert nodes[0] > 10 * max(nodes[1:])
    assert best_move(TicTacToe(), "XX.OO....").best == 3


def test_pig_to_ten_has_the_known_odds():
    found = best_move(Pig(10), algo="expectiminimax", depth=40)
    assert (1 + found.value) / 2 == pytest.approx(0.70942, abs=1e-4)  # Neller and Presser 2004.


def test_pig_holds_a_large_stake_unless_it_is_about_to_lose():
    assert best_move(Pig(), Turn(1, 0, 0, 10), depth=8).best == "roll"
    assert best_move(Pig(), Turn(1, 0, 0, 30), depth=8).best == "hold"
    assert best_move(Pig(), Turn(1, 30, 99, 30), depth=8).best == "roll"


def test_a_time_limit_keeps_the_deepest_search_that_finished():
    found = best_move(ConnectFour(), seconds=0.05)
    assert (found.status, found.exact, found.score) == ("limit", False, None)
    assert found.best in range(1, 8)
    assert best_move(ConnectFour(), algo="minimax", seconds=0.01).value is None
    stopped = connect4("4", seconds=0.01).to_json()
    assert (stopped["status"], stopped["score"]) == ("limit", None)
    assert stopped["range"][0] <= -1 <= stopped["range"][1]


def cells(moves):
    return [(int(column), moves[:at].count(column)) for at, column in enumerate(moves)]


def has_won(moves):
    own = frozenset(cells(moves)[-1::-2])
    return any(line <= own for line in LINES)


def plain_score(moves):
    @cache
    def score(own, other):
        taken = own | other
        tops = [(x, sum((x, y) in taken for y in range(6))) for x in range(1, 8)]
        grown = [own | {top} for top in tops if top[1] < 6]
        if any(line <= each for each in grown for line in LINES):
            return 21 - len(own)
        return max((-score(other, each) for each in grown), default=0)

    sides = frozenset(cells(moves)[::2]), frozenset(cells(moves)[1::2])
    return score(*(sides[::-1] if len(moves) % 2 else sides))


def quiet_game(seed, length):
    """Random moves, of which none wins or lets the other side win at once."""
    draw, moves, game = random.Random(seed), "", ConnectFour()
    state = game.start
    while len(moves) < length:
        ways = {move: game.play(state, move) for move in game.moves(state)}
        quiet = [move for move, to in ways.items() if len(set(game.tree.bounds(to))) == 2]
        move = draw.choice(quiet or [0])
        moves, state = (moves + str(move), ways[move]) if move else ("", game.start)
    return moves


def test_connect_four_agrees_with_a_plain_search():
    games = [quiet_game(seed, 30 + seed % 6) for seed in range(40)]
    found = connect4(games)
    assert found.score == list(map(plain_score, games))
    assert len(set(found.score)) > 4
    after = [f"{moves}{best}" for moves, best in zip(games, found.best, strict=True)]
    assert [-score for score in connect4(after).score] == found.score
    for moves, score in zip(games[:5], found.score, strict=False):
        assert {each.to_json()["value"] for each in connect4(moves, EVERY).attempts} == {score}


@pytest.mark.parametrize("seed", range(5))
def test_pruning_changes_no_estimate_in_connect_four(seed):
    attempts = connect4(quiet_game(seed, 3 * seed), EVERY, depth=6).attempts
    assert len({each.to_json()["value"] for each in attempts}) == 1
    assert attempts[0].nodes > 3 * attempts[3].nodes


def test_it_blocks_even_when_it_is_lost():
    assert connect4("41414", depth=1).best == connect4("41414", depth=9).best == 4
    lost = connect4("33442")  # Three in a row, open at both ends.
    assert lost.score == -18
    assert lost.best in (1, 5)


def test_only_a_real_board_reaches_the_kernel():
    for state in ("4453", 4453, -1, 2**70, ConnectFour.start + 2):
        with pytest.raises(InputError, match="did not come from play"):
            best_move(ConnectFour(), state)
    with pytest.raises(InputError, match="Column 0"):
        ConnectFour().play(ConnectFour.start, 0)


def test_a_finished_game_has_a_score_and_no_move():
    found = connect4("4 1 4 1 4 1 4")
    assert has_won("4141414")
    assert (found.score, found.best) == (-18, None)
    assert "X has won" in found.verdict


@pytest.mark.parametrize(
    "text", ["414141 18\n33442 -18", "moves;score\r\n414141;18\r\n\r\n33442;-18\r\n"]
)
def test_a_file_of_positions(text):
    Path("some.txt").write_text(text)
    found = connect4("some.txt", out="run")
    assert (found.score, found.matched) == ([18, -18], 2)
    assert "414141,18,4," in Path("run/positions.csv").read_text()


def test_the_report_plays_the_game_out():
    moves = quiet_game(3, 24)
    found = connect4(moves, out="run")
    assert has_won(moves + found.line) == bool(found.score)
    assert 22 - (len(moves + found.line) + 1) // 2 == abs(found.score) or not found.score
    assert "What pruning saves" in connect4(moves, compare=True)._repr_html_()


@pytest.mark.parametrize(
    ("position", "message"),
    [
        ("4480", "Move 3 is '8', but the columns go from 1 to 7"),
        ("11111112", "Move 7 is illegal: column 1 is full"),
        (["44", "41414142"], "Position 2: Move 8 is illegal: the game is already over"),
        ("44x", "neither a file nor"),
    ],
)
def test_illegal_moves(position, message):
    with pytest.raises(InputError, match=message):
        connect4(position)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"play": lambda state, move: [move]}, "hashable"),
        ({"moves": lambda state: []}, "has no moves"),
        ({"outcome": lambda state: "won" if state else None}, "not a finite number"),
        ({"player": lambda state: 2}, "not 0, 1 or CHANCE"),
        ({"player": lambda state: CHANCE if state else 0, "moves": lambda _: {1: 0.5}}, "add up"),
    ],
)
def test_a_faulty_game_is_explained(changes, message):
    vars(game := Maze(0)).update(changes)
    with pytest.raises(InputError, match=message):
        best_move(game)


@pytest.mark.parametrize("second", [False, True])
def test_the_engine_never_loses_at_tic_tac_toe(second):
    draw, said = random.Random(0), []
    for _ in range(8):
        match = play(
            "Tic-tac-toe", second=second, ask=lambda _: str(draw.randint(0, 9)), say=said.append
        )
        assert match.status in ("lost", "drawn")
    assert "'0' is not a legal move here." in said


def test_a_person_who_never_holds_loses_at_pig():
    assert play("pig", depth=2, seed=1, ask=lambda _: "R", say=len).status == "lost"
    assert play("connect4", ask=lambda _: "quit", say=len).status == "abandoned"


@pytest.mark.skipif(not GAMES.is_dir(), reason="needs the shared data")
@pytest.mark.parametrize("name", ["L3_R1", "L2_R1", "L1_R1"])
def test_ponss_positions(name):
    assert connect4(GAMES / f"Test_{name}").matched == 1000


def test_what_cannot_be_a_files_name_is_refused():
    with pytest.raises(InputError, match="neither a file nor"):
        connect4("a" * 300)
