"""From a table's columns to who was in which group, what was decided, and what came true."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gumption.core.errors import InputError, unknown_name
from gumption.core.tables import Table
from gumption.core.tables.features import binned, categories, category_key

MAX_GROUPS = 500
UNKNOWN = -1

_MOST_NUMBERED_GROUPS = 12
_UNDISCLOSED = ("unknown", "undisclosed", "not disclosed", "prefer not to say", "not specified")
YES = ("1", "true", "yes", "y", "t", "approved", "accepted", "hired", "selected", "pass", "passed")
_NO = ("0", "-1", "false", "no", "n", "f", "denied", "declined", "rejected", "fail", "failed")

Codes = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Grouping:
    by: tuple[str, ...]
    names: Sequence[str]
    codes: Codes
    """For each row, its group's place in `names`, or UNKNOWN."""

    @property
    def title(self) -> str:
        return " and ".join(self.by)

    def among(self, rows: NDArray[np.bool_]) -> Grouping:
        present = np.unique(self.codes[rows & (self.codes != UNKNOWN)])
        codes = np.where(self.codes == UNKNOWN, UNKNOWN, present.searchsorted(self.codes))
        return Grouping(self.by, [self.names[code] for code in present], codes[rows])


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A column that says yes or no."""

    codes: Codes
    """1, 0 or UNKNOWN."""
    meaning: str


def grouping(table: Table, name: str) -> Grouping:
    """Numbers with many values, such as ages, are split at their quartiles."""
    name = table.named(name)
    if table.holds_numbers(name) and table.column(name).nunique() > _MOST_NUMBERED_GROUPS:
        column = table.column(name)
        labels = binned(column, 4)
        order = list(column.groupby(labels).min().sort_values().index)
        return Grouping((name,), order, pd.Index(order).get_indexer(pd.Index(labels)))
    codes, names = categories(table.labels(name), _UNDISCLOSED)
    if len(names) > MAX_GROUPS:
        raise InputError(
            f"{name} has {len(names):,} values, and a group column can have {MAX_GROUPS}."
        )
    return Grouping((name,), names, codes)


def intersection(parts: Sequence[Grouping]) -> Grouping:
    codes = np.column_stack([part.codes for part in parts])
    known = (codes != UNKNOWN).all(axis=1)
    sizes = [max(1, len(part.names)) for part in parts]
    present, places = np.unique(np.ravel_multi_index(codes[known].T, sizes), return_inverse=True)
    if len(present) > MAX_GROUPS:
        raise InputError(f"Those columns make {len(present):,} groups; the limit is {MAX_GROUPS}.")
    names = [
        " & ".join(part.names[code] for part, code in zip(parts, combination, strict=True))
        for combination in zip(*np.unravel_index(present, sizes), strict=True)
    ]
    joined = np.full(len(codes), UNKNOWN)
    joined[known] = places
    return Grouping(tuple(part.by[0] for part in parts), names, joined)


def outcomes(table: Table, columns: Sequence[str], positive: Sequence[object]) -> list[Outcomes]:
    """A positive value counts in each column that has it, or in one if given as COLUMN=VALUE."""
    read = {name: categories(table.labels(name)) for name in map(table.named, columns)}
    wanted = {name: list[str]() for name in read}
    for given in positive:
        column, _, value = str(given).partition("=")
        owner = table.find(column) if value else None
        homes, key = (
            ([owner], category_key(value)) if owner in read else (list(read), category_key(given))
        )
        found = [(home, n) for home in homes for n in read[str(home)][1] if category_key(n) == key]
        if not found:
            values = (name for home in homes for name in read[str(home)][1][:1000])
            raise unknown_name(f"value of {' or '.join(map(str, homes))}", str(given), values)
        for home, name in found:
            wanted[str(home)].append(name)
    return [_outcomes(name, *read[name], wanted[name]) for name in map(table.named, columns)]


def _outcomes(column: str, codes: Codes, names: Sequence[str], positive: Sequence[str]) -> Outcomes:
    if not names:
        raise InputError(f"{column} is empty.")
    keys = list(map(category_key, names))
    if not positive and not all(key in YES + _NO for key in keys):
        raise InputError(
            f"{column} holds {', '.join(names[:8])}{', …' * (len(names) > 8)}. Say which count as "
            "positive with --positive VALUE, or give a column of scores as --score."
        )
    positive = positive or [name for name, key in zip(names, keys, strict=True) if key in YES]
    is_positive = np.array([name in positive for name in names], np.int64)
    meaning = f"{column} is {' or '.join(dict.fromkeys(positive)) or 'yes'}"
    return Outcomes(np.where(codes == UNKNOWN, UNKNOWN, is_positive[codes]), meaning)
