"""What sets an edge list apart from other tables: arrows, comments, and a header of names."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from gumption.core.errors import InputError
from gumption.core.files import read_text
from gumption.core.tables import Table
from gumption.core.tables.cells import looks_like_a_value
from gumption.core.tables.grids import WORKBOOKS, Grid, Row, split_text, workbook_grid
from gumption.core.tables.hints import Hints, ambiguous

SOURCES = ("source", "from", "src", "origin", "start", "tail", "fromnodeid", "from node", "u")
TARGETS = ("target", "to", "dst", "dest", "destination", "end", "head", "tonodeid", "to node", "v")

# Each looks behind, so that a long run of spaces or dashes is tried once and not from every place.
_COMMENT = re.compile(r'^[ \t]*"?(?:#|%|//).*|(?<![ \t])[ \t]+(?:#|//)[ \t].*', re.MULTILINE)
_ARROW = re.compile(r"(?<![ \t])[ \t]*(?:(?<!-)-+>|=>|→)[ \t]*")
_ARROWED = re.compile(
    rf"^(.*?){_ARROW.pattern}(.*?)(?:[ \t:,]+([-+\d.eE]+))?[ \t;]*$", re.MULTILINE
)
_ATTRIBUTES = re.compile(r" \{(?:.*'weight': ([^,}]+))?.*\}$", re.MULTILINE)  # From networkx.
_HEADING = re.compile(r"(?i)(node|vertex|city|id|parent|child|column)s?[ _]?[12ab]?")
_SAMPLE_ROWS = 200


def read_edge_list(path: Path, hints: Hints) -> tuple[Table, bool | None]:
    """Its cells, and True if arrows show that it is directed."""
    grid, has_arrows = (workbook_grid(path, hints), False) if _is_book(path) else _text(path, hints)
    rows = _without_titles(grid.rows)
    if not rows:
        raise InputError(f"{path} holds no edges.")
    has_header = (
        not has_arrows and _has_header(rows, path) if hints.header is None else hints.header
    )
    header, body = (rows[0].cells, rows[1:]) if has_header else (None, rows)
    if not body:
        raise InputError(f"{path} has a header and no edges.")
    width = len(rows[0].cells)
    for line, cells in body:
        if len(cells) < 2 or any(cells[width:]) or (len(cells) < width and grid.separator == " "):
            raise InputError(
                f"{path}, line {line}: there are {len(cells)} cells, where an edge here has "
                f"{max(2, width)}. A name that holds the separator needs quotes."
            )
    columns = list(zip_longest(rows[0].cells, *(row.cells for row in body), fillvalue=""))
    kept = [column for column in columns if any(column)]
    names, lines = header and [column[0] for column in kept], [row.line for row in body]
    semicolons = grid.separator == ";"
    table = Table(str(path), names, [c[1:] for c in kept], lines, hints, semicolons=semicolons)
    return table, has_arrows or None


def _is_book(path: Path) -> bool:
    return path.suffix.lower() in WORKBOOKS


def _text(path: Path, hints: Hints) -> tuple[Grid, bool]:
    text = read_text(path, hints.max_megabytes).replace("\r\n", "\n").replace("\r", "\n")
    text = _ATTRIBUTES.sub(r" \1", _COMMENT.sub("", text))
    sample = text[:20_000].split("\n")
    has_arrows = 2 * sum(bool(_ARROW.search(line)) for line in sample) > sum(map(bool, sample))
    if has_arrows:
        text = _ARROWED.sub(r"\1\t\2\t\3", text)
    return split_text(text, path, spaced_words=True), has_arrows


def _without_titles(rows: list[Row]) -> list[Row]:
    """A title has a width of its own. Above numbered nodes, so is all text but the last."""
    sample = rows[:_SAMPLE_ROWS]
    below = sample[len(sample) // 2 :]
    widths = {_filled(row) for row in below}
    are_numbers = all(_is_numeric(row) for row in below)
    for first, row in enumerate(sample[: len(sample) // 2]):
        is_odd = _filled(row) < 2 or (_filled(row) not in widths and not _is_numeric(row))
        if not (is_odd and _is_text(row)) and not (
            are_numbers and _is_text(row) and _is_text(rows[first + 1])
        ):
            return rows[first:]
    return rows[len(sample) // 2 :]


def _filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _is_numeric(row: Row) -> bool:
    return all(map(looks_like_a_value, [cell for cell in row.cells if cell][:2]))


def _is_text(row: Row) -> bool:
    return not looks_like_a_value(next(filter(None, row.cells)))


def _has_header(rows: Sequence[Row], path: Path) -> bool:
    """A header names no node. Where the first row might be an edge on its own, it is unclear."""
    first, rest = [cell for cell in rows[0].cells if cell], rows[1:]
    if len(first) < 2 or any(map(looks_like_a_value, first)):
        return False
    if rest and any(map(looks_like_a_value, rest[0].cells)):
        return not any(name in row.cells for row in rest for name in first)
    if any(name in row.cells for row in rest for name in first[:2]):
        return False
    folded = {name.casefold().replace("_", " ") for name in first}
    if (folded & set(SOURCES) and folded & set(TARGETS)) or all(map(_HEADING.fullmatch, first[:2])):
        return True
    if not rest or all(len(name) == 1 or re.search(r"\d", name) for name in first[:2]):
        return False
    doubt = (
        f"{first[0]!r} and {first[1]!r} appear nowhere else, so this could be a header or an edge"
    )
    raise ambiguous(f"{path}, line {rows[0].line}", doubt, "header=true", "header=false")
