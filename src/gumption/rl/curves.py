"""Learning curves, read from our runs and from Stable-Baselines3's logs."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gumption.core.errors import InputError
from gumption.core.statistics import trailing_mean
from gumption.core.tables import Table, read_table

Floats = NDArray[np.float64]

_FILES = (
    "trials.csv",
    "episodes.csv",
    "rounds.csv",
    "validation.csv",
    "*monitor.csv",
    "evaluations.npz",
)
_SB3_MEANS = {"training": "rollout/ep_rew_mean", "evaluation": "eval/mean_reward"}
_MOST_UNPACKED = 500e6
_WINDOW = 20


@dataclass(frozen=True)
class Curve:
    kind: str
    """What was scored: training episodes, evaluations, or an optimiser's trials."""
    raw: Floats
    """Rows of x and y."""
    averaged: Floats
    axis: Literal["Steps", "Generation"] = "Steps"
    label: str = ""


def read_curves(path: Path, window: int | None, hints: Mapping[str, object] | None) -> list[Curve]:
    """Of a file, or of the logs in a folder."""
    if path.is_dir():
        return _of_folder(path, window, hints)
    if not (curves := _of_file(path, window, hints)):
        raise InputError(
            f"{path} holds no curve that Gumption knows. "
            "A table with the columns steps and score would do."
        )
    return curves


def _of_folder(path: Path, window: int | None, hints: Mapping[str, object] | None) -> list[Curve]:
    """A log can be bare, as when no episode has ended yet. The others are still drawn."""
    files = [file for pattern in _FILES for file in sorted(path.glob(pattern))]
    files = files or sorted(path.glob("progress.csv")) or sorted(path.glob("*/validation.csv"))
    files = [file for file in files if file.suffix == ".npz" or _has_rows(file)]
    monitors = [read_table(file, hints) for file in files if file.match("*monitor.csv")]
    curves = [_monitored(monitors, window)] if monitors else []
    for file in (file for file in files if not file.match("*monitor.csv")):
        inner = "" if file.parent == path else file.parent.name
        curves += [replace(curve, label=inner) for curve in _of_file(file, window, hints)]
    if not curves:
        raise InputError(f"{path} holds no curve in {', '.join(_FILES)} or progress.csv.")
    return curves


def _has_rows(file: Path) -> bool:
    with suppress(OSError), file.open("rb") as lines:  # The table reader will name the fault.
        return len([line for line in islice(lines, 3) if not line.startswith(b"#")]) > 1
    return True


def _of_file(path: Path, window: int | None, hints: Mapping[str, object] | None) -> list[Curve]:
    is_archive = path.suffix.lower() == ".npz"
    curves = [_evaluations(path)] if is_archive else _tabled(read_table(path, hints), window)
    return [curve for curve in curves if len(curve.raw)]


def _tabled(table: Table, window: int | None) -> Iterator[Curve]:
    def pairs(x: str, y: str) -> Floats:
        return np.column_stack([table.numbers(x, gaps=True), table.numbers(y, gaps=True)])

    if table.find("generation") and (score := table.find("score", "fitness")):
        rows = pairs("generation", score)
        owners = table.column("optimizer").to_numpy() if table.find("optimizer") else None
        for name in ["trials"] if owners is None else dict.fromkeys(owners):
            own = rows if owners is None else rows[owners == name]
            yield replace(_grouped(str(name), own), axis="Generation")
    elif table.find("r") and table.find("l"):
        yield _monitored([table], window)
    elif steps := table.find("time/total_timesteps"):
        for kind, column in _SB3_MEANS.items():
            if table.find(column):
                yield _grouped(kind, pairs(steps, column))
    elif steps := table.find("steps", "step", "timesteps"):
        if table.find("episodes") and table.find("return"):  # Each row is a mean already.
            yield _grouped("training", pairs(steps, "return"))
        elif episode := table.find("total_reward", "reward", "return"):
            yield _smoothed(pairs(steps, episode), window)
        elif score := table.find("mean", "score"):
            yield _grouped("evaluation", pairs(steps, score))


def _monitored(tables: list[Table], window: int | None) -> Curve:
    """A monitor file for each environment, merged in the order that their episodes ended."""
    times, lengths, returns = (
        np.concatenate([table.numbers(name if table.find(name) else "l") for table in tables])
        for name in "tlr"
    )
    order = times.argsort(kind="stable") if len(tables) > 1 else slice(None)
    return _smoothed(np.column_stack([lengths[order].cumsum(), returns[order]]), window)


def _evaluations(path: Path) -> Curve:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED:
                raise ValueError(f"it unpacks to over {_MOST_UNPACKED / 1e6:.0f} MB")
        with np.load(path, allow_pickle=False) as stored:
            steps, results = (stored[name].astype(float) for name in ("timesteps", "results"))
        results = results.reshape(len(steps), -1)
    except Exception as error:  # A damaged archive can raise nearly anything.
        raise InputError(f"{path} is not an evaluations.npz that can be read: {error}.") from None
    return _grouped(
        "evaluation", np.column_stack([steps.repeat(results.shape[1]), results.ravel()])
    )


def _complete(rows: Floats) -> Floats:
    rows = rows[np.isfinite(rows).all(axis=1)]
    return rows[rows[:, 0].argsort(kind="stable")]


def _grouped(kind: str, rows: Floats) -> Curve:
    rows = _complete(rows)
    places, group = np.unique(rows[:, 0], return_inverse=True)
    means = np.bincount(group, rows[:, 1]) / np.bincount(group)
    return Curve(kind, rows, np.column_stack([places, means]))


def _smoothed(rows: Floats, window: int | None) -> Curve:
    rows = _complete(rows)
    means = trailing_mean(rows[:, 1], window or max(_WINDOW, len(rows) // 100))
    return Curve("training", rows, np.column_stack([rows[:, 0], means]))
