"""mlrose-ky on one problem with one algorithm, for several seeds. Prints one JSON line.

It is charged only for the iterations up to the one at which it first reached its best.
"""

import json
import sys
import time

import mlrose_ky as mlrose
import numpy as np
import optimize_problems as problems

STEPS, GENERATIONS, MODELS = 20_000, 60, 20
TEMPERATURES = {"four peaks": (1, 0.1), "knapsack": (30, 1), "tour": (20, 0.5)}


def build(name: str, seed: int) -> mlrose.DiscreteOpt:
    if name == "four peaks":
        return mlrose.DiscreteOpt(problems.BITS, mlrose.FourPeaks(problems.PEAK_SHARE))
    if name == "knapsack":
        fitness = mlrose.Knapsack(*problems.knapsack(seed), problems.CAPACITY_SHARE)
        return mlrose.DiscreteOpt(problems.ITEMS, fitness)
    return mlrose.TSPOpt(problems.CITIES, coords=list(map(tuple, problems.cities(seed))))


def run(name: str, algo: str, seed: int) -> dict[str, float]:
    problem = build(name, seed)
    shared = {"max_attempts": STEPS, "curve": True, "random_state": seed + 1}
    began = time.perf_counter()
    if algo == "hill":
        curve = mlrose.random_hill_climb(problem, max_iters=STEPS, **shared)[2]
    elif algo == "anneal":
        hot, cold = TEMPERATURES[name]
        schedule = mlrose.GeomDecay(hot, (cold / hot) ** (1 / STEPS), cold)
        curve = mlrose.simulated_annealing(problem, schedule, max_iters=STEPS, **shared)[2]
    elif algo == "ga":
        curve = mlrose.genetic_alg(problem, max_iters=GENERATIONS, **shared)[2]
    else:
        problem.set_mimic_fast_mode(True)
        curve = mlrose.mimic(problem, max_iters=MODELS, **shared)[2]
    seconds = time.perf_counter() - began
    costs = np.asarray(curve)[:, 0] * (1 if name == "tour" else -1)
    return {"cost": costs.min(), "seconds": seconds * (costs.argmin() + 1) / len(costs)}


if __name__ == "__main__":
    name, algo, seeds = sys.argv[1:]
    print(json.dumps({"runs": [run(name, algo, seed) for seed in range(int(seeds))]}))
