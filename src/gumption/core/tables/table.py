"""A table whose columns get their types when they are asked for."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gumption.core.errors import InputError, unknown_name
from gumption.core.files import TableSource, read_bytes
from gumption.core.tables.cells import Cells
from gumption.core.tables.grids import read_grid
from gumption.core.tables.hints import Hints, ambiguous, read_hints
from gumption.core.tables.outline import outline

_STRAY_SHARE = 0.1  # Fewer odd cells than this are faults in numbers, not a column of text.


def read_table(source: TableSource, hints: Mapping[str, object] | None = None) -> Table:
    """Read CSV, TSV, a workbook, Parquet or a DataFrame. `hints` are the fields of `Hints`."""
    given = read_hints(hints)
    if isinstance(source, pd.DataFrame):
        return _of_frame("The table", source, given)
    path = Path(source)
    if path.suffix.lower() in (".parquet", ".pq"):
        return _of_frame(str(path), _parquet(path, given), given)
    grid = read_grid(path, given)
    header, columns, lines = outline(grid, str(path), given)
    return Table(str(path), header, columns, lines, given, semicolons=grid.separator == ";")


class Table:
    """Names match in any case and spacing. A column that is never used is never a fault."""

    def __init__(
        self,
        source: str,
        header: Sequence[str] | None,
        columns: Sequence[Any],
        lines: Sequence[int] | None,
        hints: Hints,
        *,
        semicolons: bool = False,
    ) -> None:
        self.source, self.has_header = source, header is not None
        self.names = _distinct(header or [""] * len(columns))
        self._columns = dict(zip(self.names, columns, strict=True))
        self._lines, self._hints, self._semicolons = lines, hints, semicolons
        by_name = self._columns  # Not `self`, or the table would outlive its last use.
        self._cells = lru_cache(4)(lambda name: Cells(by_name[name]))

    def __len__(self) -> int:
        return len(self._columns[self.names[0]])

    def find(self, *spellings: str) -> str | None:
        """The column with the first of these names that the table has."""
        by_key = {_key(name): name for name in reversed(self.names)}
        found = (name if name in self.names else by_key.get(_key(name)) for name in spellings)
        return next(filter(None, found), None)

    def where(self, row: int) -> str:
        place = f"line {self._lines[row]}" if self._lines else f"row {row + 1}"
        return f"{self.source}, {place}"

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame({name: self.column(name) for name in self.names})

    def column(self, name: str) -> pd.Series[Any]:
        """As numbers, dates, or else text."""
        name = self.named(name)
        if isinstance(typed := self._columns[name], pd.Series):
            return typed
        cells = self._cells(name)
        if _key(name) in map(_key, self._hints.text) or cells.is_code:
            return cells.words()
        if self.holds_numbers(name):
            return self._numbers(name, could_be_text=True)
        return self._dates(name) if _mostly(cells, cells.is_date) else cells.words()

    def cells(self, name: str) -> Sequence[Any]:
        """As they were written, for a column that holds names. A missing one is ""."""
        column = self._columns[self.named(name)]
        if isinstance(column, pd.Series):
            return column.convert_dtypes().astype(object).fillna("").tolist()
        return np.asarray(column, object).tolist()  # type: ignore[no-any-return]

    def identifiers(self, *names: str) -> list[Sequence[Any]]:
        """The `cells` of columns that name the same things. Paris and PARIS may be one, or two."""
        columns, firsts = list(map(self.cells, names)), dict[str, str]()
        if self._hints.case == "matters":
            return columns
        spelled = {
            cell: firsts.setdefault(cell.casefold(), cell)
            for cell in dict.fromkeys(chain.from_iterable(columns))
            if isinstance(cell, str) and len(cell) > 1 and not cell.isdigit()
        }
        odd = next((cell for cell, first in spelled.items() if cell != first), None)
        if odd and not self._hints.case:
            row = min(column.index(odd) for column in columns if odd in column)
            doubt = f"{odd!r:.60} differs from {spelled[odd]!r:.60} only in case"
            raise ambiguous(self.where(row), doubt, "case=ignored", "case=matters")
        return (
            [[spelled.get(cell, cell) for cell in column] for column in columns] if odd else columns
        )

    def labels(self, name: str) -> pd.Series[Any]:
        """As text with gaps, for a column of categories, whatever they look like."""
        name = self.named(name)
        typed = self._columns[name]
        return typed if isinstance(typed, pd.Series) else self._cells(name).words()

    def holds_numbers(self, name: str) -> bool:
        if isinstance(typed := self._columns[name], pd.Series):
            return pd.api.types.is_numeric_dtype(typed)
        cells = self._cells(name)
        return _mostly(cells, cells.is_number["point"] | cells.is_number["comma"])

    def numbers(
        self, name: str, *, gaps: bool = False, infinite: bool = False
    ) -> NDArray[np.float64]:
        """A column that must hold finite numbers. With `gaps`, a missing one is NaN."""
        name = self.named(name)
        column = self._columns[name]
        if isinstance(column, pd.Series) and not self.holds_numbers(name):
            raise InputError(f"{self.source}: {name} holds {column.dtype}, not numbers.")
        column = column if isinstance(column, pd.Series) else self._numbers(name)
        values: NDArray[np.float64] = column.to_numpy(float, na_value=np.nan)
        if (unfit := np.isinf(values) & (not infinite) | np.isnan(values) & (not gaps)).any():
            raise InputError(f"{self.where(int(unfit.argmax()))}: {name} needs a finite number.")
        return values

    def named(self, name: str) -> str:
        if (found := self.find(name)) is None:
            raise unknown_name(f"column of {self.source}", name, self.names)
        return found

    def _numbers(self, name: str, *, could_be_text: bool = False) -> pd.Series[Any]:
        cells = self._cells(name)
        mark = self._hints.decimal or self._mark(cells)
        self._refuse_strays(name, cells.is_number[mark], "a number", could_be_text=could_be_text)
        return cells.numbers(mark)

    def _mark(self, cells: Cells) -> str:
        """1,234 is read as the table's other numbers show, since on its own it has two meanings."""
        if len(cells.marks) == 1 or not (unclear := cells.depends_on_mark()).any():
            return cells.marks[0]
        if len(self._marks_shown) == 1:
            return next(iter(self._marks_shown))
        row, text = cells.first_row(unclear)
        if not (self._semicolons or self._marks_shown or cells.distinct.str.contains(",").any()):
            return "point"
        doubt = f"in {text!r}, the mark could be for decimals or for thousands"
        raise ambiguous(self.where(row), doubt, "decimal=point", "decimal=comma")

    @cached_property
    def _marks_shown(self) -> set[str]:
        written = (name for name in self.names if not isinstance(self._columns[name], pd.Series))
        marks = (self._cells(name).marks for name in written if self.holds_numbers(name))
        return {each[0] for each in marks if len(each) == 1}

    def _dates(self, name: str) -> pd.Series[Any]:
        cells = self._cells(name)
        day_first = self._hints.dates == "day-first" if self._hints.dates else cells.day_first()
        if day_first is None:
            row, text = cells.first_row(cells.is_date)
            doubt = f"dates like {text!r} could have the day or the month first"
            raise ambiguous(self.where(row), doubt, "dates=day-first", "dates=month-first")
        dates = cells.dates(day_first=day_first)
        self._refuse_strays(name, dates.notna(), "a date", could_be_text=True)
        return cells.spread(dates)

    def _refuse_strays(
        self, name: str, fits: pd.Series[bool], kind: str, *, could_be_text: bool
    ) -> None:
        cells = self._cells(name)
        if (strays := ~fits & ~cells.missing).any():
            row, text = cells.first_row(strays)
            otherwise = f", or if the column is text, say so with --read text={name}"
            raise InputError(
                f"{self.where(row)}: {text!r:.60} in the column {name} is not {kind}. "
                f"Mend it{otherwise * could_be_text}."
            )


