"""A problem as arrays.

A literal is one value of one variable. Of a group of literals at most one is true, and of an exact
group exactly one. Each variable is an exact group, and all-different is a group for each value.
"""

import itertools
import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numba
import numpy as np

from gumption.core.kernels import Array

DIFFERENT, TABLE, TOTAL, ASKED = range(4)
"""A function's answers are listed in a table beforehand, or if too many, asked for when needed."""

_LARGEST_TABLE, _ALL_TABLES = 100_000, 3_000_000  # Calls of users' functions.


class Constraint(NamedTuple):
    kind: int
    scope: Sequence[int]
    holds: Callable[..., object] = bool
    numbers: Sequence[int] = ()
    """A total's weights, or what all-different adds to each variable."""
    limits: tuple[int, int] = (0, 0)


class Rows(NamedTuple):
    """Lists of any lengths, end to end."""

    starts: Array
    items: Array


class Model(NamedTuple):
    owners: Array
    """Each literal's variable."""
    members: Rows
    groups: Rows
    exact_groups: int
    """They come first, from the variables."""
    kinds: Array
    scopes: Rows
    watchers: Rows
    """Each variable's constraints."""
    slots: Array
    """For each item of `scopes`: add one of its literals to get a place in the next two."""
    amounts: Array
    supports: Rows
    """Where in `cells` the allowed rows with that literal begin."""
    cells: Array
    limits: Array


@numba.njit(inline="always")  # A helper may not return a view.
def row(rows: Rows, number: Any) -> Array:
    return rows.items[rows.starts[number] : rows.starts[number + 1]]


def build(domains: Sequence[Sequence[Any]], constraints: Sequence[Constraint]) -> Model:
    sizes = np.array(list(map(len, domains)), np.int64)
    firsts, owners = np.append(0, sizes.cumsum()), np.repeat(np.arange(len(sizes)), sizes)
    kinds = np.array([each.kind for each in constraints], np.int64)
    kinds[_worth_listing(domains, constraints)] = TABLE
    lengths = np.array([len(each.scope) for each in constraints], np.int64)
    holders = np.repeat(np.arange(len(kinds)), lengths)
    scoped = np.fromiter(itertools.chain.from_iterable(c.scope for c in constraints), np.int64)
    widths = sizes[scoped] * np.isin(kinds[holders], (TABLE, TOTAL))
    slots, entries = widths.cumsum() - widths - firsts[scoped], lengths.cumsum() - lengths
    amounts, tables, places = np.zeros(widths.sum(), np.int64), [], []
    for number in np.flatnonzero(np.isin(kinds, (TABLE, TOTAL))).tolist():
        each = constraints[number]
        own = slots[entries[number] :][: len(each.scope)]
        for variable, slot, weight in zip(each.scope, own, each.numbers, strict=False):
            amounts[slot + firsts[variable] :][: sizes[variable]] = np.multiply(
                domains[variable], weight
            )
        if kinds[number] == TABLE:
            tables.append(_allowed(domains, each) + firsts[list(each.scope)])
            places.append(tables[-1] + own)
    columns = _joined([np.arange(table.size) % table.shape[1] for table in tables])
    groups, literals, count, exact = _groups(domains, constraints, firsts, owners)
    return Model(
        owners.astype(np.uint32),
        _rows(groups, literals, count),
        _rows(literals, groups, len(owners)),
        exact,
        kinds,
        _rows(holders, scoped, len(kinds)),
        _rows(scoped, holders, len(sizes)),
        slots,
        amounts,
        _rows(_joined(places), np.arange(len(columns)) - columns, len(amounts)),
        _joined(tables).astype(np.uint32),
        np.array([each.limits for each in constraints], np.int64).reshape(-1, 2),
    )


def independent_parts(count: int, constraints: Sequence[Constraint]) -> list[Array]:
    """The sets of variables that no constraint joins, smallest first."""
    leaders = list(range(count))

    def leader(variable: int) -> int:
        while leaders[variable] != variable:
            leaders[variable] = leaders[leaders[variable]]
            variable = leaders[variable]
        return variable

    for each in constraints:
        for variable in each.scope[1:]:
            leaders[leader(variable)] = leader(each.scope[0])
    parts: dict[int, list[int]] = {}
    for variable in range(count):
        parts.setdefault(leader(variable), []).append(variable)
    return [np.array(part, np.uint32) for part in sorted(parts.values(), key=len)]


