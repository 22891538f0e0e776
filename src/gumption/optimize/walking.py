"""Hill climbing and simulated annealing, which are one walk under different rules.

A step looks at some neighbours, and `_judge` says whether to go to the best of them. For a
Python function the neighbours are a batch of asks. For a compiled one they are moves, which
are costed without being made.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from gumption.core.errors import InputError
from gumption.core.kernels import Array, allocating_kernel, kernel
from gumption.core.settings import Count, Natural, Positive
from gumption.optimize.compiled import Compiled
from gumption.optimize.draws import uniform
from gumption.optimize.genes import REAL, scatter
from gumption.optimize.interface import Optimizer
from gumption.optimize.moves import (
    NOTHING,
    Move,
    Position,
    decades_after,
    locate,
    make,
    nth_move,
    random_move,
    unmake,
)
from gumption.optimize.ranking import distinct
from gumption.optimize.space import Points

_NEVER = 2**62
_LARGEST_BATCH = 10**7  # In slots. Of more neighbours than fit, the steepest of a sample wins.
_FIRST_ACCEPTANCE, _LAST_ACCEPTANCE = 0.15, 0.0005
_STAGES = 200  # The temperature is set afresh at least this often in a run.

_WALK = np.dtype(
    [
        ("value", np.float64),  # Of the current point. Infinite before a start or a restart.
        ("temperature", np.float64),
        ("acceptance", np.float64),  # If above 0, the temperature adapts to give this rate.
        ("decades", np.float64),
        ("climbs", np.int64),
        ("idle", np.int64),
        ("patience", np.int64),
        ("level_steps", np.int64),
        ("sideways", np.int64),
        ("restarts_left", np.int64),
        ("steepest", np.bool_),
    ],
    align=True,
)


@dataclass(frozen=True)
class HillSettings:
    steepest: bool = False
    sideways: Natural = 100
    restarts: Natural | None = None
    patience: Count | None = None


@dataclass(frozen=True)
class AnnealSettings:
    hot: Positive | None = None
    cold: Positive | None = None

    def __post_init__(self) -> None:
        if (self.hot is None) != (self.cold is None):
            raise InputError("Give both temperatures, hot and cold, or neither.")


class Walk(Optimizer):
    def _begin(self) -> None:
        genes, rules = self.space.genes, self.settings
        self._at = Position(genes, self.space.near, np.zeros(len(genes)), np.zeros(len(genes), int))
        self._neighbours = int(genes["moves"].sum())
        self._walk: Any = np.zeros(1, _WALK).view(np.recarray)[0]
        walk = self._walk
        walk.value, walk.patience, walk.sideways, walk.restarts_left = math.inf, *[_NEVER] * 3
        if isinstance(rules, HillSettings):
            # Random looks can miss a neighbour, and a real number's are never the same twice.
            thoroughness = 30 if (genes["kind"] == REAL).any() else 1 if rules.steepest else 3
            walk.patience = rules.patience or thoroughness * self._neighbours
            walk.steepest, walk.sideways = rules.steepest, rules.sideways
            walk.restarts_left = _NEVER if rules.restarts is None else rules.restarts

    @property
    def batch(self) -> int:
        if self._walk.steepest and self._walk.value < math.inf:
            return min(self._neighbours, 1 + _LARGEST_BATCH // len(self._at.point))
        return 1

    @property
    def finished(self) -> bool:
        return bool(self._walk.restarts_left < 0)

    def propose(self, count: int) -> Points:
        if self._walk.value == math.inf:
            return self._scattered(count)
        self._follow_schedule()
        every = bool(self._walk.steepest) and count >= self._neighbours
        points: Points = _neighbours(self._at, self._walk, count, every, self._random)
        if every:
            points = points[distinct(points)]
            self._walk.idle += count - len(points)  # The rest were the same, or changed nothing.
        return points

    def run(self, objective: Compiled, most: int) -> None:
        self._follow_schedule()
        best = np.empty_like(self._at.point)
        most = min(most, 1 + (self.horizon or _NEVER) // _STAGES)
        arguments = self._at, self._walk, best, self.value, most, self._random
        walk = objective.entry(_walk, *arguments)
        spent, found = walk(objective.cost, objective.delta, objective.data, *arguments)
        self.evaluations += spent
        if found:
            self._note(best, objective.costs(best[None])[0])  # A sum of deltas drifts.

    def _learn(self, points: Points, costs: Points) -> None:
        least = costs[:, 0].argmin()
        self._follow_schedule()
        _consider(self._at, self._walk, points[least], costs[least, 0], len(points), self._random)

    def _follow_schedule(self) -> None:
        walk, rules = self._walk, self.settings
        walk.decades = decades_after(self.evaluations, len(self._at.point))
        if isinstance(rules, AnnealSettings):
            done = min(1.0, max(self.elapsed_share, self.evaluations / (self.horizon or _NEVER)))
            walk.decades *= done
            if rules.hot and rules.cold:
                walk.temperature = rules.hot * (rules.cold / rules.hot) ** done
            else:
                walk.acceptance = _FIRST_ACCEPTANCE * (_LAST_ACCEPTANCE / _FIRST_ACCEPTANCE) ** done


@kernel
def _judge(walk: Array, change: float, looks: int, random: Array) -> bool:
    """Whether to take a step. After too many looks with none, the walk is marked for a restart."""
    if change < 0:
        walk.level_steps, taken = 0, True
    elif change == 0:
        walk.level_steps += 1
        taken = walk.level_steps <= walk.sideways
    else:
        taken = change < math.inf and _climbs(walk, change, random)
    walk.idle = 0 if taken else walk.idle + looks
    if walk.idle >= walk.patience:
        walk.value, walk.idle = math.inf, 0
        walk.restarts_left -= 1
    return bool(taken)


@kernel
def _climbs(walk: Array, rise: float, random: Array) -> bool:
    """Metropolis's rule. Aiming at a rate of acceptance frees it from the units of the cost."""
    if walk.acceptance > 0 and walk.temperature == 0:
        walk.temperature = rise / -math.log(walk.acceptance)
    taken = rise < 20 * walk.temperature and uniform(random) < math.exp(-rise / walk.temperature)
    if walk.acceptance > 0:
        walk.climbs += taken
        gain = 1 / math.sqrt(4 + walk.climbs)
        walk.temperature *= 1 + gain * (walk.acceptance - taken)
    return bool(taken)


