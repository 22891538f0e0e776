"""Simulated inputs for timing `solve`, `study`, `predict`, `audit`, `baskets` and `ngram`.

`play` is left out, since it waits for a person.
"""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from jobs import Call, Job

from gumption import solve, study
from gumption.fairness.example import loan_book

_INKALA = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."


def _random() -> np.random.Generator:
    return np.random.default_rng(11)


def _written(file: Path, lines: Iterable[str]) -> tuple[Path]:
    file.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return (file,)


def _spaced(rows: Iterable[Iterable[object]]) -> list[str]:
    return [" ".join(map(str, row)) for row in rows]


def _tiles(folder: Path, large: bool) -> Call:
    side, random = 4 if large else 3, _random()
    while True:
        [board] = _spaced([random.permutation(side**2)])
        if solve.tiles(board, "bfs", limit=1).status != "unsolvable":
            return Call(f"{side} by {side}, shuffled", (board,))


def _grid(folder: Path, large: bool) -> Call:
    side = 3200 if large else 100
    cells = np.where(_random().random((side, side)) < 0.25, "@", ".")
    cells[:9, :9] = cells[-9:, -9:] = "."
    file = _written(folder / "rubble.map", map("".join, cells.tolist()))
    return Call(f"{side:,} by {side:,}", file, {"start": "0,0", "goal": f"{side - 1},{side - 1}"})


