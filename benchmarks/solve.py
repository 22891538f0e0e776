"""Search, cycles and Blackjack beside their peers."""

import argparse
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import networkx as nx
import numpy as np
import solve_problems as problems
import solve_reasoning
from measuring import ratio, run_gumption, run_json, run_peer, table, verdict
from solve_problems import best_time

import gumption
from gumption import solve

_MAPS = ("arena", "orz100d", "maze512-32-9", "Berlin_2_1024")
_QUERIES = 50
_KORF = """
import json, sys, time, numpy, gumption
began = time.perf_counter()
gumption.solve.tiles(range(16), goal=range(16))
built = time.perf_counter()
rows = numpy.loadtxt(sys.argv[1], int)
found = [gumption.solve.tiles(row[1:-1], goal=range(16)) for row in rows]
right = sum(each.valid and each.length == row[-1] for each, row in zip(found, rows))
print(json.dumps({"building": built - began, "solving": time.perf_counter() - built,
                  "right": int(right), "sum": sum(each.length for each in found)}))
"""
_peer = partial(run_peer, "solve_peers.py")


def tiles(options: argparse.Namespace) -> Iterator[str]:
    rows = []
    for algo, their_name in (("astar", "a*"), ("idastar", "ida*"), ("bfs", "bfs")):
        theirs = _peer(options, "sliding", their_name)
        for heuristic in [None] if algo == "bfs" else ["manhattan", "conflict"]:
            ours = best_time(partial(solve.tiles, problems.HARDEST, algo, heuristic), 7)
            peer = theirs[heuristic or "none"]
            times = f"{1000 * ours:.2f}", f"{1000 * peer:,.0f}"
            rows.append((algo, heuristic or "", *times, ratio(peer, ours, 50)))
    yield table(["Algorithm", "Heuristic", "Gumption, ms", "slidingpuzzle, ms", "50×"], rows)
    board = " ".join(map(str, problems.HARDEST))
    for flags in ([], ["--algo=bfs"]):
        whole = median(run_gumption("solve", "tiles", board, *flags)["wall"] for _ in range(5))
        yield f"The whole command {flags}: {whole:.2f} s, and 1.5 s is {verdict(whole < 1.5)}."


def korf(options: argparse.Namespace) -> Iterator[str]:
    command = [sys.executable, "-c", _KORF, options.data.resolve() / "puzzles/korf100.txt"]
    with TemporaryDirectory() as cache:
        run = run_json(command, {"GUMPTION_CACHE": cache}, weigh=True)
    limits = {"solving": 60, "building": 120, "megabytes": 1000}
    met = run["right"] == 100 and all(run[name] <= most for name, most in limits.items())
    figures = ", ".join(f"{name} {run[name]:.1f}" for name in limits)
    yield f"{run['right']} optimal, with a sum of {run['sum']:,}; {figures}: {verdict(met)}."


def scenarios(options: argparse.Namespace) -> Iterator[str]:
    rows = []
    for name in _MAPS:
        run = run_gumption("solve", "grid", options.data.resolve() / f"maps/{name}.map.scen")
        met = verdict(run["matched"] == run["problems"])
        rows.append((name, run["problems"], run["matched"], f"{run['wall']:.1f}", met))
    yield table(["Map", "Problems", "Optimal", "Whole command, s", ""], rows)


def grids(options: argparse.Namespace) -> Iterator[str]:
    """One query at a time, with nothing worked out beforehand, on 4 neighbours."""
    rows = []
    for name in _MAPS:
        file = options.data / f"maps/{name}.map"
        area, ends = (
            solve.read_map(file),
            np.loadtxt(f"{file}.scen", int, skiprows=1, usecols=range(4, 8)),
        )
        ends = ends[:: len(ends) // _QUERIES][:_QUERIES].reshape(-1, 2, 2)

        def lengths(area: Any = area, ends: Any = ends) -> list[float]:
            return [solve.grid(area, *pair, neighbours=4).length for pair in ends.tolist()]

        with TemporaryDirectory() as folder:
            np.savez(arrays := Path(folder, "map.npz"), passable=area.passable, ends=ends)
            theirs = _peer(options, "grids", str(arrays))
        assert lengths() == theirs["lengths"]
        ours, times = best_time(lengths, 1), theirs["seconds"]
        shown = (f"{1000 * each / _QUERIES:.3f}" for each in (ours, *times.values()))
        rows.append((name, *shown, ratio(min(times.values()), ours, 2)))
    yield table(["Map", "Gumption, ms a query", *times, "2× the fastest"], rows)


def cycles(options: argparse.Namespace) -> Iterator[str]:
    graphs = {
        "gnm(60, 150), seed 1": nx.gnm_random_graph(60, 150, 1, directed=True),
        "gnm(24, 95), seed 2": nx.gnm_random_graph(24, 95, 2, directed=True),
        "complete, 10 nodes": nx.complete_graph(10, nx.DiGraph),
        "gnm(3000, 3600), seed 3": nx.gnm_random_graph(3000, 3600, 3, directed=True),
    }
    rows = []
    for name, graph in graphs.items():
        theirs = _peer(options, "cycles", list(graph.edges))
        assert solve.cycles(graph, count=True).count == theirs["count"]
        counting = best_time(partial(solve.cycles, graph, count=True), 3)
        listing = best_time(partial(solve.cycles, graph, limit=0), 3)
        ratios = [("counting", counting), ("listing", listing), ("as lists", listing)]
        cells = (ratio(theirs[kind], ours, 3) for kind, ours in ratios)
        rows.append((name, f"{theirs['count']:,}", f"{counting:.3f}", f"{listing:.3f}", *cells))
    header = ["Graph", "Cycles", "Counting, s", "Listing, s"]
    yield table([*header, "3× counting", "3× its lazy views", "3× its lists"], rows)


def own(options: argparse.Namespace) -> Iterator[str]:
    rows = []
    for name, problem in problems.OWN.items():
        theirs, ours = _peer(options, "own", name), best_time(partial(solve.search, *problem), 3)
        assert solve.search(*problem).length == theirs["length"]
        times = f"{ours:.3f}", f"{theirs['seconds']:.2f}"
        rows.append((name, problem[-1], *times, ratio(theirs["seconds"], ours, 5)))
    yield table(["Problem", "Algorithm", "Gumption, s", "simpleai, s", "5×"], rows)


def blackjack(options: argparse.Namespace) -> Iterator[str]:
    theirs, rows = _peer(options, "blackjack", 50_000)["rate"], []
    with TemporaryDirectory() as folder:
        for algo in ("q-learning", "sarsa", "mc"):
            train = partial(gumption.train, "gumption/Blackjack-v0", algo, report=False)
            runs = [train(seed=seed, out=Path(folder, f"{algo}{seed}")) for seed in range(10)]
            rate = median(run.episodes / run.train_seconds for run in runs)
            gap = max(run.conduct.exact.gap for run in runs)
            within = f"{gap:.4f}, {verdict(gap <= 0.002)}"
            rows.append((algo, f"{rate:,.0f}", ratio(rate, theirs, 100), within))
    yield table(["Learner", "Episodes a second", f"100× {theirs:,.0f}", "Worst gap of 10"], rows)
    whole = median(run_gumption("blackjack")["wall"] for _ in range(3))
    yield f"13 configurations on 5 seeds, with the report: {whole:.1f} s, {verdict(whole <= 10)}."


PARTS = {part.__name__: part for part in (tiles, korf, scenarios, grids, cycles, own, blackjack)}
PARTS |= solve_reasoning.PARTS
