"""Hill climbing and simulated annealing, which are one walk under different rules.

A step looks at some neighbours, and `judge` says whether to go to the best of them. For a
Python function the neighbours are a batch of asks. For a compiled one they are moves, which
are costed without being made.
"""

import math
import time
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from gumption.core.draws import uniform
from gumption.core.kernels import Array, allocating_kernel, kernel, pinned
from gumption.optimize.compiled import Compiled
from gumption.optimize.genes import scatter
from gumption.optimize.interface import Optimizer
from gumption.optimize.moves import (
    NOTHING,
    Move,
    Position,
    locate,
    make,
    nth_move,
    random_move,
    unmake,
)
from gumption.optimize.ranking import distinct
from gumption.optimize.space import Points
from gumption.optimize.walk_rules import follow_schedule, judge, new_walk

_LARGEST_BATCH = 10**7  # In slots. Of more neighbours than fit, the steepest of a sample wins.
_STAGE = 64  # Evaluations at one temperature, in the compiled loop.
_STRETCH_SECONDS = 0.005


class Walk(Optimizer):
    def _begin(self) -> None:
        genes = self.space.genes
        self._at = Position(genes, self.space.near, np.zeros(len(genes)), np.zeros(len(genes), int))
        self._neighbours = int(genes["moves"].sum())
        self._walk = new_walk(self.settings, genes, self.horizon)
        self._step: Callable[..., bool] | None = None

    @property
    def batch(self) -> int:
        if self._walk["steepest"] and self._walk["value"] < math.inf:
            return min(self._neighbours, 1 + _LARGEST_BATCH // len(self._at.point))
        return 1

    @property
    def finished(self) -> bool:
        return bool(self._walk["restarts_left"] < 0)

    def propose(self, count: int) -> Points:
        walk = self._walk
        if walk["value"] == math.inf:
            return self._scattered(count)
        follow_schedule(walk, self.evaluations, self.elapsed_share, len(self._at.point))
        every = count >= self._neighbours and bool(walk["steepest"])
        points: Points = _neighbours(self._at, walk, count, every, self._random)
        if every:
            points = points[distinct(points)]
            walk["idle"] += count - len(points)  # The rest were the same, or changed nothing.
        return points

    def run(self, objective: Compiled, most: int, target: float) -> None:
        best = np.empty_like(self._at.point)
        span = self.evaluations, self.evaluations + most, self.elapsed_share
        goals = self.value, float(target)
        self.evaluations, found = objective.call(
            _walk, self._at, self._walk, span, goals, best, self._random
        )
        if found:
            self._note(best, objective.costs(best[None])[0])  # A sum of deltas drifts.

    def run_plain(
        self, function: Callable[[Any], Any], most: int, target: float, is_late: Callable[[], bool]
    ) -> None:
        """A round of ask and tell would cost ten times what a cheap function does."""
        walk, point = self._walk, np.empty_like(self._at.point)
        if walk["steepest"]:
            return super().run_plain(function, most, target, is_late)
        state, record, cost = (self._at, walk, point, self._random), self.value, math.nan
        step = self._step = self._step or pinned(_step, *state, 0.0, 0, 0.0)
        until = time.monotonic() + _STRETCH_SECONDS
        for _ in range(most):
            if not step(*state, cost, self.evaluations, self.elapsed_share):
                return None
            told = function(self.space.decode(point))
            if not (isinstance(told, float | int | Real) and told == told):
                return self.learn(point[None], [told])
            cost, self.evaluations = float(told), self.evaluations + 1
            self._note(point, cost)
            if self.value < record or is_late() or time.monotonic() > until:
                break
        _consider(self._at, walk, point, cost, 1, self._random)
        return None

    def _learn(self, points: Points, costs: Points) -> None:
        least = costs[:, 0].argmin()
        _consider(self._at, self._walk, points[least], costs[least, 0], len(points), self._random)


@kernel
def _consider(
    at: Position, walk: Array, point: Array, cost: float, looks: int, random: Array
) -> None:
    if walk.value == math.inf or judge(walk, cost - walk.value, looks, random):
        walk.value = cost
        _copy(point, at.point)
        locate(at)


@allocating_kernel
def _step(
    at: Position,
    walk: Array,
    point: Array,
    random: Array,
    cost: float,
    evaluations: int,
    elapsed_share: float,
) -> bool:
    """Take the cost of `point`, unless that is NaN, and put the next there, if any."""
    if not math.isnan(cost):
        _consider(at, walk, point, cost, 1, random)
    if walk.restarts_left < 0:
        return False
    if walk.value == math.inf:
        scatter(at.genes, point, random)
    else:
        follow_schedule(walk, evaluations, elapsed_share, len(point))
        _copy(_neighbours(at, walk, 1, False, random)[0], point)
    return True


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
    span: tuple[int, int, float],
    goals: tuple[float, float],
    best: Array,
    random: Array,
) -> tuple[int, bool]:
    """The count of evaluations, and whether `best` now holds a point that beats the record."""
    (spent, limit, elapsed_share), (record, target) = span, goals
    found, next_stage = False, spent
    while spent < limit and walk.restarts_left >= 0 and walk.value > target:
        if spent >= next_stage:
            follow_schedule(walk, spent, elapsed_share, len(at.point))
            next_stage = spent + _STAGE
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
        taken = judge(walk, change, looks, random)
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
