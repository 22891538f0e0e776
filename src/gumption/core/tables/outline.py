"""Finding the table in a grid: what is title, what is header, and what is data."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise, zip_longest
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from gumption.core.errors import InputError
from gumption.core.tables.cells import MISSING, looks_like_a_value
from gumption.core.tables.grids import Grid, Row
from gumption.core.tables.hints import Hints, ambiguous

_SAMPLE_ROWS, _BLOCK_ROWS = 200, 2000
_RULE = re.compile(r"[-=_:+*]{3,}|-?")
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|totaal):?", re.IGNORECASE)


class Outline(NamedTuple):
    header: list[str] | None
    columns: list[Any]
    lines: list[int]


def outline(grid: Grid, source: str, hints: Hints) -> Outline:
    rows = [row for row in grid.rows if not all(map(_RULE.fullmatch, row.cells))]
    if not rows:
        raise InputError(f"{source} is empty.")
    width = _usual_width(rows)
    start = _first_row(rows, width)
    above, (first, *rest) = rows[:start], rows[start:]
    rest = [row for row in rest if not (width > 1 and _is_remark(row))]
    has_header = _has_header(first, rest, source) if hints.header is None else hints.header
    if above and not has_header and hints.header is None:
        _check_no_lost_header(above[-1], first, grid.separator, source)
    body = rest if has_header else [first, *rest]
    if has_header:
        first.cells[0] = first.cells[0].removeprefix("# ")
        if grid.separator == " " and first.cells[0] == "#" and len(first.cells) > width:
            del first.cells[0]
        width = max(width, _reach(first))
    body = _without_footer(body, width)
    if not body:
        raise InputError(f"{source} has a header and no rows.")
    _check_widths(body, width, source)
    names = [*first.cells, *[""] * width][:width]
    columns = enumerate(_columns(body, width))
    kept = {place: cells for place, cells in columns if names[place] or (cells != "").any()}
    header = [names[place] for place in kept] if has_header else None
    return Outline(header, list(kept.values()), [row.line for row in body])


def _columns(body: Sequence[Row], width: int) -> list[Any]:
    """Packed, since as Python's strings they take four times the room."""
    blocks = (
        zip(*(row.cells for row in body[first : first + _BLOCK_ROWS]), strict=False)
        for first in range(0, len(body), _BLOCK_ROWS)
    )
    packed = [
        [pa.array(cells, pa.large_string()) for cells in islice(block, width)] for block in blocks
    ]
    return [pd.array(pa.chunked_array(parts), "str") for parts in zip(*packed, strict=True)]


def _reach(row: Row) -> int:
    """The cells up to the last that is filled."""
    reach = len(row.cells)
    while not row.cells[reach - 1]:
        reach -= 1
    return reach


def _filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _usual_width(rows: Sequence[Row]) -> int:
    reaches = Counter(map(_reach, rows[:_SAMPLE_ROWS]))
    # Rows whose last cells are empty fall short, and titles are narrow, so wide rows count more.
    return max(reaches, key=lambda reach: (reaches[reach] * reach**2, reach))


def _is_remark(row: Row) -> bool:
    return row.cells[0].startswith("#") and not any(map(looks_like_a_value, row.cells[1:]))


