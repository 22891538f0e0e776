"""Games, constraints, logic and robot paths beside their peers. Times are processor time."""

import argparse
import hashlib
import math
import re
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial, reduce
from typing import Any

import numpy as np
import shapely
from measuring import ratio, run_peer, table, verdict
from solve_reasoning_peers import timed

from gumption import solve

_PONS = {"L3_R1": 1, "L2_R1": 1, "L2_R2": 1, "L1_R1": 1, "L1_R2": 10, "L1_R3": 100}
"""Each set, and one in how many of its positions is timed."""
_COLOURS = {"myciel3": 4, "myciel4": 5, "myciel5": 6, "queen5_5": 5, "queen6_6": 7}
_COLOURS |= {"anna": 11, "miles250": 8, "le450_5a": 5}
_PLANNERS = "visibility,voronoi,potential,prm"
_peer = partial(run_peer, "solve_reasoning_peers.py")


def _positions(options: argparse.Namespace, name: str, step: int) -> tuple[list[str], list[int]]:
    rows = (options.data / f"games/Test_{name}").read_text().splitlines()[::step]
    return [row.split()[0] for row in rows], [int(row.split()[1]) for row in rows]


def pons(options: argparse.Namespace) -> Iterator[str]:
    for name in _PONS:
        moves, scores = _positions(options, name, 50 if name == "L1_R3" else 1)
        right = sum(np.equal(solve.connect4(moves).score, scores))
        yield f"{name}: {right:,} of {len(moves):,} exact, {verdict(right == len(moves))}."


def connect4(options: argparse.Namespace) -> Iterator[str]:
    """Each side keeps its table through a set. We find a best move too."""
    solve.connect4(["4455366"])
    rows = []
    for name, step in _PONS.items():
        moves, scores = _positions(options, name, step)
        theirs, (found, ours) = (
            _peer(options, "bitbully", moves),
            timed(partial(solve.connect4, moves)),
        )
        assert found.score == theirs["scores"] == scores
        slower = ours / theirs["seconds"]
        times = f"{ours:.3f}", f"{theirs['seconds']:.3f}", f"{slower:.2f}×, {verdict(slower <= 3)}"
        rows.append((name, len(moves), *times))
    yield table(["Set", "Positions", "Gumption, s", "bitbully, s", "Within 3×"], rows)


def lookahead(options: argparse.Namespace) -> Iterator[str]:
    moves, rows = _positions(options, "L1_R2", 50)[0], []
    game = solve.ConnectFour()
    states = [reduce(game.play, map(int, each), game.start) for each in moves]
    solve.best_move(game, depth=1)
    for depth in (4, 6, 8):
        theirs = _peer(options, "easyai", moves, depth)["seconds"]
        ours = sum(timed(partial(solve.best_move, game, each, depth=depth))[1] for each in states)
        times = (f"{1000 * each / len(moves):,.2f}" for each in (ours, theirs))
        rows.append((depth, *times, ratio(theirs, ours, 100)))
    yield table(["Depth", "Gumption, ms a move", "easyAI", "100×"], rows)


def sudoku(options: argparse.Namespace) -> Iterator[str]:
    """We also prove that each solution is the only one. The peer does not."""
    file = options.data / "puzzles/sudoku-top1465.txt"
    solve.sudoku("." * 81)
    theirs, (found, ours) = (
        _peer(options, "cpsat", file.read_text().split()),
        timed(partial(solve.sudoku, file)),
    )
    digest = hashlib.sha256("".join(f"{each}\n" for each in found.solutions).encode()).hexdigest()
    assert digest.startswith("7eac397659b821c0")
    assert found.solutions == theirs["solutions"]
    times = f"{ours:.2f} s against CP-SAT's {theirs['seconds']:.1f} ({theirs['setting']})"
    yield f"All {len(found.solutions):,} right, in {times}: {ratio(theirs['seconds'], ours, 5)}."


