"""Annealing on the drones' orders of legs, for the soonest expected find.

The dispatcher is greedy, and leaves scraps that cost a detour later. Here a route is judged with
a simple model of the battery, so the result is only a script for the dispatcher to fly exactly.
A route lists the node at which each of its legs begins.
"""

import math
from typing import NamedTuple

import numpy as np

from gumption.core.draws import below, stream, uniform
from gumption.core.kernels import Array, helper, kernel
from gumption.rescue.planning.dispatch import SEARCH, TURNING, Problem
from gumption.rescue.planning.schedules import Scheduler
from gumption.rescue.planning.scoring import GIVING_UP

_WORK = 4e8  # Legs timed, in all. A count, not a time, so that a seed repeats.
_NEIGHBOURS, _LONGEST_RUN = 12, 30
_HEAT = 0.02  # Of what a typical leg's time costs.


class _Routes(NamedTuple):
    """The last two rows are drafts."""

    ends: Array
    sizes: Array
    worths: Array
    drone_of: Array
    place_of: Array
    """By leg."""


class _World(NamedTuple):
    problem: Problem
    craft: Array
    homeward: Array
    nearest_stop: Array
    neighbours: Array
    never: float
    """The time at which a person who is missed counts as found."""


def polished(scheduler: Scheduler, moves: Array, seed: int) -> Array:
    """A script in which each leg is flown once, by the drones that search in `moves`."""
    board, problem, craft = scheduler.board, scheduler.problem, scheduler.fresh_craft()
    flown, legs = moves[moves["kind"] == SEARCH], len(board.legs)
    searchers, owners = np.unique(flown["drone"], return_inverse=True)
    rest = np.setdiff1d(np.arange(legs), flown["node"] // 2)
    owners = np.append(owners, np.arange(len(rest)) % len(searchers))
    starts = np.append(flown["node"] ^ 1, 2 * rest)
    rows = len(searchers) + 2
    tables = np.zeros((rows, legs), int), np.zeros(rows, int), np.zeros(rows)
    routes = _Routes(*tables, np.zeros(legs, int), np.zeros(legs, int))
    for row in range(len(searchers)):
        routes.sizes[row] = len(own := starts[owners == row])
        routes.ends[row, : len(own)] = own
    count, last = min(_NEIGHBOURS, 2 * legs - 1), flown["time"].max()
    neighbours = problem.distances[: 2 * legs, : 2 * legs].argpartition(count)[:, :count].copy()
    stops = 2 * legs + problem.distances[2 * legs :].argmin(axis=0)
    never = GIVING_UP * min(problem.horizon, last)
    world = _World(problem, craft[searchers], scheduler.homeward, stops, neighbours, never)
    heat = _HEAT * (never if problem.horizon < math.inf else last) / len(flown)
    steps = int(min(_WORK / (2 * len(flown) / len(searchers) + 100), 20 * legs**2))
    _anneal(world, routes, steps, heat, stream(seed))
    script = np.full((len(craft), legs), -1)
    script[searchers] = np.where(np.arange(legs) < routes.sizes[:-2, None], routes.ends[:-2], -1)
    return script


@kernel
def _anneal(world: _World, routes: _Routes, steps: int, heat: float, random: Array) -> None:
    draft = len(world.craft)
    for drone in range(draft):
        routes.worths[drone] = _worth(world, routes, drone, drone)
        _adopt(routes, drone, drone)
    for step in range(steps):
        leg = below(random, len(routes.drone_of))
        one, after = routes.drone_of[leg], routes.place_of[leg]
        node = world.neighbours[
            routes.ends[one, after] ^ 1, below(random, world.neighbours.shape[1])
        ]
        other, at = routes.drone_of[node // 2], routes.place_of[node // 2]
        if not _draft(routes, one, after, other, at, routes.ends[other, at] == node, random):
            continue
        first = _worth(world, routes, draft, one)
        second = _worth(world, routes, draft + 1, other) if other != one else 0.0
        gain = first + second - routes.worths[one] - routes.worths[other] * (other != one)
        if gain > heat * (1 - step / steps) ** 2 * math.log(1 - uniform(random)):
            routes.worths[other], routes.worths[one] = second, first
            _adopt(routes, draft, one)
            if other != one:
                _adopt(routes, draft + 1, other)


@helper
def _draft(
    routes: _Routes, one: int, after: int, other: int, at: int, forwards: bool, random: Array
) -> bool:
    """Routes in which the leg `at` follows the leg `after`, with some that are beside it."""
    a, b, size = len(routes.sizes) - 2, len(routes.sizes) - 1, routes.sizes[other]
    routes.sizes[a] = routes.sizes[b] = 0
    takes_all = uniform(random) < 0.3
    run = size if takes_all else int(_LONGEST_RUN ** uniform(random))
    low, high = (at, min(at + run, size)) if forwards else (max(at + 1 - run, 0), at + 1)
    if one == other:
        low, high = (max(low, after + 1), high) if at > after else (low, min(high, after))
        if low >= high or (forwards and low == after + 1):
            return False
        _add(routes, a, one, 0, min(low, after + 1), True)
        _add(routes, a, one, high, after + 1, True)
        _add(routes, a, one, low, high, forwards)
        _add(routes, a, one, after + 1, low, True)
        _add(routes, a, one, max(high, after + 1), size, True)
        return True
    # The other drone may take as many in return, or the whole of the rest.
    given = routes.sizes[one] if takes_all else after + 1 + run * (uniform(random) < 0.4)
    given = min(given, routes.sizes[one])
    _add(routes, a, one, 0, after + 1, True)
    _add(routes, a, other, low, high, forwards)
    _add(routes, a, one, given, routes.sizes[one], True)
    _add(routes, b, other, 0, low, True)
    _add(routes, b, one, after + 1, given, forwards)
    _add(routes, b, other, high, size, True)
    return True


@helper
def _add(routes: _Routes, draft: int, source: int, low: int, high: int, forwards: bool) -> None:
    into, own = routes.ends[draft, routes.sizes[draft] :], routes.ends[source, low:high]
    for index in range(np.uint64(len(own))):
        into[index] = own[index] if forwards else own[np.uint64(len(own) - 1) - index] ^ 1
    routes.sizes[draft] += len(own)


@helper
def _adopt(routes: _Routes, draft: int, drone: int) -> None:
    routes.sizes[drone] = routes.sizes[draft]
    for place in range(routes.sizes[draft]):
        routes.ends[drone, place] = end = routes.ends[draft, place]
        routes.drone_of[end // 2], routes.place_of[end // 2] = drone, place


@helper
def _worth(world: _World, routes: _Routes, row: int, drone: int) -> float:
    """The expected seconds by which it brings a find forward."""
    problem, own, worth = world.problem, world.craft[drone], 0.0
    pace, node, time = 1 / own.speed, own.node, own.climb
    deadline = min(own.usable, problem.horizon) - own.climb
    for end in routes.ends[row, : routes.sizes[row]]:
        leg, away = np.uint64(end // 2), problem.distances[np.uint64(node), np.uint64(end)]
        during = problem.lengths[leg] * pace + problem.turning[leg]
        begun, back = time + away * pace + TURNING * (away > 1), world.homeward[end ^ 1] * pace
        if begun + during + back > deadline:
            time += world.homeward[node] * pace + own.climb + own.recharge
            deadline = min(time + own.usable, problem.horizon) - own.climb
            begun = (
                time + own.climb + problem.distances[world.nearest_stop[node], end] * pace + TURNING
            )
            if begun + during + back > deadline:
                break
        node, time = end ^ 1, begun + during
        worth += problem.chances[leg] * (world.never - begun - during / 2)
    return worth
