"""The optimisers beside mlrose-ky, and tours against their known optima."""

import argparse
import math
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numba
import numpy as np
import optimize_problems as problems
from measuring import run_gumption, run_json, table, verdict

from gumption.optimize import Bits, Compiled, Permutation, minimize
from gumption.solve.tours import objective
from gumption.solve.tours.cities import straight_distances

OPTIMA = {"gr17": 2085, "ulysses22": 7013, "bayg29": 1610, "att48": 10628, "berlin52": 7542}
LARGE, LARGE_OPTIMUM = "pcb442", 50778
SEEDS, RATIO = 5, 10
_HERE = Path(__file__).resolve().parent


def tours(options: argparse.Namespace) -> Iterator[str]:
    def solve(name: str, *flags: object) -> dict[str, Any]:
        file = options.data.resolve() / f"maps/{name}.tsp"
        return run_gumption("solve", "tour", file, *flags)

    solve(LARGE, "--evaluations=10")  # Warms the cache.
    rows = []
    for name, optimum in {**OPTIMA, LARGE: LARGE_OPTIMUM}.items():
        seconds, allowed = (5, 0.02) if name == LARGE else (1, 0)
        for flags in ([], ["--seconds", seconds]):
            runs = [solve(name, "--seed", seed, *flags) for seed in range(SEEDS)]
            gaps = [run["length"] / optimum - 1 for run in runs]
            times = (f"{median(run[key] for run in runs):.2f}" for key in ("seconds", "wall"))
            budget = f"{seconds} s" if flags else "default"
            rows.append((name, budget, f"{max(gaps):.2%}", *times, verdict(max(gaps) <= allowed)))
    yield table(["Cities", "Budget", "Worst gap", "Search seconds", "Whole command", ""], rows)


@numba.njit
def four_peaks(bits: np.ndarray, data: np.ndarray) -> float:
    size, ones, zeros = len(bits), 0, 0
    while ones < size and bits[ones] == 1:
        ones += 1
    while zeros < size and bits[size - 1 - zeros] == 0:
        zeros += 1
    return -float(max(ones, zeros) + size * (min(ones, zeros) > math.ceil(data[0, 0] * size)))


@numba.njit
def knapsack(bits: np.ndarray, data: np.ndarray) -> float:
    """As mlrose defines it: an overfull sack is worth nothing."""
    weight = value = 0.0
    for item, bit in enumerate(bits):
        weight, value = weight + bit * data[0, item], value + bit * data[1, item]
    return -value if weight <= data[2, 0] else 0.0


def _problem(name: str, seed: int) -> tuple[Compiled, Any, Any]:
    """Compiled, as a plain Python function, and its space."""
    if name == "tour":
        distances = straight_distances(problems.cities(seed))
        compiled = Compiled(objective.length, objective.change, distances)
        return (
            compiled,
            lambda t: distances[t[:-1], t[1:]].sum() + distances[t[-1], t[0]],
            Permutation(problems.CITIES),
        )
    if name == "four peaks":
        compiled = Compiled(four_peaks, data=problems.PEAK_SHARE)
        return (
            compiled,
            lambda bits: four_peaks.py_func(bits.tolist(), compiled.data),
            Bits(problems.BITS),
        )
    weights, values = problems.knapsack(seed)
    capacity = math.ceil(problems.CAPACITY_SHARE * weights.sum())
    compiled = Compiled(knapsack, data=[weights, values, np.full(problems.ITEMS, capacity)])
    return (
        compiled,
        lambda bits: -(bits @ values) * (bits @ weights <= capacity),
        Bits(problems.ITEMS),
    )


def _time_to_reach(
    cost: float, cap: float, function: Any, space: Any, algo: str, seed: int
) -> float:
    """Annealing must know its budget, so that doubles until it suffices. Every try counts."""
    began, evaluations = time.perf_counter(), 1000 if algo == "anneal" else 10**9
    while time.perf_counter() - began < cap:
        limits = {"evaluations": evaluations, "seconds": cap, "target": cost + 1e-9, "seed": seed}
        if minimize(function, space, algo, **limits).status == "target":
            return time.perf_counter() - began
        evaluations *= 2
    return math.inf


def mlrose(options: argparse.Namespace) -> Iterator[str]:
    """Each algorithm against its namesake: the time to match the best that mlrose-ky reached."""
    rows = []
    for name in ("four peaks", "knapsack", "tour"):
        for algo in ("hill", "anneal", "ga", "mimic"):
            command = [options.peer_python, _HERE / "optimize_peer.py", name, algo, SEEDS]
            theirs, ratios = run_json(command)["runs"], []
            for seed, run in enumerate(theirs):
                *functions, space = _problem(name, seed)
                for function in functions:
                    minimize(function, space, algo, evaluations=500, seconds=9)
                cap = min(run["seconds"], 1)
                times = (_time_to_reach(run["cost"], cap, f, space, algo, seed) for f in functions)
                ratios.append([run["seconds"] / seconds for seconds in times])
            compiled, plain = np.median(ratios, axis=0)
            cost, seconds = (median(run[key] for run in theirs) for key in ("cost", "seconds"))
            sooner = f"{compiled:.0f}×, {verdict(compiled >= RATIO)}", f"{plain:.1f}×"
            rows.append((name, algo, f"{abs(cost):.0f}", f"{seconds:.2f}", *sooner))
    yield table(
        ["Problem", "Algorithm", "Its best", "Its seconds", "Compiled", "Plain Python"], rows
    )


PARTS = {"tours": tours, "mlrose": mlrose}