def colouring(options: argparse.Namespace) -> Iterator[str]:
    solve.queens(4)
    rows = []
    for name, known in _COLOURS.items():
        found, seconds = timed(partial(solve.colouring, options.data / f"logic/col/{name}.col"))
        met = verdict(found.optimal and found.colours == known)
        rows.append((name, found.lower, found.upper, known, f"{seconds:.3f}", met))
    yield table(["Graph", "At least", "At most", "Known", "Seconds", ""], rows)


def logic(options: argparse.Namespace) -> Iterator[str]:
    rows = []
    for file in sorted(options.data.glob("logic/tptp/*.p")):
        follows = re.search(r"Status\s*: (Theorem|Unsat)", file.read_text())
        found, seconds = timed(partial(solve.prove, file, seconds=10))
        met = verdict(found.status == ("proved" if follows else "does-not-follow"))
        rows.append((file.name, found.status, f"{seconds:.3f}", met))
    for file in sorted(options.data.glob("logic/cnf/*.cnf")):
        answer, seconds = timed(partial(solve.sat, file))
        met = verdict(answer.status == "un" * file.name.startswith("uu") + "satisfiable")
        rows.append((file.name, answer.status, f"{seconds:.3f}", met))
    yield table(["Problem", "Status", "Seconds", ""], rows)


def _stars(count: int, random: np.random.Generator, largest: float) -> tuple[np.ndarray, int]:
    """Hexagons, often concave, in the cells of a grid; and its side. Past 0.5 they overlap."""
    side = math.ceil(count**0.5)
    angles = np.linspace(0, 2 * np.pi, 6, endpoint=False) + random.uniform(0, 0.8, (count, 6))
    cells = np.column_stack(divmod(random.permutation(side * side)[:count], side)) + 0.5
    rays = np.stack([np.cos(angles), np.sin(angles)], -1)
    return rays * random.uniform(0.1, largest, (count, 6, 1)) + cells[:, None], side


def visibility(options: argparse.Namespace) -> Iterator[str]:
    """From the corners' coordinates to a path across the world."""
    rows = []
    for count in (50, 500):
        stars, side = _stars(count, np.random.default_rng(count), 0.49)
        bounds, ends = (-1, -1, side + 1, side + 1), [(0, 0), (side, side - 1)]
        theirs = _peer(options, "extremity", stars.tolist(), bounds, ends)
        single = partial(solve.path, stars.tolist(), *ends, bounds=bounds)

        def whole(stars: Any = stars, bounds: Any = bounds, ends: Any = ends) -> Any:
            return solve.VisibilityGraph(solve.Scene(stars.tolist(), bounds=bounds)).path(*ends)

        assert math.isclose(single().length, theirs["length"], rel_tol=1e-9)
        times = [min(timed(each)[1] for _ in range(3)) for each in (single, whole)]
        cells = (f"{1000 * ours:.1f}, {ratio(theirs['seconds'], ours, 10)}" for ours in times)
        rows.append((6 * count, f"{1000 * theirs['seconds']:,.0f}", *cells))
    yield table(["Vertices", "extremitypathfinder, ms", "One path", "With the whole graph"], rows)


def planners(options: argparse.Namespace) -> Iterator[str]:
    endings, crossings, began = Counter[str](), 0, time.process_time()
    for seed in range(200):
        random = np.random.default_rng(seed)
        stars, side = _stars(int(random.integers(4, 60)), random, random.uniform(0.5, 1.1))
        solid, radius = shapely.union_all(shapely.polygons(stars)), 0.05 * (seed % 2)
        spots = random.uniform(0, side, (200, 2))
        start, goal, *_ = spots[shapely.distance(solid, shapely.points(spots)) > 0.06]
        for each in solve.path(stars, start, goal, _PLANNERS, radius=radius, seed=seed).attempts:
            endings[each.status] += 1
            if each.path is not None:
                crossings += shapely.LineString(each.path).intersects(solid.buffer(radius - 1e-9))
    counts = ", ".join(f"{count} {status}" for status, count in endings.items())
    took = f"{time.process_time() - began:.0f} s"
    yield f"{counts}, in {took}. {crossings} cross an obstacle: {verdict(not crossings)}."


PARTS = {
    part.__name__: part
    for part in (pons, connect4, lookahead, sudoku, colouring, logic, visibility, planners)
}
