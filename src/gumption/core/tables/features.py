"""Columns as numbers that a learner can take."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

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

    @classmethod
    def of(cls, name: str, column: "pd.Series[Any]") -> Self:
        if not is_measured(column):
            common = column.dropna().astype(str).value_counts().index[:_MOST_CATEGORIES]
            return cls(name, tuple(common))
        values = _numbers(column)
        values = values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1)
        return cls(name, None, float(values.mean()), float(values.std()) or 1.0)

    def code(self, column: "pd.Series[Any]") -> NDArray[np.float64]:
        """A standardised number, or a category's place. NaN for a gap or an unknown category."""
        if self.categories is None:
            return (_numbers(column) - self.centre) / self.scale
        places = pd.Index(self.categories).get_indexer(pd.Index(column.astype("str")))
        return np.where(places < 0, np.nan, places)

    def spread(self, column: "pd.Series[Any]") -> NDArray[np.float32]:
        """With no gaps: one column for a number, and a flag for each common category."""
        codes = self.code(column)[:, None]
        if self.categories is None:
            return np.nan_to_num(codes).astype(np.float32)
        return np.asarray(codes == np.arange(min(len(self.categories), _MOST_FLAGS)), np.float32)


def is_measured(column: "pd.Series[Any]") -> bool:
    return pd.api.types.is_numeric_dtype(column) or pd.api.types.is_datetime64_any_dtype(column)


def is_identifier(column: "pd.Series[Any]") -> bool:
    """Text that seldom repeats, or whole numbers that count the rows."""
    present = column.dropna()
    if not is_measured(column):
        return len(present) > 0 and present.nunique() > max(10, len(present) / 2)
    if not pd.api.types.is_integer_dtype(column) or len(present) < 10:
        return False
    return bool(present.is_unique and present.max() - present.min() < 2 * len(present))


def binned(column: "pd.Series[Any]", bins: int) -> "pd.Series[Any]":
    """Numbers or dates as the names of ranges that hold about as many rows each."""
    codes = pd.qcut(column.rank(method="min"), bins, labels=False, duplicates="drop").fillna(-1)
    if codes.max() < 1:  # One value fills most rows, as zero often does.
        codes = (column != column.mode().iloc[0]).astype(int).mask(column.isna(), -1)
    ends = column.groupby(codes).agg(["min", "max"]).drop(-1, errors="ignore").map(_shown)
    names = ends["min"].where(ends["min"] == ends["max"], ends["min"] + " to " + ends["max"])
    return codes.map(names)


def _shown(value: Any) -> str:
    return f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else f"{value:.6g}"


def _numbers(column: "pd.Series[Any]") -> NDArray[np.float64]:
    if pd.api.types.is_datetime64_any_dtype(column):
        column = (column - pd.Timestamp(0, tz=column.dt.tz)) / pd.Timedelta(days=1)
    values: NDArray[np.float64] = column.to_numpy(float, na_value=np.nan)
    return np.where(np.isinf(values), np.nan, values)