def _worth_listing(
    domains: Sequence[Sequence[Any]], constraints: Sequence[Constraint]
) -> list[int]:
    calls = {
        number: math.prod(len(domains[variable]) for variable in each.scope)
        for number, each in enumerate(constraints)
        if each.kind == ASKED
    }
    small = sorted((n for n in calls if calls[n] <= _LARGEST_TABLE), key=calls.__getitem__)
    totals = itertools.accumulate(map(calls.__getitem__, small))
    return [number for number, total in zip(small, totals, strict=True) if total <= _ALL_TABLES]


def _allowed(domains: Sequence[Sequence[Hashable]], constraint: Constraint) -> Array:
    own = [domains[variable] for variable in constraint.scope]
    verdicts = map(bool, itertools.starmap(constraint.holds, itertools.product(*own)))
    return np.argwhere(np.fromiter(verdicts, bool).reshape(list(map(len, own))))


def _groups(
    domains: Sequence[Sequence[Any]],
    constraints: Sequence[Constraint],
    firsts: Array,
    owners: Array,
) -> tuple[Array, Array, int, int]:
    """Pairs of a group and a literal, in order; then how many groups, and how many are exact."""
    different = [each for each in constraints if each.kind == DIFFERENT]
    lengths = np.array([len(each.scope) for each in different], np.int64)
    scoped = np.fromiter(itertools.chain.from_iterable(c.scope for c in different), np.int64)
    shifts = itertools.chain.from_iterable(c.numbers or [0] * len(c.scope) for c in different)
    sizes = np.diff(firsts)[scoped]
    literals = np.arange(sizes.sum()) + np.repeat(firsts[scoped] - sizes.cumsum() + sizes, sizes)
    holders = np.repeat(np.repeat(np.arange(len(different)), lengths), sizes)
    values = _value_codes(domains)[literals] + np.repeat(np.fromiter(shifts, np.int64), sizes)
    order = np.lexsort((values, holders))
    literals, holders, values = literals[order], holders[order], values[order]
    begins = (np.diff(holders, prepend=-1) != 0) | (np.diff(values, prepend=0) != 0)
    # With as many values as variables, each value is taken. With fewer, a group stays empty.
    spare = np.bincount(holders[begins], minlength=len(different)) - lengths
    is_exact, fixed = spare[holders[begins]] <= 0, len(domains) + int((spare < 0).any())
    ranks = np.where(is_exact, is_exact.cumsum(), is_exact.sum() + (~is_exact).cumsum())
    groups = np.append(owners, fixed - 1 + ranks[begins.cumsum() - 1])
    literals, order = np.append(np.arange(len(owners)), literals), groups.argsort(kind="stable")
    return groups[order], literals[order], fixed + len(ranks), fixed + int(is_exact.sum())


def _value_codes(domains: Sequence[Sequence[Any]]) -> Array:
    """For each literal, a number that equal values share. A whole number is its own."""
    distinct = {id(domain): domain for domain in domains}
    values = list(itertools.chain.from_iterable(distinct.values()))
    codes = {value: 2**62 + place for place, value in enumerate(values)}
    codes |= {value: int(value) for value in values if is_whole(value)}
    coded = {key: np.array([codes[v] for v in own], np.int64) for key, own in distinct.items()}
    return _joined([coded[id(domain)] for domain in domains])


def is_whole(value: object) -> bool:
    """And small enough that sums of such cannot overflow."""
    return isinstance(value, int | np.integer) and abs(int(value)) < 2**40


def _rows(numbers: Array, items: Array, count: int) -> Rows:
    starts = np.append(0, np.bincount(numbers, minlength=count).cumsum())
    return Rows(starts.astype(np.uint32), items[numbers.argsort(kind="stable")].astype(np.uint32))


def _joined(arrays: Sequence[Array]) -> Array:
    return np.concatenate([np.empty(0, np.int64), *map(np.ravel, arrays)])
