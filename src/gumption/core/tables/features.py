"""Columns as numbers that a learner can take."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_KEY = re.compile(r"(?i:(?<![a-z])(id|key|no|number|index))$|[a-z]I[dD]$")
_LARGEST = 1e100  # Beyond it, squares overflow, and a value counts as a gap.
_MOST_CATEGORIES = 250
_MOST_FLAGS = 40  # For one column. Rarer categories have none.


@dataclass(frozen=True)
class Feature:
    """All that is learned from the training rows about one column."""

    name: str
    categories: tuple[str, ...] | None = None
    """Commonest first. None for numbers and dates."""
    centre: float = 0.0
    scale: float = 1.0
    is_date: bool = False

    @classmethod
    def of(cls, name: str, column: pd.Series[Any]) -> Self:
        if not is_measured(column):
            codes, names = categories(column)
            common = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[:_MOST_CATEGORIES]
            return cls(name, tuple(names[code] for code in common))
        values = as_numbers(column)
        values = values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1)
        return cls(
            name, None, float(values.mean()), float(values.std()) or 1.0, column.dtype.kind == "M"
        )

    def code(self, column: pd.Series[Any]) -> NDArray[np.float64]:
        """A standardised number, or a category's place. NaN for a gap or an unknown category."""
        if self.categories is None:
            return (as_numbers(column) - self.centre) / self.scale
        known = {category_key(name): place for place, name in enumerate(self.categories)}
        codes, distinct = pd.factorize(column)
        return np.array([*(known.get(category_key(each), np.nan) for each in distinct), np.nan])[
            codes
        ]

    @property
    def flag_names(self) -> list[str]:
        return [self.name] if self.categories is None else list(self.categories[:_MOST_FLAGS])

    def spread(self, codes: NDArray[Any]) -> NDArray[np.float32]:
        """With no gaps: one column for a number, and a flag for each common category."""
        if self.categories is None:
            return np.nan_to_num(codes[:, None].astype(np.float32))
        return np.asarray(codes[:, None] == np.arange(len(self.flag_names)), np.float32)

    def question(self, flag: str, threshold: float) -> str:
        """In words, that the flag or the code is at most `threshold`."""
        if self.categories is not None:
            return f"{self.name[:20]} is not {flag[:20]}"
        value = self.centre + self.scale * threshold
        limit = pd.Timestamp(value, unit="D") if self.is_date else value
        return f"{self.name[:28]} ≤ {shown(limit, 4)}"


def categories(
    column: pd.Series[Any], missing: Sequence[str] = ()
) -> tuple[NDArray[np.int64], list[str]]:
    """Each row's place among the sorted names, or -1.

    Spellings that differ only in case or spacing are one, under the commonest of them.
    """
    codes, distinct = pd.factorize(column)
    counts, spellings = np.bincount(codes[codes >= 0], minlength=len(distinct)), dict[str, str]()
    values = distinct.tolist()
    for place in np.argsort(-counts, kind="stable").tolist():
        if (key := category_key(values[place])) not in missing:
            spellings.setdefault(key, _text(values[place]))
    keys = sorted(spellings, key=lambda key: (key.isdigit() * len(key), key))
    order = {key: place for place, key in enumerate(keys)}
    places = np.array([*(order.get(category_key(value), -1) for value in values), -1])
    return places[codes], [spellings[key] for key in keys]


def category_key(value: Any) -> str:
    return _text(value).casefold()


def _text(value: Any) -> str:
    return " ".join(str(value).split()).removesuffix(".0")


def is_measured(column: pd.Series[Any]) -> bool:
    return column.dtype.kind in "iufM"


def is_identifier(name: str, column: pd.Series[Any]) -> bool:
    """Text that seldom repeats, or whole numbers that count the rows or are named as a key is."""
    present = column.dropna()
    if not is_measured(column):
        return len(present) > 0 and present.nunique() > max(10, len(present) / 2)
    if not (pd.api.types.is_integer_dtype(column) and len(present) >= 10 and present.is_unique):
        return False
    counts_rows = present.min() in (0, 1) and present.max() < 2 * len(present)
    return bool(counts_rows or _KEY.search(name))


def binned(column: pd.Series[Any], bins: int) -> pd.Series[Any]:
    """Numbers or dates as the names of ranges that hold about as many rows each."""
    codes = pd.qcut(column.rank(method="min"), bins, labels=False, duplicates="drop").fillna(-1)
    if codes.max() < 1:  # One value fills most rows, as zero often does.
        codes = (column != column.mode().iloc[0]).astype(int).mask(column.isna(), -1)
    ends = column.groupby(codes).agg(["min", "max"]).drop(-1, errors="ignore").map(shown)
    names = ends["min"].where(ends["min"] == ends["max"], ends["min"] + " to " + ends["max"])
    return codes.map(names)


def shown(value: Any, figures: int = 6) -> str:
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d}"
    return f"{float(f'{value:.{figures}g}'):.10g}"  # 22850, and not 2.285e+04.


def as_numbers(column: pd.Series[Any]) -> NDArray[np.float64]:
    if pd.api.types.is_datetime64_any_dtype(column):
        column = (column - pd.Timestamp(0, tz=column.dt.tz)) / pd.Timedelta(days=1)
    values: NDArray[np.float64] = column.to_numpy(float, na_value=np.nan)
    return np.where(np.abs(values) < _LARGEST, values, np.nan)