def _mostly(cells: Cells, fits: pd.Series[bool]) -> bool:
    good, odd = cells.count(fits), cells.count(~fits & ~cells.missing)
    return good > 2 * odd and odd <= max(1, _STRAY_SHARE * good)


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def _distinct(names: Iterable[str]) -> list[str]:
    """Blank names become `column 3` and so on, and a second `x` becomes `x (2)`."""
    taken: dict[str, None] = {}
    for place, given in enumerate(names, start=1):
        name = stem = " ".join(given.split()) or f"column {place}"
        repeat = 1
        while name in taken:
            name = f"{stem} ({(repeat := repeat + 1)})"
        taken[name] = None
    return list(taken)


def _of_frame(source: str, frame: pd.DataFrame, hints: Hints) -> Table:
    if frame.empty:
        raise InputError(f"{source} is empty.")
    columns = [
        column.astype("str").fillna("").str.strip().to_numpy()
        if column.dtype == object or isinstance(column.dtype, pd.StringDtype)
        else column.reset_index(drop=True)
        for _, column in frame.items()
    ]
    header = None if isinstance(frame.columns, pd.RangeIndex) else list(map(str, frame.columns))
    return Table(source, header, columns, None, hints)


def _parquet(path: Path, hints: Hints) -> pd.DataFrame:
    import pyarrow

    content = io.BytesIO(read_bytes(path, hints.max_megabytes))
    try:
        return pd.read_parquet(content)
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{path} is not a Parquet file that can be read: {error}") from None
