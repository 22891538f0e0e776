"""Guess a value, follow it up, and at a dead end rule the last guess out."""

import math
from typing import Any, NamedTuple

import numpy as np

from gumption.core.kernels import Array, helper, kernel
from gumption.solve.constraints.inference import State, is_live, order, propagate, undo
from gumption.solve.constraints.model import TABLE, Model, row

ENOUGH, EXHAUSTED, PAUSED, ASKS = range(4)
_FIRST_RESTART = 100  # Dead ends.
_VALUES_WEIGHED = 64


class Rules(NamedTuple):
    cascades: bool
    """AC-3, and not only forward checking."""
    fewest_values: bool
    """Minimum remaining values, and among equals the highest degree."""
    least_constraining: bool
    learns: bool
    """Variables that fail come sooner (Boussemart and others 2004), after ever rarer restarts."""
    interchangeable: bool = False
    """All variables have the same values, and swapping two of those changes nothing."""


@kernel
def backtrack(
    model: Model,
    state: State,
    tally: Any,
    rules: Rules,
    part: Array,
    solutions: Array,
    wanted: int,
    until: int,
) -> int:
    """Solve for the variables in `part`. With no room for `solutions`, it only counts them."""
    before = tally.found
    while tally.found < wanted:
        if tally.failed:
            if not tally.depth:
                return EXHAUSTED
            _take_back(model, state, tally, rules)
        if not propagate(model, state, tally):
            return ASKS
        if tally.failed:
            tally.dead_ends += 1
            continue
        if tally.work >= until:
            return PAUSED
        if rules.learns and not tally.found and tally.dead_ends > tally.restart_at + _FIRST_RESTART:
            tally.restart_at = 2 * tally.dead_ends
            undo(model, state, tally, state.marks[0] if tally.depth else tally.changes)
            tally.depth = 0
        variable = _next_variable(model, state, tally, rules, part)
        if variable < 0:
            for place in range(len(part) if len(solutions) else 0):
                solutions[tally.found - before, place] = state.chosen[part[place]]
            tally.found, tally.failed = tally.found + 1, True
            if tally.found - before == len(solutions) and tally.found < wanted:
                return PAUSED
            continue
        literal = _next_value(model, state, tally, rules, variable)
        state.marks[tally.depth] = tally.changes
        tally.depth, tally.guesses = tally.depth + 1, tally.guesses + 1
        order(state.orders, tally, literal)
    return ENOUGH


@kernel
def start_over(model: Model, state: State, tally: Any, mark: int) -> None:
    undo(model, state, tally, mark)
    tally.depth, tally.found, tally.restart_at = 0, 0, tally.dead_ends


@helper
def _take_back(model: Model, state: State, tally: Any, rules: Rules) -> None:
    tally.depth -= 1
    guess = state.changes[state.marks[tally.depth]]
    undo(model, state, tally, state.marks[tally.depth])
    order(state.orders, tally, ~np.int64(guess))
    values = row(model.members, model.owners[guess])
    if rules.interchangeable and not state.uses[guess - values[0]]:
        for place in range(len(values)):
            if not state.uses[place]:
                order(state.orders, tally, ~np.int64(values[place]))


@helper
def _next_variable(model: Model, state: State, tally: Any, rules: Rules, part: Array) -> int:
    best, least, highest = -1, math.inf, -1
    tally.work += len(part) // 4 + 1
    for place in range(len(part)):
        variable = int(part[place])
        if state.chosen[variable] >= 0:
            continue
        if not rules.fewest_values:
            return variable
        room = state.counts[variable] / (1 + rules.learns * state.failures[variable])
        if room <= least:
            degree = _degree(model, state, variable)
            if room < least or degree > highest:
                best, least, highest = variable, room, degree
    return best


@helper
def _degree(model: Model, state: State, variable: int) -> int:
    """How many other open variables share its constraints."""
    degree = 0
    for constraint in row(model.watchers, variable):
        degree += state.unchosen[constraint] - 1
    return degree


@helper
def _next_value(model: Model, state: State, tally: Any, rules: Rules, variable: int) -> int:
    """The first, or the least constraining of the first few."""
    best, least, weighed = -1, math.inf, 0
    for literal in row(model.members, variable):
        if state.alive[literal]:
            if not rules.least_constraining or state.counts[variable] == 1:
                return int(np.int64(literal))
            harm, weighed = _harm(model, state, tally, literal), weighed + 1
            if harm < least:
                best, least = int(np.int64(literal)), harm
            if weighed == _VALUES_WEIGHED:
                break
    return best


@helper
def _harm(model: Model, state: State, tally: Any, literal: Any) -> int:
    """The rivals that it would rule out, less the rows of tables that it would leave."""
    harm, variable = 0, model.owners[literal]
    for group in row(model.groups, literal):
        for rival in row(model.members, group):
            harm, tally.work = harm + state.alive[rival], tally.work + 1
    for constraint in row(model.watchers, variable):
        first, scope = model.scopes.starts[constraint], row(model.scopes, constraint)
        for place in range(len(scope) if model.kinds[constraint] == TABLE else 0):
            if scope[place] == variable:
                for cell in row(model.supports, model.slots[first + place] + literal):
                    harm -= is_live(model.cells, state.alive, cell, len(scope))
                    tally.work += 1
    return harm
