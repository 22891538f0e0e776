"""What follows from a choice: forward checking, and AC-3 (Mackworth 1977).

A change is a literal that is made true, or `~literal` for one that is ruled out.
"""

from typing import Any, NamedTuple

import numpy as np

from gumption.core.kernels import Array, helper
from gumption.solve.constraints.model import ASKED, DIFFERENT, TABLE, Model, row

_TALLY = np.dtype(
    [(name, "i8") for name in ("changes", "orders", "singles", "queued", "asked", "failed")]
    + [(name, "i8") for name in ("depth", "guesses", "dead_ends", "restart_at", "found", "work")]
    + [(name, "i8") for name in ("cascades", "counted_groups")]
)


class State(NamedTuple):
    """The tally says how much of each list is in use."""

    alive: Array
    counts: Array
    """Of each exact group's live literals."""
    chosen: Array
    """Each variable's true literal, or −1."""
    unchosen: Array
    """How many variables of each constraint have none."""
    uses: Array
    """How many variables took their first value, their second, and so on."""
    failures: Array
    changes: Array
    """All that were made, to undo them."""
    orders: Array
    """Changes to make next."""
    singles: Array
    """Exact groups that are down to one literal."""
    queue: Array
    is_queued: Array
    last_support: Array
    marks: Array
    """Where in `changes` each guess stands."""


def new_state(model: Model, *, cascades: bool) -> tuple[State, Any]:
    """If it `cascades`, each change is followed up, as in AC-3. If not, only a choice is."""
    literals, variables = len(model.owners), len(model.watchers.starts) - 1
    counts = np.diff(model.members.starts[: model.exact_groups + 1]).astype(np.int32)
    singles, revised = np.flatnonzero(counts == 1), np.flatnonzero(model.kinds != DIFFERENT)
    state = State(
        np.ones(literals, np.bool_),
        counts,
        np.full(variables, -1),
        np.diff(model.scopes.starts).astype(np.int32),
        np.zeros(counts.max(initial=0), np.int32),
        np.zeros(variables),
        np.empty(literals + variables, np.int32),
        np.empty(literals + variables, np.int32),
        np.resize(singles, 2 * len(counts)),
        revised,
        model.kinds != DIFFERENT,
        model.supports.starts.copy(),
        np.empty(variables + 1, np.int64),
    )
    tally = np.zeros(1, _TALLY)[0]
    tally["singles"], tally["queued"] = len(singles) * cascades, len(revised)
    tally["failed"], tally["cascades"] = not counts.all(), cascades
    tally["counted_groups"] = len(counts) if cascades else variables
    return state, tally


@helper
def order(orders: Array, tally: Any, change: Any) -> None:
    orders[tally.orders], tally.orders = change, tally.orders + 1


@helper
def propagate(model: Model, state: State, tally: Any) -> bool:
    """Until nothing more follows or something fails. False if Python must first be `asked`."""
    while not tally.failed:
        if tally.orders:
            tally.orders -= 1
            change = state.orders[tally.orders]
            if change < 0:
                _rule_out(model, state, tally, np.uint32(~change))
            else:
                _choose(model, state, tally, np.uint32(change))
        elif tally.singles:
            tally.singles -= 1
            for literal in row(model.members, state.singles[tally.singles]):
                if state.alive[literal]:
                    order(state.orders, tally, np.int64(literal))
                    break
        elif tally.queued:
            tally.queued -= 1
            constraint = state.queue[tally.queued]
            state.is_queued[constraint] = False
            if model.kinds[constraint] == TABLE:
                _revise_table(model, state, tally, constraint)
            elif model.kinds[constraint] != ASKED:
                _revise_total(model, state, tally, constraint)
            elif state.unchosen[constraint] <= 1:
                tally.asked = constraint
                return False
        else:
            break
    return True


@helper
def _choose(model: Model, state: State, tally: Any, literal: Any) -> None:
    variable = model.owners[literal]
    tally.failed |= not state.alive[literal]
    if tally.failed or state.chosen[variable] >= 0:
        return
    state.chosen[variable] = state.changes[tally.changes] = literal
    tally.changes += 1
    _count_choice(model, state, literal, np.int64(1))
    _enqueue(model, state, tally, variable)
    for group in row(model.groups, literal):
        for rival in row(model.members, group):
            if rival != literal:
                _rule_out(model, state, tally, rival)
        if tally.failed:
            state.failures[variable] += 1
            return