@kernel
def _consider(
    at: Position, walk: Array, point: Array, cost: float, looks: int, random: Array
) -> None:
    if walk.value == math.inf or _judge(walk, cost - walk.value, looks, random):
        walk.value = cost
        _copy(point, at.point)
        locate(at)


@allocating_kernel
def _neighbours(at: Position, walk: Array, count: int, every: bool, random: Array) -> Array:
    points, filled = np.empty((count, len(at.point))), 0
    slot = option = 0
    while filled < count and slot < len(at.point):
        if every:
            move = nth_move(at, slot, option, walk.decades, random)
            slot, option = _next_in_turn(at, slot, option)
        else:
            move = random_move(at, walk.decades, random)
        if move.kind != NOTHING:
            before = at.point[move.first]
            make(at, move)
            _copy(at.point, points[filled])
            unmake(at, move, before)
            filled += 1
    return points[:filled]


@kernel
def _walk(
    cost: Any,
    delta: Any,
    data: Array,
    at: Position,
    walk: Array,
    best: Array,
    record: float,
    most: int,
    random: Array,
) -> tuple[int, bool]:
    """The evaluations spent, and whether `best` now holds a point that beats `record`."""
    spent, found = 0, False
    while spent < most and walk.restarts_left >= 0:
        if walk.value == math.inf:
            scatter(at.genes, at.point, random)
            locate(at)
            walk.value, spent = np.fmin(cost(at.point, data), math.inf), spent + 1
            continue
        if walk.steepest:
            move, change, looks = _steepest(cost, delta, data, at, walk, random)
        else:
            move, looks = random_move(at, walk.decades, random), 1
            change = _change(cost, delta, data, at, walk, move)
        spent += looks
        value = walk.value
        taken = _judge(walk, change, looks, random)
        # A record is copied only on leaving it, so that a long descent copies once.
        if value < record and (change > 0 if taken else walk.value == math.inf):
            record, found = value, True
            _copy(at.point, best)
        if taken:
            make(at, move)
            walk.value += change
    if walk.value < record:
        found = True
        _copy(at.point, best)
    return spent, found


@kernel
def _steepest(
    cost: Any, delta: Any, data: Array, at: Position, walk: Array, random: Array
) -> tuple[Move, float, int]:
    chosen, least, ties, looks = Move(NOTHING, 0, 0, 0, 0.0), math.inf, 0, 0
    slot = option = 0
    while slot < len(at.point):
        move = nth_move(at, slot, option, walk.decades, random)
        slot, option = _next_in_turn(at, slot, option)
        looks += 1
        change = math.inf if move.kind == NOTHING else _change(cost, delta, data, at, walk, move)
        if change <= least:
            ties = ties + 1 if change == least else 1
            chosen, least = (move, change) if ties * uniform(random) < 1 else (chosen, least)
    return chosen, least, looks


@kernel
def _change(cost: Any, delta: Any, data: Array, at: Position, walk: Array, move: Move) -> float:
    change = delta(at.point, move, data)
    if math.isnan(change):
        before = at.point[move.first]
        make(at, move)
        change = cost(at.point, data) - walk.value
        unmake(at, move, before)
    return float(change)


@kernel
def _next_in_turn(at: Position, slot: int, option: int) -> tuple[int, int]:
    return (slot, option + 1) if option + 1 < at.genes[slot].moves else (slot + 1, 0)


@kernel
def _copy(source: Array, target: Array) -> None:
    """A slice assignment would take seconds longer to compile."""
    for slot, value in enumerate(source):
        target[slot] = value
