"""From a text file or a workbook to rows of cells, with nothing yet decided about them."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from gumption.core.errors import InputError, unknown_name
from gumption.core.files import read_bytes, read_text
from gumption.core.tables.hints import Hints, ambiguous

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

# A comma also marks decimals, and a space is in every sentence, so those come last.
_SEPARATORS = "\t;|, "
_SAMPLE_ROWS = 200
# Tab-separated text often escapes nothing. A cell that goes on after its closing quote shows it.
_STRAY_QUOTE = re.compile(r'(?:^|\t)"(?:[^"]|"")*+"(?![ ]*(?:[\t\r\n]|\Z))', re.MULTILINE)
_THREE_DECIMALS = re.compile(r"\.\d{3}$")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Grid(NamedTuple):
    rows: list[Row]
    """Empty rows are left out."""
    separator: str = ""


def read_grid(
    path: Path, hints: Hints, *, spaced_words: bool = False, ragged: bool = False
) -> Grid:
    if path.suffix.lower() in WORKBOOKS:
        return workbook_grid(path, hints)
    return split_text(
        read_text(path, hints.max_megabytes), path, spaced_words=spaced_words, ragged=ragged
    )


def split_text(text: str, path: Path, *, spaced_words: bool, ragged: bool = False) -> Grid:
    """Spaces can part numbers, and with `spaced_words` they can part words too.

    Where rows may be `ragged`, their widths say nothing, so the commonest separator is taken.
    """
    text = unicodedata.normalize("NFC", text)
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text, re.IGNORECASE):
        text, separator = text[declared.end() :], declared[1]
    elif ragged:
        sample = re.sub(r'"[^"\n]*"|(?m:^# .*)', "", text[:200_000])
        separator = max(_SEPARATORS[:-1], key=sample.count)
        separator = separator if 20 * sample.count(separator) > sample.count("\n") else " "
    else:
        separator = _separator(text[:200_000], spaced_words)
    rows: list[Row] = []
    try:
        rows.extend(
            _rows(text, separator, quoted=separator != "\t" or not _STRAY_QUOTE.search(text))
        )
    except csv.Error as error:
        raise InputError(f"{path}, after line {rows[-1].line if rows else 0}: {error}.") from None
    # An unclosed quote takes every later line into its cell.
    if rows and "\n" in (last := rows[-1].cells[-1]).strip() and text.count('"') % 2:
        raise InputError(f"{path}: the quote before {last[:20]!r} is never closed.")
    return Grid(rows, separator)


def workbook_grid(path: Path, hints: Hints) -> Grid:
    import python_calamine as calamine

    try:
        book = calamine.load_workbook(io.BytesIO(read_bytes(path, hints.max_megabytes / 5)))
        names = {name.casefold(): name for name in book.sheet_names}
        if hints.sheet is not None:
            if (wanted := str(hints.sheet).casefold()) not in names:
                raise unknown_name("sheet", str(hints.sheet), names.values())
            names = {wanted: names[wanted]}
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names.values()]
    except calamine.CalamineError as error:
        raise InputError(f"{path} is not a workbook that can be read: {error}.") from None
    # A sheet of notes is no rival to one with a table.
    tables = [sheet for sheet in sheets if min(sheet.height, sheet.width) > 1]
    tables = tables or [sheet for sheet in sheets if sheet.height] or sheets[:1]
    if len(tables) > 1:
        answers = (f"sheet={sheet.name!r}" for sheet in tables)
        raise ambiguous(str(path), "several sheets hold a table", *answers)
    values = enumerate(tables[0].to_python(skip_empty_area=False), start=1)
    rows = (Row(line, list(map(_as_text, cells))) for line, cells in values)
    return Grid([row for row in rows if any(row.cells)])


def _as_text(value: object) -> str:
    if not isinstance(value, float):
        return str(value).strip()
    # With a fourth decimal, a point cannot be taken for a mark of thousands.
    return _THREE_DECIMALS.sub(r"\g<0>0", repr(value).removesuffix(".0"))


def _rows(text: str, separator: str, *, quoted: bool = True) -> Iterator[Row]:
    lines: Iterator[str] = io.TextIOWrapper(
        io.BytesIO(text.encode()), "utf-8"
    )  # StringIO is 4× as large.
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, quoting=quoting)
    for cells in reader:
        if any(cells := list(map(str.strip, cells))) and cells[0][:3] != "```":
            yield Row(reader.line_num, cells)


def _separator(sample: str, spaced_words: bool) -> str:
    """The one that splits most rows into the same number of cells."""

    def agreement(separator: str) -> float:
        try:
            rows = list(islice(_rows(sample, separator), _SAMPLE_ROWS))
        except csv.Error:
            return 0
        rows = [row for row in rows if not row.cells[0].startswith("#")] or rows
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        has_digits = all(re.search(r"\d", "".join(row.cells)) for row in rows[-3:])
        if separator == " " and not (has_digits or spaced_words):
            return 0  # One column of phrases.
        share = max(widths.values(), default=0) / max(1, len(rows))
        if separator == " ":
            return share / 4 if share > 0.7 or spaced_words else 0
        # Titles and short rows count against a separator, but not enough to lose to a worse one.
        return (
            0 if widths.total() < len(rows) / 3 else min(share, 0.5) + share / 1e3 * (share < 0.5)
        )

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else "\x1f"
