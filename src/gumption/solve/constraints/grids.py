"""Sudoku puzzles as people write them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gumption.core.errors import InputError
from gumption.core.files import is_file, read_text

_CELLS = np.arange(81).reshape(9, 9)
_BOXES = _CELLS.reshape(3, 3, 3, 3).swapaxes(1, 2).reshape(9, 9)
UNITS: dict[str, list[int]] = {
    f"{name} {number}": cells
    for name, units in (("Row", _CELLS), ("Column", _CELLS.T), ("Box", _BOXES))
    for number, cells in enumerate(units.tolist(), start=1)
}

_BLANKS = str.maketrans(dict.fromkeys(".0_*?xX·", "0"))
_WHOLE = re.compile(r"(?<![\w.*?-])[\d._*?xX·-]{81}(?![\w.*?-])")
_EMPTY_ROW = re.compile(r'[" ]*(?:[,;\t][" ]*){8,9}')
_WORD = re.compile(r"[^\W\d_xX]")


class Puzzle(NamedTuple):
    digits: str
    """81 of them, with 0 for a blank."""
    place: str = ""
    """For a message."""

    @property
    def clash(self) -> str:
        """What is wrong with its givens, if anything."""
        for name, cells in UNITS.items():
            given = [self.digits[cell] for cell in cells if self.digits[cell] != "0"]
            if twice := [digit for digit in given if given.count(digit) > 1]:
                return f"{self.place}{name} has the digit {twice[0]} more than once."
        return ""


def read_puzzles(source: Any) -> list[Puzzle]:
    """From a file, from text, from 9 rows of numbers, or from a list of any of those."""
    if isinstance(source, Path) or (isinstance(source, str) and is_file(source)):
        name, text = f"{source}, line", read_text(Path(source), 100)
    elif isinstance(source, str):
        name, text = "Line", source
    elif not hasattr(source, "__iter__"):
        raise InputError(f"Expected a Sudoku or a file of them, not {source!r:.60}.")
    else:
        name, text = "Row", "\n".join(map(_as_text, getattr(source, "values", source)))
    if not (puzzles := list(_parsed(text, name))):
        raise InputError(
            f"{source!s:.90} is neither a Sudoku nor a file of them. "
            "A puzzle is 81 cells, with a dot or 0 for a blank."
        )
    return puzzles


def _as_text(rows: Any) -> str:
    if isinstance(rows, str):
        return rows
    cells = (str(cell or 0).removesuffix(".0") for cell in np.ravel(rows))
    return "".join("0" if cell == "nan" else cell for cell in cells)


def _parsed(text: str, name: str) -> Iterator[Puzzle]:
    rows, began = list[str](), 0
    for number, line in enumerate(_without_spacers(text.splitlines()), start=1):
        if whole := _WHOLE.search(line):  # Anything beside it is a rating, a name or its solution.
            digits = whole[0].translate(_BLANKS).replace("-", "0")
        elif not (digits := _cells(line, is_within=bool(rows))):
            continue
        if wrong := re.search("[^0-9]", digits):
            raise InputError(f"{name} {number}: {wrong[0]!r} is not a digit, or a dot for a blank.")
        if len(digits) not in ((9,) if rows else (9, 81)):
            wanted = "expected a row of 9 cells or a puzzle of 81"
            raise InputError(f"{name} {number}: {wanted}, and found {len(digits)}.")
        began = began if rows else number
        rows.append(digits)
        if len(digits) == 81 or len(rows) == 9:
            yield Puzzle("".join(rows), f"{name} {began}: " if "\n" in text else "")
            rows = []
    if rows:
        raise InputError(f"{name} {began}: this puzzle has {len(rows)} rows, and needs 9.")


def _without_spacers(lines: list[str]) -> list[str]:
    """Or comments. A spreadsheet's empty rows are blanks, unless all lie between whole puzzles."""
    lines = [line.partition("#")[0] for line in lines]
    if not any(map(_EMPTY_ROW.fullmatch, lines)):
        return lines
    rows = 0
    for line in lines:
        if not _EMPTY_ROW.fullmatch(line):
            rows += len(_cells(line, is_within=False)) == 9
        elif rows % 9:
            return lines
    are_spacers = rows and not rows % 9
    return ["" if are_spacers and _EMPTY_ROW.fullmatch(line) else line for line in lines]


def _cells(line: str, *, is_within: bool) -> str:
    """None of a title, or of a line that is only ruled."""
    fields = [field.strip('" ').removesuffix(".0") for field in re.split(r"[,;\t]", line)]
    fields = fields[:9] if len(fields) == 10 and not fields[9] else fields
    if len(fields) in (9, 81) and all(len(field) <= 1 for field in fields):
        return "".join(field or "0" for field in fields).translate(_BLANKS).replace("-", "0")
    is_title = _WORD.search(line) and not is_within and len(re.findall(r"[\d.]", line)) < 40
    if is_title or _is_ruling(line):
        return ""
    return re.sub(r"[\s|,;/\"'\[\]─-╿]", "", line).translate(_BLANKS).replace("-", "0")


def _is_ruling(line: str) -> bool:
    marks = re.sub(r"[\s|,;]", "", line)
    return marks != "-" * 9 and not re.search(r"[^-=+`─-╿]", marks)
