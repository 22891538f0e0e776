"""Flight logs: what a pilot saw, and the velocity that it asked for."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gumption.core import draws
from gumption.core.errors import InputError
from gumption.core.files import replacing
from gumption.core.kernels import Array
from gumption.rescue.indoors.buildings import CELL, RADIUS, clearances, generated
from gumption.rescue.indoors.pilots import SECTORS, Views, scripted
from gumption.rescue.indoors.world import RANGE, RAYS, TOP_SPEED, cast

if TYPE_CHECKING:
    from gumption.core.tables import Table

_POINTS = ("waypoint", "velocity", "command")
_COLUMNS = [f"{point}_{axis}" for point in _POINTS for axis in "xy"]
_BUILDINGS, _ROWS_EACH = 20, 1000
_USUAL_GAP = 0.35  # Beyond the drone's edge. There is most to learn near walls.
_FEWEST_ROWS = 200
_FASTEST, _FURTHEST = 20.0, 100.0  # Beyond these, the unit must be another.


class Log(NamedTuple):
    views: Views
    commands: Array

    def mirrored(self) -> Log:
        ranges, waypoints, velocities = self.views
        views = Views(np.roll(ranges[:, ::-1], 1, axis=1), waypoints.conj(), velocities.conj())
        return Log(views, self.commands.conj())


def scripted_log(seed: Sequence[int]) -> Log:
    """The scripted pilot's answers, set down at random in buildings of its own.

    A whole flight would show little of how to get out of trouble, since it never gets into any.
    """
    random, stream = np.random.default_rng(seed), draws.stream(*seed)
    ranges = np.empty((_BUILDINGS, _ROWS_EACH, RAYS))
    for scans in ranges:
        walls = generated(random).walls
        gaps, seen = clearances(walls).ravel() - RADIUS, np.zeros_like(walls)
        odds = np.where(gaps > 0, np.exp(-gaps / _USUAL_GAP), 0)
        cells = random.choice(len(odds), _ROWS_EACH, p=odds / odds.sum())
        poses = random.random((_ROWS_EACH, 3)) * (CELL, CELL, math.tau)
        poses[:, :2] += CELL * np.column_stack(np.divmod(cells, walls.shape[1])[::-1])
        for pose, scan in zip(poses, scans, strict=True):
            cast(walls, pose, seen, stream, scan)
    count = _BUILDINGS * _ROWS_EACH
    waypoints = np.minimum(random.uniform(0, 3, count), 0.8) * np.exp(
        1j * math.tau * random.random(count)
    )
    swerves = np.exp(1j * (np.angle(waypoints) + random.laplace(0, 0.7, count)))
    velocities = 1.1 * TOP_SPEED * random.random(count) ** 0.7 * swerves
    views = Views(ranges.reshape(count, RAYS), waypoints, velocities)
    return Log(views, scripted(views))


def write_log(file: Path, log: Log, source: str, most_rows: int) -> None:
    (ranges, *points), step = log.views, -(-len(log.commands) // most_rows)
    parts = [part for point in (*points, log.commands) for part in (point.real, point.imag)]
    header = ["source", *_COLUMNS, *(f"range_{ray}" for ray in range(ranges.shape[1]))]
    rows = np.column_stack([*parts, ranges])[::step]
    with replacing(file) as draft:
        layout = source + ",%.3f" * rows.shape[1]
        np.savetxt(draft, rows, layout, header=",".join(header), comments="")


def read_logs(files: Sequence[Path], hints: Mapping[str, object] | None = None) -> list[Log]:
    logs = [_read_log(file, hints) for file in files]
    if logs and (rows := sum(len(log.commands) for log in logs)) < _FEWEST_ROWS:
        raise InputError(f"The logs have {rows} rows, and cloning needs at least {_FEWEST_ROWS}.")
    return logs


def _read_log(file: Path, hints: Mapping[str, object] | None) -> Log:
    from gumption.core.tables import read_table  # It loads pandas.

    table = read_table(file, hints)
    if missing := [name for name in _COLUMNS if not table.find(name)]:
        raise InputError(
            f"{file} has no column {missing[0]}. A flight log has {', '.join(_COLUMNS)}, and "
            "range_0, range_1 and so on."
        )
    waypoints, velocities, commands = (
        table.numbers(f"{point}_x") + 1j * table.numbers(f"{point}_y") for point in _POINTS
    )
    if (too_fast := np.maximum(abs(velocities), abs(commands)) > _FASTEST).any():
        where = table.where(int(too_fast.argmax()))
        raise InputError(f"{where}: that is too fast for indoors. Speeds are in metres a second.")
    return Log(Views(_ranges(table), waypoints, velocities), commands)


def _ranges(table: Table) -> Array:
    matches = (re.fullmatch(r"range[ _-]?([0-9]{1,5})", name.lower()) for name in table.names)
    rays = dict(sorted((int(match[1]), match[0]) for match in matches if match))
    if len(rays) < SECTORS or max(rays) - min(rays) >= len(rays):
        raise InputError(
            f"{table.source} has {len(rays)} ranges. It needs {SECTORS} or more, numbered without "
            "a gap as range_0, range_1 and so on, and evenly spaced all round."
        )
    ranges = np.column_stack(
        [table.numbers(ray, gaps=True, infinite=True) for ray in rays.values()]
    )
    has_echo = np.isfinite(ranges) & (ranges > 0)  # Lidars spell no echo as 0, inf or nothing.
    if not has_echo.any() or np.median(ranges[has_echo]) > _FURTHEST:
        raise InputError(f"{table.source}: the ranges should be in metres.")
    return np.where(has_echo, np.minimum(ranges, RANGE), RANGE)
