"""A table in which every cell is a number, and has its meaning from its place."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gumption.core.errors import InputError
from gumption.core.tables.cells import looks_like_a_value
from gumption.core.tables.grids import read_grid
from gumption.core.tables.hints import ambiguous, read_hints
from gumption.core.tables.table import Table


def read_matrix(
    path: Path, hints: Mapping[str, object] | None, symbols: Mapping[str, float]
) -> NDArray[np.float64]:
    """`symbols` stand for numbers, in any case. A blank is NaN. Titles and headers are dropped."""
    given = read_hints(hints)
    grid = read_grid(path, given, spaced_words=True)

    def is_entry(cell: str) -> bool:
        return cell.casefold() in symbols or looks_like_a_value(cell)

    rows = grid.rows
    while rows and 2 * sum(map(is_entry, rows[0].cells)) <= sum(map(bool, rows[0].cells)):
        rows = rows[1:]
    first = [cell for cell in rows[0].cells if cell] if rows else []
    if given.header is None and len(first) > 2 and first == list(map(str, range(len(first)))):
        doubt = "these numbers could be data, or the names of the columns"
        raise ambiguous(f"{path}, line {rows[0].line}", doubt, "header=true", "header=false")
    is_numbered = given.header and rows is grid.rows
    has_row_names = bool(is_numbered and rows and not rows[0].cells[0])
    if not (rows := rows[bool(is_numbered) :]):
        raise InputError(f"{path} holds no numbers.")
    for line, cells in rows:
        if len(cells) != len(rows[0].cells):
            raise InputError(
                f"{path}, line {line}: there are {len(cells)} cells, not {len(rows[0].cells)}."
            )
    texts = np.array([row.cells[has_row_names:] for row in rows], object)
    filled = np.flatnonzero((texts != "").any(axis=0))
    texts = texts[:, filled[0] : filled[-1] + 1]
    flat = [str(symbols.get(cell.casefold(), cell)) for cell in texts.ravel()]
    lines = np.repeat([row.line for row in rows], texts.shape[1]).tolist()
    table = Table(str(path), ["of cells"], [flat], lines, given, semicolons=grid.separator == ";")
    return table.numbers("of cells", gaps=True, infinite=True).reshape(texts.shape)
