"""The solvers' peers, in a process of their own. Prints one JSON line.

python solve_peers.py WORKLOAD ARGUMENT…
"""

import json
import sys
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import solve_problems as problems
from solve_problems import best_time


def sliding(algo: str) -> dict[str, Any]:
    """With each of its heuristics that we have too."""
    import slidingpuzzle as peer

    board = peer.from_iter(3, 3, problems.HARDEST)
    heuristics = {"manhattan": peer.manhattan_distance, "conflict": peer.linear_conflict_distance}
    if algo == "bfs":
        return {"none": best_time(partial(peer.search, board, algo), 1)}
    return {
        name: best_time(partial(peer.search, board, algo, heuristic=heuristic), 3)
        for name, heuristic in heuristics.items()
    }


def grids(arrays: str) -> dict[str, Any]:
    import pyastar2d
    import tcod

    passable, ends = (np.load(arrays)[name] for name in ("passable", "ends"))
    weights, pairs = np.where(passable, 1, np.inf).astype(np.float32), ends[:, :, ::-1].tolist()
    classic = tcod.path.AStar(passable.astype(np.int8), diagonal=0)
    graph = tcod.path.SimpleGraph(cost=passable.astype(np.int8), cardinal=1, diagonal=0)

    def with_pathfinder(start: list[int], goal: list[int]) -> int:
        finder = tcod.path.Pathfinder(graph)
        finder.add_root(start)
        return len(finder.path_to(goal)) - 1

    solvers = {
        "pyastar2d": lambda start, goal: len(pyastar2d.astar_path(weights, start, goal)) - 1,
        "tcod AStar": lambda start, goal: len(classic.get_path(*start, *goal)),
        "tcod Pathfinder": with_pathfinder,
    }
    seconds, lengths = {}, {}
    for name, solve in solvers.items():
        began = time.perf_counter()
        lengths[name] = [solve(*pair) for pair in pairs]
        seconds[name] = time.perf_counter() - began
    return {"seconds": seconds, "lengths": lengths["pyastar2d"]}


def cycles(edges: list[list[int]]) -> dict[str, Any]:
    """Its cycles are lazy views, so "listing" is timed both as those and as Python lists."""
    import rustworkx

    graph = rustworkx.PyDiGraph(multigraph=False)
    graph.extend_from_edge_list(list(map(tuple, edges)))
    return {
        "count": sum(1 for _ in rustworkx.simple_cycles(graph)),
        "counting": best_time(lambda: sum(1 for _ in rustworkx.simple_cycles(graph)), 3),
        "listing": best_time(lambda: list(rustworkx.simple_cycles(graph)), 3),
        "as lists": best_time(lambda: list(map(list, rustworkx.simple_cycles(graph))), 1),
    }


def own(name: str) -> dict[str, Any]:
    from simpleai import search

    start, is_goal, successors, heuristic, algo = problems.OWN[name]

    class Problem(search.SearchProblem):
        def actions(self, state: Any) -> list[Any]:
            return list(successors(state))

        def result(self, state: Any, action: Any) -> Any:
            return action[1]

        def cost(self, state: Any, action: Any, following: Any) -> float:
            return action[2]

    problem = Problem(start)
    problem.is_goal, problem.heuristic = is_goal, heuristic
    solve = {"astar": search.astar, "bfs": search.breadth_first, "ucs": search.uniform_cost}[algo]
    began = time.perf_counter()
    length = solve(problem, graph_search=True).cost
    return {"seconds": time.perf_counter() - began, "length": length}


def blackjack(episodes: int) -> dict[str, Any]:
    """Q-learning as plain Python has it, with no NumPy in the loop and no wrappers."""
    import random

    import gymnasium

    env, values = gymnasium.make("Blackjack-v1").unwrapped, defaultdict(lambda: [0.0, 0.0])
    env.reset(seed=0)
    began = time.perf_counter()
    for _ in range(episodes):
        (state, _), over = env.reset(), False
        while not over:
            own = values[state]
            action = random.randrange(2) if random.random() < 0.1 else int(own[1] > own[0])
            state, reward, over, _, _ = env.step(action)
            own[action] += 0.01 * (reward + (0 if over else max(values[state])) - own[action])
    return {"rate": episodes / (time.perf_counter() - began)}


if __name__ == "__main__":
    workloads = {each.__name__: each for each in (sliding, grids, cycles, own, blackjack)}
    print(json.dumps(workloads[sys.argv[1]](*json.loads(Path(sys.argv[2]).read_text()))))
