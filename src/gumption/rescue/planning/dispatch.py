"""The compiled heart of the planner. Whichever drone is free first takes the best leg for it.

What counts as best is set by a few numbers, which the optimiser searches. A drone takes a leg
only if it can still land afterwards with its reserve.
"""

import math
from typing import NamedTuple

import numpy as np

from gumption.core.kernels import Array, helper, kernel

TAKE_OFF, TRANSIT, SEARCH, HOVER, LANDING = range(5)
MOVE = np.dtype([("drone", "i8"), ("kind", "i8"), ("node", "i8"), ("time", "f8")])
"""A drone is at `node` at `time`, having got there by a move of this `kind`."""

_FLOATS = "speed usable recharge climb time deadline"
CRAFT = np.dtype([*((n, "f8") for n in _FLOATS.split()), ("node", "i8"), ("is_airborne", "?")])
"""`climb` is the seconds that it takes. `time` is when it is next free, or infinity if never."""

TURNING = 5.0  # Seconds allowed for the turns between two legs that do not join.
_SECOND_LOOK = 0.2


class Problem(NamedTuple):
    distances: Array
    lengths: Array
    turning: Array
    """Seconds, within each leg."""
    stops: Array
    chances: Array
    script: Array
    """Empty, or for each drone the nodes at which its legs begin, in order and padded with -1."""
    horizon: float
    enough: float
    """The chance at which the search stops."""


class Tactics(NamedTuple):
    appeal: Array
    """Of each leg."""
    thrift: float
    """How much a metre of transit counts against a leg."""
    homing: float
    """How much a drone heads out while its battery is full, and home as it empties."""


class Progress(NamedTuple):
    craft: Array
    need: Array
    """How many more times each leg must be flown."""
    flown_by: Array
    moves: Array