def _route(folder: Path, large: bool) -> Call:
    count = 500_000 if large else 1000
    edges = _random().integers(1, (count // 5, count // 5, 100), (count, 3)).tolist()
    rows = (f"town {one},town {other},{km}" for one, other, km in edges)
    ends = {"start": f"town {edges[0][0]}", "goal": f"town {edges[-1][1]}"}
    return Call(f"{count:,} edges", _written(folder / "roads.csv", ["from,to,km", *rows]), ends)


def _cycles(folder: Path, large: bool) -> Call:
    count = 500_000 if large else 1000
    edges = _spaced(_random().integers(count // 10, size=(count, 2)).tolist())
    file = _written(folder / "links.txt", edges)
    return Call(f"{count:,} edges", file, {"max_length": 4})


def _tour(folder: Path, large: bool) -> Call:
    count = 1000 if large else 50
    points = np.column_stack([np.arange(count) + 1, _random().integers(10_000, size=(count, 2))])
    header = f"DIMENSION: {count}", "EDGE_WEIGHT_TYPE: EUC_2D", "NODE_COORD_SECTION"
    return Call(f"{count:,} cities", _written(folder / "cities.tsp", [*header, *_spaced(points)]))


def _path(folder: Path, large: bool) -> Call:
    count, random = 3000 if large else 30, _random()
    side = 3 * count**0.5
    corners = random.uniform(2, side - 2, (count, 1, 1, 2)) + random.uniform(
        -1, 1, (count, 1, 3, 2)
    )
    scene = {"type": "MultiPolygon", "coordinates": corners[:, :, [0, 1, 2, 0]].tolist()}
    ends = {"start": "0,0", "goal": f"{side},{side}", "radius": 0.1}
    return Call(f"{count:,} obstacles", _written(folder / "scene.json", [json.dumps(scene)]), ends)


def _connect4(folder: Path, large: bool) -> Call:
    game, random, positions = solve.ConnectFour(), _random(), []
    while len(positions) < (1000 if large else 1):
        state, moves = game.start, ""
        while game.outcome(state) is None and len(moves) < 14:
            moves += str(move := int(random.choice(game.moves(state))))
            state = game.play(state, move)
        positions += [moves] * (game.outcome(state) is None)
    size = f"{len(positions):,} of 14 moves"
    return Call(size, _written(folder / "positions.txt", positions))


def _sudoku(folder: Path, large: bool) -> Call:
    """One hard puzzle, with its digits, bands, rows, stacks and columns shuffled."""
    count, random = 5000 if large else 1, _random()
    cells = np.array(list(_INKALA.replace(".", "0")), int).reshape(9, 9)

    def order() -> list[int]:
        return [3 * band + line for band in random.permutation(3) for line in random.permutation(3)]

    shuffled = (
        np.append(0, random.permutation(9) + 1)[cells[order()][:, order()]] for _ in range(count)
    )
    lines = ("".join(map(str, each.ravel())) for each in shuffled)
    return Call(f"{count:,} hard", _written(folder / "puzzles.txt", lines))


def _queens(folder: Path, large: bool) -> Call:
    size = 500 if large else 8
    return Call(f"{size} queens", (size,))


def _colouring(folder: Path, large: bool) -> Call:
    """Four colours will do, since no edge joins two vertices that are equal modulo 4."""
    count = 10_000 if large else 100
    pairs = _random().integers(1, count + 1, (4 * count, 2)).tolist()
    edges = [f"e {one} {other}" for one, other in pairs if (one - other) % 4]
    file = _written(folder / "graph.col", [f"p edge {count} {len(edges)}", *edges])
    return Call(f"{count:,} vertices", file, {"colours": 4})


def _prove(folder: Path, large: bool) -> Call:
    count, random = 10_000 if large else 20, _random()
    facts = [f"Parent(P{random.integers(child)}, P{child})" for child in range(1, count + 1)]
    rules = "Parent(x, y) -> Ancestor(x, y)", "Parent(x, y) & Ancestor(y, z) -> Ancestor(x, z)"
    file = _written(folder / "family.txt", [*facts, *rules, f"prove: Ancestor(P0, P{count})"])
    return Call(f"{count:,} facts", file)


def _sat(folder: Path, large: bool) -> Call:
    variables, count = (200_000, 500_000) if large else (100, 420)
    random = _random()
    clauses = random.integers(1, variables + 1, (count, 3)) * random.choice((-1, 1), (count, 3))
    lines = _spaced(np.pad(clauses, ((0, 0), (0, 1))).tolist())
    file = _written(folder / "random.cnf", [f"p cnf {variables} {count}", *lines])
    return Call(f"{count:,} clauses", file)


def _loans(folder: Path, rows: int) -> tuple[Path]:
    loan_book(rows).to_csv(file := folder / f"loans-{rows}.csv", index=False)
    return (file,)


def _study(folder: Path, large: bool) -> Call:
    rows = 50_000 if large else 500
    return Call(f"{rows:,} rows", _loans(folder, rows), {"target": "repaid"})


def _predict(folder: Path, large: bool) -> Call:
    rows = 500_000 if large else 500
    run = study.table(loan_book(1000), "repaid", out=folder / "study").run
    return Call(f"{rows:,} rows", (run, *_loans(folder, rows)))


def _audit(folder: Path, large: bool) -> Call:
    rows = 500_000 if large else 1000
    columns = {"group": ["sex", "region"], "decision": "approved", "truth": "repaid"}
    return Call(f"{rows:,} rows", _loans(folder, rows), columns)


def _drawn_by_rank(count: int, longest: int, kinds: int) -> Iterable[list[str]]:
    """Rows of words whose frequencies follow Zipf's law."""
    random = _random()
    sizes = random.integers(1, longest, count)
    words = ("w" + pd.Series(random.zipf(1.2, sizes.sum()) % kinds).astype(str)).tolist()
    return (words[end - size : end] for size, end in zip(sizes, sizes.cumsum(), strict=True))


def _baskets(folder: Path, large: bool) -> Call:
    count = 500_000 if large else 1000
    lines = map(",".join, _drawn_by_rank(count, 12, 2000))
    return Call(f"{count:,} baskets", _written(folder / "tills.csv", lines))


def _ngram(folder: Path, large: bool) -> Call:
    count = 200_000 if large else 1000
    lines = _spaced(_drawn_by_rank(count, 25, 50_000))
    return Call(f"{count:,} sentences", _written(folder / "text.txt", lines))


JOBS = [
    Job("solve tiles", "solve.tiles", _tiles),
    Job("solve grid", "solve.grid", _grid),
    Job("solve route", "solve.route", _route),
    Job("solve cycles", "solve.cycles", _cycles),
    Job("solve tour", "solve.tour", _tour),
    Job("solve path", "solve.path", _path),
    Job("solve connect4", "solve.connect4", _connect4),
    Job("solve sudoku", "solve.sudoku", _sudoku),
    Job("solve queens", "solve.queens", _queens),
    Job("solve colouring", "solve.colouring", _colouring),
    Job("solve prove", "solve.prove", _prove),
    Job("solve sat", "solve.sat", _sat),
    Job("study", "study.table", _study),
    Job("predict", "study.predict", _predict),
    Job("audit", "fairness.audit", _audit),
    Job("baskets", "study.baskets", _baskets),
    Job("ngram", "study.ngram", _ngram),
]
