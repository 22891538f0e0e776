"""Recorded laps: a CSV file with a row for each tick, under SCR's names."""

import csv
import errno
import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gumption.core.errors import InputError
from gumption.core.files import writing
from gumption.core.run_folder import inert
from gumption.racing.laps import TICKS
from gumption.racing.sensors import RAYS, Records, numbers
from gumption.racing.simulator.simulation import seen_from
from gumption.racing.tracks import finding
from gumption.racing.tracks.track import TRACK_FILE, Track

LAPS_FILE = "laps.csv"
SCRIPTED = "scripted"
_NEEDED = {"curLapTime", "lastLapTime", "distFromStart", "angle", "trackPos", "speedX", "speedY"}
_NEEDED |= {"wheelSpinVel", "steer", "accel", "brake"}
_COLUMNS = [
    (name, f"{name}_{index}" if TICKS[name].shape else name)
    for name in TICKS.names or ()
    for index in range(TICKS[name].itemsize // 8)
]
_AHEAD, _MISMATCH = RAYS.index(0), 0.15
_AT_THE_LINE = 20.0  # Metres, which allows for a log of few ticks a second.
_RANGES = {"steer": (-1, 1), "accel": (0, 1), "brake": (0, 1)}


@dataclass(frozen=True, eq=False)
class Log:
    track: Track
    ticks: Records
    driver: str
    """scripted, keyboard, gamepad, or whatever the file says."""


@contextmanager
def logging(file: Path, driver: str, track: str) -> Iterator[Callable[[Records], None]]:
    """Yield a function that adds ticks. They reach the system at once, so a crash loses none."""

    def write(rows: list[list[object]]) -> None:
        csv.writer(text := io.StringIO()).writerows(rows)
        with writing(file):
            content, whole = text.getvalue().encode(), opened.tell()
            if opened.write(content) < len(content):
                opened.truncate(whole)  # Half a row would spoil the file.
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with writing(file):
        opened = file.open("xb", buffering=0)
    with opened:
        write([["driver", "circuit", *(column for _, column in _COLUMNS)]])
        labels = [inert(driver), inert(track)]
        yield lambda ticks: write(
            [[*labels, *(f"{value:.6g}" for value in row)] for row in numbers(ticks).tolist()]
        )


def read_log(source: str | Path, track: finding.TrackSource | None = None) -> Log:
    """From a file, or from the folder of a recording. `track` is for a file that names none."""
    from gumption.core.tables import read_table

    file = Path(source) / LAPS_FILE if Path(source).is_dir() else Path(source)
    table = read_table(file)
    if lacking := [c for name, c in _COLUMNS if name in _NEEDED and not table.find(c)]:
        if len(table) < 2:
            raise InputError(f"{file} is empty. Drive for a while with `gumption race record`.")
        raise InputError(f"{file} is not a recording of laps: it lacks {', '.join(lacking)}.")
    zeros = np.zeros(len(table))
    columns = [table.numbers(c) if table.find(c) else zeros for _, c in _COLUMNS]
    ticks = np.column_stack(columns).view(TICKS)[:, 0]
    _check_units(ticks, file)
    if table.find("circuit") and table.labels("circuit").str.casefold().nunique() > 1:
        raise InputError(f"{file} names several circuits. Give each its own file.")
    driver, circuit = (
        str(table.cells(name)[0]).strip() if table.find(name) else ""
        for name in ("driver", "circuit")
    )
    if track is None and (file.parent / TRACK_FILE).is_file():
        track = stored if (stored := Track.load(file.parent)).name == circuit else None
    if not (track := track or circuit):
        raise InputError(f"{file} does not name its track. Give --track.")
    log = Log(finding.track(track), ticks, driver.lower() or "recorded")
    _check_track(log, file)
    return log


def _check_units(ticks: Records, file: Path) -> None:
    """A driver may ask for more than the car gives now and then, but not in percent or degrees."""
    for name, (least, most) in _RANGES.items():
        if np.mean(np.abs(ticks[name]) > 1.5 * most) > 0.1:
            raise InputError(
                f"{file}: {name} reaches {np.abs(ticks[name]).max():g}, but in SCR's units it "
                f"goes from {least:g} to {most:g}. Scale it, or clip it as the server does."
            )


def _check_track(log: Log, file: Path) -> None:
    """A recording made on another track would teach nonsense."""
    ticks = log.ticks[log.ticks["track"][:, _AHEAD] > 0][::10]
    along = log.ticks["distFromStart"]
    spare = log.track.length - (furthest := along.max(initial=0))
    has_lapped = ((along[:-1] > furthest / 2) & (along[1:] < min(_AT_THE_LINE, furthest / 4))).any()
    fits = spare >= -1 and not (has_lapped and spare > _AT_THE_LINE)
    if fits and len(ticks):
        expected = seen_from(log.track, ticks).sensors["track"][:, _AHEAD]
        fits = np.quantile(np.abs(expected / ticks["track"][:, _AHEAD] - 1), 0.75) < _MISMATCH
    if not fits:
        raise InputError(f"{file} was not driven on {log.track.name}. Give its --track.")