@helper
def _rule_out(model: Model, state: State, tally: Any, literal: Any) -> None:
    if not state.alive[literal]:
        return
    state.alive[literal], state.changes[tally.changes] = False, ~np.int64(literal)
    tally.changes, tally.work = tally.changes + 1, tally.work + 1
    for group in row(model.groups, literal):
        if group >= tally.counted_groups:
            break
        state.counts[group] -= 1
        if not state.counts[group]:
            tally.failed = True
            state.failures[model.owners[literal]] += 1
        elif state.counts[group] == 1 and tally.cascades:
            state.singles[tally.singles], tally.singles = group, tally.singles + 1
    if tally.cascades:
        _enqueue(model, state, tally, model.owners[literal])


@helper
def undo(model: Model, state: State, tally: Any, mark: int) -> None:
    """Back to when there were `mark` changes, and nothing was left to follow up."""
    for change in state.changes[mark : tally.changes]:
        if change >= 0:
            state.chosen[model.owners[change]] = -1
            _count_choice(model, state, np.uint32(change), np.int64(-1))
            continue
        state.alive[~change] = True
        for group in row(model.groups, ~change):
            if group >= tally.counted_groups:
                break
            state.counts[group] += 1
    for constraint in state.queue[: tally.queued]:
        state.is_queued[constraint] = False
    tally.changes = mark
    tally.orders = tally.singles = tally.queued = tally.failed = 0


@helper
def _count_choice(model: Model, state: State, literal: Any, step: Any) -> None:
    variable = model.owners[literal]
    state.uses[np.int64(literal) - model.members.starts[variable]] += step
    for constraint in row(model.watchers, variable):
        state.unchosen[constraint] -= step


@helper
def _enqueue(model: Model, state: State, tally: Any, variable: Any) -> None:
    if not len(state.queue):
        return
    for constraint in row(model.watchers, variable):
        if model.kinds[constraint] != DIFFERENT and not state.is_queued[constraint]:
            state.is_queued[constraint] = True
            state.queue[tally.queued], tally.queued = constraint, tally.queued + 1


@helper
def _revise_table(model: Model, state: State, tally: Any, constraint: int) -> None:
    """Rule out each value that no allowed row supports."""
    first, scope = model.scopes.starts[constraint], row(model.scopes, constraint)
    for place in range(len(scope)):
        for literal in row(model.members, scope[place]):
            slot = model.slots[first + place] + literal
            if state.alive[literal] and not _is_supported(model, state, tally, slot, len(scope)):
                order(state.orders, tally, ~np.int64(literal))


@helper
def _is_supported(model: Model, state: State, tally: Any, slot: int, width: int) -> bool:
    """It starts from the row that served last time, which usually still does."""
    first, end = np.int64(model.supports.starts[slot]), np.int64(model.supports.starts[slot + 1])
    at = np.int64(state.last_support[slot])
    for _ in range(end - first):
        tally.work += 1
        if is_live(model.cells, state.alive, model.supports.items[at], width):
            state.last_support[slot] = at
            return True
        at = at + 1 if at + 1 < end else first
    return False


@helper
def is_live(cells: Array, alive: Array, first: Any, width: int) -> bool:
    """Whether no literal of an allowed row has been ruled out."""
    live = True
    for literal in cells[first : first + width]:
        live &= alive[literal]
    return live


@helper
def _revise_total(model: Model, state: State, tally: Any, constraint: int) -> None:
    """Rule out each value with which the others' extremes cannot bring the sum within limits."""
    entries = range(model.scopes.starts[constraint], model.scopes.starts[constraint + 1])
    short, spare = model.limits[constraint, 0], model.limits[constraint, 1]
    for entry in entries:
        least, most = _extremes(model, state, tally, entry)
        short, spare = short - most, spare - least
    for entry in entries:
        least, most = _extremes(model, state, tally, entry)
        for literal in row(model.members, model.scopes.items[entry]):
            amount = model.amounts[model.slots[entry] + literal]
            if state.alive[literal] and not most + short <= amount <= least + spare:
                order(state.orders, tally, ~np.int64(literal))


@helper
def _extremes(model: Model, state: State, tally: Any, entry: Any) -> tuple[int, int]:
    least, most = 2**62, -(2**62)
    for literal in row(model.members, model.scopes.items[entry]):
        tally.work += 1
        if state.alive[literal]:
            amount = model.amounts[model.slots[entry] + literal]
            least, most = min(least, amount), max(most, amount)
    return least, most