def _first_row(rows: Sequence[Row], width: int) -> int:
    """After any title, comments and lines of `key: value`."""
    widest = max(map(_filled, rows[:_SAMPLE_ROWS]))
    kinds = _value_columns(rows[len(rows[:_SAMPLE_ROWS]) // 2 :])
    for index, (row, below) in enumerate(pairwise(rows[:_SAMPLE_ROWS])):
        is_narrow = _filled(row) <= max(1, widest / 2) < widest or len(row.cells) < width
        is_label = row.cells[0].startswith("#") or row.cells[0].endswith(":")
        heads_data = not _names_values(below, kinds) and (bool(kinds) or not is_label)
        is_data = kinds and all(map(looks_like_a_value, _cells_at(row, kinds) or ["?"]))
        if _filled(row) == 1 and width > 2 and not is_data:
            continue
        if (is_narrow or is_label) and not (heads_data and len(row.cells) >= width):
            continue
        return index
    return 0


def _cells_at(row: Row, columns: Sequence[int]) -> list[str]:
    cells = (row.cells[column] for column in columns if column < len(row.cells))
    return [cell for cell in cells if cell.casefold() not in MISSING]


def _value_columns(rows: Sequence[Row]) -> list[int]:
    """Those that hold mostly numbers or dates."""
    columns = zip_longest(*(row.cells for row in rows[:_SAMPLE_ROWS]), fillvalue="")
    filled = ([cell for cell in cells if cell.casefold() not in MISSING] for cells in columns)
    return [
        index
        for index, cells in enumerate(filled)
        if 2 * sum(map(looks_like_a_value, cells)) > len(cells)
    ]


def _names_values(row: Row, columns: Sequence[int]) -> bool:
    return not all(map(looks_like_a_value, _cells_at(row, columns)))


def _has_header(first: Row, rest: Sequence[Row], source: str) -> bool:
    def unclear(doubt: str) -> InputError:
        return ambiguous(f"{source}, line {first.line}", doubt, "header=true", "header=false")

    if not rest:
        return not any(map(looks_like_a_value, first.cells))
    columns = _value_columns(rest)
    sample = [row.cells for row in rest[:_SAMPLE_ROWS]]
    recurs = any(a == b != "" for cells in sample for a, b in zip(first.cells, cells, strict=False))
    cells = _cells_at(first, columns)
    if not columns:
        return not recurs
    if words := sum(not looks_like_a_value(cell) for cell in cells):
        if 2 * words < len(cells) and recurs:
            raise unclear("this could be a header, or a row with a faulty cell")
        return True
    if _counts_up(cells) and not any(_counts_up(_cells_at(row, columns)) for row in rest[:9]):
        raise unclear("these numbers could be data, or the names of the columns")
    return False


def _counts_up(cells: Sequence[str]) -> bool:
    """As years do, and the numbers that a program gives to columns with no names."""
    if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 5 for cell in cells):
        return False
    numbers = list(map(int, cells))
    is_start = numbers[0] == 0 or 1800 < numbers[0] < 2200 or len(numbers) > 3
    return is_start and all(after == before + 1 for before, after in pairwise(numbers))


def _check_no_lost_header(above: Row, first: Row, separator: str, source: str) -> None:
    """`price` above `1,5` may head one column of decimals rather than title two."""
    is_one_name = len(above.cells) == 1 and not above.cells[0].startswith("#")
    if is_one_name and re.fullmatch(r"-?\d+,\d+", separator.join(first.cells)):
        raise InputError(
            f"{source}, line {first.line}: {','.join(first.cells)!r} could be two cells or "
            "one number. Give each column a name, or use decimal points."
        )


def _without_footer(body: list[Row], width: int) -> list[Row]:
    """Drop notes under the table, and a row of totals."""
    kinds = _value_columns(body)
    while len(body) > 1:
        cells = body[-1].cells
        label = next(filter(None, cells))
        is_note = len(cells) == 1 < width and " " in label and not looks_like_a_value(label)
        is_note |= _filled(body[-1]) == 1 < width and 0 in kinds and _names_values(body[-1], [0])
        if not (is_note or (_TOTAL.fullmatch(label) and _sums_up(body, kinds))):
            break
        body = body[:-1]
    return body


def _sums_up(body: Sequence[Row], columns: Sequence[int]) -> bool:
    def number(row: Row, column: int) -> float:
        try:
            return float(row.cells[column].replace(",", "."))
        except ValueError, IndexError:
            return 0.0

    return any(
        math.isclose(sum(number(row, c) for row in body[:-1]), number(body[-1], c), rel_tol=1e-3)
        for c in columns
    )


def _check_widths(body: Sequence[Row], width: int, source: str) -> None:
    for row in body:
        if len(row.cells) != width and (len(row.cells) < width or _reach(row) > width):
            raise InputError(
                f"{source}, line {row.line}: there are {_reach(row)} cells, where the table has "
                f"{width}. A cell that holds the separator needs quotes."
            )