@kernel
def dispatch(problem: Problem, tactics: Tactics, progress: Progress, homeward: Array) -> int:
    """Fill `progress.moves`, and count them. `homeward` is each node's distance from any stop."""
    craft, count, covered = progress.craft, 0, 0.0
    for leg in range(len(problem.lengths)):
        covered += problem.chances[leg] * (progress.need[leg] == 0)
    while count + 4 <= len(progress.moves):
        drone = 0
        for other in range(len(craft)):
            drone = other if craft[other].time < craft[drone].time else drone
        own = craft[drone]
        if own.time == math.inf:
            break
        if not own.is_airborne:
            own.deadline = min(own.time + own.usable, problem.horizon)
        end = _best_end(problem, tactics, progress, homeward, drone)
        if covered >= problem.enough:
            end = -1
        if end >= 0:
            count = _search(problem, progress, drone, end, count)
            covered += problem.chances[end // 2] * (progress.need[end // 2] == 0)
        elif own.is_airborne:
            stop = soonest_stop(problem, own, own.node, own.time)
            count = _land(problem, progress, drone, stop, count)
        elif covered < problem.enough:
            count = _reposition(problem, progress, homeward, drone, count)
        else:
            own.time = math.inf
    return count


@helper
def soonest_stop(problem: Problem, own: Array, node: int, time: float) -> int:
    """Where it can begin to recharge first, of the stops that it can land at. -1 if none."""
    first, best, soonest = 2 * len(problem.lengths), -1, math.inf
    for stop in range(first, len(problem.distances)):
        met = max(time + problem.distances[node, stop] / own.speed, problem.stops[stop - first, 2])
        if met < soonest and _can_land(problem, own, node, time, stop):
            best, soonest = stop, met
    return best


@helper
def board_station(problem: Problem, own: Array, stop: int, landed: float) -> None:
    """It recharges once the station is there, and rides on with a vehicle meanwhile."""
    first = 2 * len(problem.lengths)
    ready = max(landed, problem.stops[stop - first, 2]) + own.recharge
    while not problem.stops[stop - first, 3] and problem.stops[stop - first, 2] < ready:
        stop += 1
    own.node, own.time, own.is_airborne = stop, max(ready, problem.stops[stop - first, 2]), False


@helper
def _can_land(problem: Problem, own: Array, node: int, time: float, stop: int) -> bool:
    landed = time + problem.distances[node, stop] / own.speed + own.climb
    row = stop - 2 * len(problem.lengths)
    return bool(
        landed <= own.deadline and (problem.stops[row, 3] or landed <= problem.stops[row, 2])
    )


@helper
def _best_end(
    problem: Problem, tactics: Tactics, progress: Progress, homeward: Array, drone: int
) -> int:
    own = progress.craft[drone]
    if len(problem.script):
        end = _next_scripted(problem, progress, homeward, drone)
        return end if end >= 0 and _fits(problem, own, end) else -1
    distances, best, top = problem.distances[own.node], -1, 0.0
    lean = tactics.homing * (1 - 2 * (own.deadline - own.time) / own.usable)
    reach = (own.deadline - own.time - own.climb) * own.speed
    for leg in range(len(problem.lengths)):
        if not _wants(progress, drone, leg):
            continue
        length = problem.lengths[leg]
        worth = tactics.appeal[leg] * (_SECOND_LOOK if progress.flown_by[leg] >= 0 else 1) * length
        for end in range(2 * leg, 2 * leg + 2):
            away = distances[end] + TURNING * own.speed * (distances[end] > 1)
            waste = max(
                0.0, away + lean * (homeward[end ^ 1] - homeward[own.node] + length * (lean < 0))
            )
            cost = length + tactics.thrift * waste
            is_near = away + length + homeward[end ^ 1] <= reach
            if worth > top * cost and is_near and _fits(problem, own, end):
                best, top = end, worth / cost
    return best


@helper
def _wants(progress: Progress, drone: int, leg: int) -> bool:
    return bool(progress.need[leg] > 0 and progress.flown_by[leg] != drone)


@helper
def _is_in_range(problem: Problem, own: Array, homeward: Array, leg: int) -> bool:
    metres = homeward[2 * leg] + problem.lengths[leg] + homeward[2 * leg + 1]
    return bool(metres / own.speed + 2 * own.climb + TURNING + problem.turning[leg] <= own.usable)


@helper
def _times(problem: Problem, own: Array, end: int) -> tuple[float, float]:
    """When it would begin and finish the leg."""
    away = problem.distances[own.node, end]
    begun = own.time + own.climb * (not own.is_airborne) + away / own.speed + TURNING * (away > 1)
    return begun, begun + problem.lengths[end // 2] / own.speed + problem.turning[end // 2]


@helper
def _fits(problem: Problem, own: Array, end: int) -> bool:
    return soonest_stop(problem, own, end ^ 1, _times(problem, own, end)[1]) >= 0


@helper
def _search(problem: Problem, progress: Progress, drone: int, end: int, count: int) -> int:
    own = progress.craft[drone]
    begun, finished = _times(problem, own, end)
    if not own.is_airborne:
        count = _note(progress, count, drone, TAKE_OFF, own.node, own.time)
    count = _note(progress, count, drone, TRANSIT, end, begun)
    own.node, own.time, own.is_airborne = end ^ 1, finished, True
    progress.need[end // 2] -= 1
    progress.flown_by[end // 2] = drone
    return _note(progress, count, drone, SEARCH, own.node, finished)


@helper
def _land(problem: Problem, progress: Progress, drone: int, stop: int, count: int) -> int:
    own = progress.craft[drone]
    landed = own.time + problem.distances[own.node, stop] / own.speed + own.climb
    board_station(problem, own, stop, landed)
    return _note(progress, count, drone, LANDING, stop, landed)


@helper
def _reposition(
    problem: Problem, progress: Progress, homeward: Array, drone: int, count: int
) -> int:
    """Nothing is in reach. It flies to a station nearer the work, rides on, or is done."""
    own, first = progress.craft[drone], 2 * len(problem.lengths)
    best, least = -1, _nearest_work(problem, progress, homeward, drone, own.node) - 1
    for stop in range(first, len(problem.distances)):
        work = _nearest_work(problem, progress, homeward, drone, stop)
        is_ahead = problem.stops[stop - first, 3] or problem.stops[own.node - first, 3]
        if (
            work < least
            and is_ahead
            and _can_land(problem, own, own.node, own.time + own.climb, stop)
        ):
            best, least = stop, work
    if best >= 0:
        count = _note(progress, count, drone, TAKE_OFF, own.node, own.time)
        own.time += own.climb
        return _land(problem, progress, drone, best, count)
    if problem.stops[own.node - first, 3]:
        own.time = math.inf
    else:
        own.node += 1
        own.time = max(own.time, problem.stops[own.node - first, 2])
    return count


@helper
def _nearest_work(
    problem: Problem, progress: Progress, homeward: Array, drone: int, stop: int
) -> float:
    own, least = progress.craft[drone], math.inf
    if len(problem.script):
        end = _next_scripted(problem, progress, homeward, drone)
        return float(problem.distances[stop, end]) if end >= 0 else least
    for leg in range(len(problem.lengths)):
        if _wants(progress, drone, leg) and _is_in_range(problem, own, homeward, leg):
            least = min(least, problem.distances[stop, 2 * leg])
    return least


@helper
def _next_scripted(problem: Problem, progress: Progress, homeward: Array, drone: int) -> int:
    for end in problem.script[drone]:
        is_wanted = end >= 0 and _wants(progress, drone, end // 2)
        if is_wanted and _is_in_range(problem, progress.craft[drone], homeward, end // 2):
            return int(end)
    return -1


@helper
def _note(progress: Progress, count: int, drone: int, kind: int, node: int, time: float) -> int:
    move = progress.moves[count]
    move.drone, move.kind, move.node, move.time = drone, kind, node, time
    return count + 1
