"""Baskets from lists of items, from rows of basket and item, or from a table's cells."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gumption.core.errors import InputError, unknown_name
from gumption.core.kernels import Array
from gumption.core.tables import Table, read_table
from gumption.core.tables.features import binned, is_identifier, is_measured
from gumption.core.tables.grids import Grid, read_grid
from gumption.core.tables.hints import read_hints

LAYOUTS = ("lists", "pairs", "table")

_BASKET = re.compile(
    r"(?i)(basket|transaction|order|invoice|receipt|ticket)[ _-]?(id|no|number)?|tid"
)
_ITEM = re.compile(r"(?i)(item|product|article)s?[ _-]?(name|description|id)?|description|sku")
_SLOT = re.compile(r"(?i)(item|product)[ _-]?\d+")
_TRUE, _FALSE = {"1", "1.0", "true", "t", "x"}, {"0", "0.0", "false", "f"}
_BINS = 3


class Baskets(NamedTuple):
    sizes: Array
    items: Array
    """End to end, as places in `names`."""
    names: list[str]


def read_baskets(source: Any, layout: str | None, hints: Mapping[str, object] | None) -> Baskets:
    if layout is not None and (layout := layout.strip().lower()) not in LAYOUTS:
        raise unknown_name("layout", layout, LAYOUTS)
    if not isinstance(source, str | Path | pd.DataFrame):
        return _of_lists(source)
    if not isinstance(source, pd.DataFrame) and Path(source).suffix.lower() != ".parquet":
        grid = read_grid(Path(source), read_hints(hints), spaced_words=True, ragged=True)
        rows = [row.cells for row in grid.rows if not row.cells[0].startswith("# ")]
        if not rows:
            raise InputError(f"{source} holds no baskets.")
        slots = [place for place, cell in enumerate(rows[0]) if _SLOT.fullmatch(cell)]
        if len(slots) > 1 and layout in (None, "lists"):
            return _of_lists([cells[slots[0] : slots[-1] + 1] for cells in rows[1:]])
        if layout == "lists" or (not layout and _is_lists(grid, rows, str(source))):
            return _of_lists(rows[bool(read_hints(hints).header) :])
    table = read_table(source, hints)
    if layout == "lists":
        return _of_lists(list(zip(*map(table.cells, table.names), strict=True)))
    pair = [next(filter(kind.fullmatch, table.names), None) for kind in (_BASKET, _ITEM)]
    if layout == "pairs" or (all(pair) and not layout):
        return _of_pairs(table, *(pair if all(pair) else table.names[:2]))
    return _of_table(table)


def _is_lists(grid: Grid, rows: Sequence[list[str]], source: str) -> bool:
    """A table's header is as wide as any row, and its cells come nowhere else."""
    widest = max(map(len, rows))
    header = next(cells for cells in rows if len(cells) == widest)
    place, names = rows.index(header), set(filter(None, header))
    is_even = all(len(cells) == widest for cells in rows[place:]) and place < 5
    if not is_even or widest == 1 or len(rows) == place + 1:
        return True
    if len(names) >= widest - 1 and names.isdisjoint(chain.from_iterable(rows[place + 1 :])):
        return False
    below = rows[place : place + 200]
    if grid.separator == " " or not all(cells[-1] for cells in below):
        return True
    raise InputError(
        f"{source} has no header, and {widest} cells in every row. They could be items or columns. "
        "Say which with --layout lists, --layout pairs or --layout table."
    )


def _of_lists(lists: Iterable[Iterable[Any]]) -> Baskets:
    """Spellings that differ only in case or spacing are one item."""
    numbers = defaultdict[Any, int](count().__next__)
    try:
        lists = [each if type(each) is list else _listed(each) for each in lists]
        sizes = np.fromiter(map(len, lists), np.int64)
        items = np.fromiter(
            map(numbers.__getitem__, chain.from_iterable(lists)), np.int64, sizes.sum()
        )
    except TypeError:
        raise InputError(
            "Expected a file, a DataFrame, or a list of items for each basket."
        ) from None
    spellings = [
        " ".join(str(name).split()) if name is not None and name == name else "" for name in numbers
    ]
    firsts: dict[str, int] = {"": -1}
    merged = np.array(
        [firsts.setdefault(name.casefold(), n) for n, name in enumerate(spellings)], np.int64
    )
    if not (merged >= 0).any():
        raise InputError("There are no items in the baskets.")
    if (merged != np.arange(len(merged))).any():
        items = merged[items]
        sizes = np.bincount(np.arange(len(sizes)).repeat(sizes)[items >= 0], minlength=len(sizes))
        items = items[items >= 0]
    return Baskets(sizes, items, spellings)


def _listed(basket: Any) -> list[Any]:
    if isinstance(basket, str):
        raise TypeError
    return sorted(basket, key=str) if isinstance(basket, set | frozenset) else list(basket)


def _of_pairs(table: Table, *columns: Any) -> Baskets:
    if len(columns) < 2:
        raise InputError(f"{table.source} needs a column of baskets and one of items.")
    lists = defaultdict(list)
    for row, (basket, item) in enumerate(zip(*map(table.cells, columns), strict=True)):
        if basket == "":
            raise InputError(f"{table.where(row)}: {columns[0]} is blank.")
        lists[basket].append(item)
    return _of_lists(lists.values())


def _of_table(table: Table) -> Baskets:
    """A column of 0 and 1 is one item. Any other gives `column=value`, with numbers in thirds."""
    columns = []
    for name in table.names:
        column = table.column(name)
        texts = column.astype("str").str.lower()
        if set(texts.dropna()) <= _TRUE | _FALSE and set(texts.dropna()) != {"f"}:
            columns.append(np.where(texts.isin(_TRUE), name, ""))
        elif not is_identifier(name, column):
            values = (
                binned(column, _BINS)
                if is_measured(column) and column.nunique() > 2 * _BINS
                else column
            )
            columns.append(
                (f"{name}=" + values.convert_dtypes().astype("str")).fillna("").to_numpy()
            )
    if not columns:
        raise InputError(f"{table.source} has only columns that tell its rows apart.")
    return _of_lists(np.column_stack(columns).tolist())
