"""From a table to features, a target, and the rows that each step may see."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gumption.core.errors import InputError, unknown_name
from gumption.core.tables import Table
from gumption.core.tables.features import categories, is_identifier, is_measured
from gumption.study.models.scoring import METRICS, Task

Rows = NDArray[np.intp]

FEWEST_ROWS = 20
MAX_COLUMNS, MAX_CLASSES = 2000, 100

_MOST_NUMBERED_CLASSES = 12
_LOPSIDED = 0.2  # The rarest class's share, over what it would have if all were even.
_TEST_SHARE = 5  # A fifth.


@dataclass(frozen=True, eq=False)
class Dataset:
    frame: pd.DataFrame
    """The features. Its index counts the rows of the table."""
    texts: Sequence[str]
    """Those of them that hold prose."""
    target: str | None
    y: NDArray[Any]
    """Class numbers, or values. Zeros where there is no target."""
    task: Task | None
    left_out: dict[str, str]
    """Columns, and why."""
    unlabelled: int

    @property
    def plain(self) -> list[str]:
        return [name for name in self.frame if name not in self.texts]  # type: ignore[misc]

    def __len__(self) -> int:
        return len(self.y)

    def among(self, rows: Rows | slice) -> Self:
        return replace(self, frame=self.frame.iloc[rows], y=self.y[rows])


def dataset_of(
    table: Table,
    target: str | None,
    unused: Sequence[str],
    keep: Sequence[str],
    task: str | None,
    metric: str | None,
) -> Dataset:
    target = None if target is None else table.named(target)
    dropped, wanted = {target, *map(table.named, unused)}, set(map(table.named, keep))
    names = [name for name in table.names if name not in dropped]
    if len(names) > MAX_COLUMNS:
        raise InputError(
            f"{table.source} has {len(names):,} columns; the limit is {MAX_COLUMNS:,}."
        )
    y, classes = (np.zeros(len(table)), None) if target is None else _target(table, target, task)
    labelled = np.flatnonzero(y >= 0 if classes else np.isfinite(y))
    if len(labelled) < FEWEST_ROWS:
        subject = f"{table.source} has {len(labelled)} rows" + f" with a {target}" * bool(target)
        raise InputError(f"{subject}, and a study needs at least {FEWEST_ROWS}.")
    columns = {name: table.column(name).iloc[labelled] for name in names}
    texts = [name for name, column in columns.items() if _is_prose(column)]
    reasons = {
        name: _reason_to_drop(name, column, name in {*texts, *wanted})
        for name, column in columns.items()
    }
    if not (kept := {name: column for name, column in columns.items() if not reasons[name]}):
        raise InputError(
            f"{table.source} has no column to learn from, once identifiers are left out."
        )
    return Dataset(
        pd.DataFrame(kept, copy=False),
        [name for name in texts if name in kept],
        target,
        y[labelled],
        None if target is None else _task(target, y[labelled], classes, metric),
        {name: reason for name, reason in reasons.items() if reason},
        len(table) - len(labelled),
    )


def split(data: Dataset, seed: int) -> tuple[Rows, Rows]:
    """Training rows and test rows, each in a random order."""
    parts, order = deal(data, _TEST_SHARE, seed), np.random.default_rng(seed).permutation(len(data))
    return order[parts[order] > 0], order[parts[order] == 0]


def deal(data: Dataset, parts: int, *seed: int) -> Rows:
    """Each row's part. Parts are alike in the target, and a row's copies stay with it.

    Where most rows are copies, they are common cases rather than accidents, and are spread.
    """
    hashes = pd.util.hash_pandas_object(data.frame, index=False).to_numpy()
    copies, distinct = pd.factorize(hashes)
    if 2 * len(distinct) < len(copies) or len(distinct) < FEWEST_ROWS:
        copies = np.arange(len(copies))
    labels: NDArray[Any] = np.empty(copies.max() + 1)
    labels[copies] = data.y
    if not (data.task and data.task.classes):
        labels = labels.argsort().argsort() * 10 // len(labels) * bool(data.task)
    order = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
    return np.asarray((order.argsort() % parts)[copies])


def _target(table: Table, name: str, task: str | None) -> tuple[NDArray[Any], list[str] | None]:
    if task not in (None, "classification", "regression"):
        raise unknown_name("task", str(task), ("classification", "regression"))
    if task == "regression" or (task is None and table.holds_numbers(name)):
        values = table.numbers(name, gaps=True)
        distinct = np.unique(values[np.isfinite(values)])
        are_few = len(distinct) <= (2 if (distinct % 1).any() else _MOST_NUMBERED_CLASSES)
        if task or not are_few:
            return values, None
    codes, classes = categories(table.labels(name))
    if not classes:
        raise InputError(f"The target {name} is empty.")
    if len(classes) > min(MAX_CLASSES, max(2, len(table) // 2)):
        raise InputError(
            f"The target {name} has {len(classes):,} different values: too many for classes."
        )
    return codes, classes


def _task(name: str, y: NDArray[Any], classes: Sequence[str] | None, metric: str | None) -> Task:
    if y.min() == y.max():
        raise InputError(f"The target {name} has only one value, so there is nothing to predict.")
    fitting = METRICS[:2] if classes else METRICS[2:]
    if metric is not None and (metric := metric.lower().replace("-", "_")) not in fitting:
        raise unknown_name("metric for this target", metric, fitting)
    if not classes:
        return Task((), "r2")
    sizes = np.bincount(y)
    if len(sizes := sizes[sizes >= _TEST_SHARE]) < 2:
        raise InputError(
            f"The target {name} needs two classes with {_TEST_SHARE} rows or more each."
        )
    is_lopsided = sizes.min() * len(sizes) < _LOPSIDED * len(y)
    return Task(tuple(classes), metric or fitting[bool(is_lopsided)])


def _is_prose(column: pd.Series[Any]) -> bool:
    if is_measured(column) or (sample := column.dropna().iloc[:2000].astype(str)).empty:
        return False
    return bool(
        sample.str.count(" ").mean() >= 2.5 and sample.nunique() > max(20, len(sample) / 10)
    )


def _reason_to_drop(name: str, column: pd.Series[Any], is_wanted: bool) -> str:
    if column.iloc[:1000].nunique(dropna=False) < 2 and column.nunique(dropna=False) < 2:
        return "never varies"
    is_odd = not is_wanted and is_identifier(name, column)
    return "looks like an identifier (--keep says not)" * is_odd
