"""A flight log: where the camera was for each picture, or each moment of a video."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath

import numpy as np

from gumption.core.errors import InputError
from gumption.core.tables import Table, TableSource, read_table
from gumption.rescue.columns import OURS, Units, measured
from gumption.rescue.spotting.cameras import Floats, Pose, fault_in
from gumption.rescue.spotting.flights import Flight, Moment
from gumption.vision.inputs import Input

_ANGLES: Units = {"deg degrees": OURS, "rad radians": (180 / np.pi, 0)}
_LENGTHS: Units = {"m metres meters": OURS, "ft feet": (0.3048, 0)}
_TIMES: Units = {"s sec seconds": OURS, "ms millisecond milliseconds": (1e-3, 0)}
_COLUMNS = {
    "latitude": (("lat",), _ANGLES),
    "longitude": (("lon", "lng", "long"), _ANGLES),
    "height": (("height above ground", "agl", "relative altitude", "altitude", "alt"), _LENGTHS),
    "heading": (("yaw", "bearing"), _ANGLES),
    "pitch": (("tilt",), _ANGLES),
    "roll": ((), _ANGLES),
}
_WRAPPING = [Pose._fields.index(name) for name in ("longitude", "heading", "roll")]
_HIGHEST_ALTITUDE = 150
_BAROMETER_ERROR = 3.0  # A drone that stands on the ground may read this far below it.
_LONGEST_GAP = 5.0  # Seconds of video between two rows of a log, and beyond its ends one fifth.


def read_flight(
    source: TableSource,
    given: Mapping[str, float | None],
    hints: Mapping[str, object] | None,
    inputs: Sequence[Input],
) -> Flight:
    """`given` holds the angles of a camera that kept them, which replace the log's own."""
    [(common, count)] = Counter(_key(each.name) for each in inputs).most_common(1)
    if count > 1:
        raise InputError(
            f"{count} of the files are called {common}, and a log knows them by name. "
            "Search one folder at a time."
        )
    table, videos = read_table(source, hints), sum(each.moves for each in inputs)
    poses = np.column_stack([_column(table, name, given.get(name)) for name in _COLUMNS])
    heights = poses[:, Pose._fields.index("height")]
    heights[(heights < 0) & (heights > -_BAROMETER_ERROR)] = 0
    for row, pose in enumerate(poses.tolist()):
        if fault := fault_in(Pose(*pose)):
            raise InputError(f"{table.where(row)}: {fault}.")
    naming = table.find("file", "filename", "file name", "image", "picture", "video")
    if not (naming or videos == len(inputs) == 1):
        raise InputError(f"{table.source} needs a column called file, with each picture's name.")
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(table.cells(naming) if naming else [inputs[0].name] * len(table)):
        rows.setdefault(_key(name), []).append(row)
    clock, counts_frames = _clock(table) if videos else (np.zeros(len(table)), False)
    tracks = {name: _track(table, own, clock, poses) for name, own in rows.items()}

    def pose_at(moment: Moment) -> Pose | None:
        names = _key(moment.file), _key(Path(moment.file).stem)
        if (track := next((tracks[name] for name in names if name in tracks), None)) is None:
            return None
        if moment.frame is None:
            return Pose(*track[1][0].tolist())
        return _between(track[0] / (moment.rate if counts_frames else 1), track[1], moment)

    return pose_at


def _key(name: object) -> str:
    return PureWindowsPath(str(name)).name.casefold()


def _column(table: Table, name: str, given: float | None) -> Floats:
    if given is not None:
        return np.full(len(table), given, float)
    others, units = _COLUMNS[name]
    spellings = [f"{part} {each}" for part in ("camera", "gimbal", "") for each in (name, *others)]
    if column := measured(table, spellings, units):
        is_altitude = re.fullmatch(r"alt(itude)?\b.*|alt(itude)?_.*", column.name, re.IGNORECASE)
        if is_altitude and column.values.max() > _HIGHEST_ALTITUDE:
            raise InputError(
                f"{table.source}: {column.name} reaches {column.values.max():,.0f} m, so it may be "
                "above the sea. Give metres above the ground, in a column called height."
            )
        return column.values
    if name == "roll":
        return np.zeros(len(table))
    mend = f", or give --{name}" if name in ("heading", "pitch") else ""
    raise InputError(f"{table.source} has no column called {name}. Add one{mend}.")


def _clock(table: Table) -> tuple[Floats, bool]:
    if frames := measured(table, ["frame"], {"number": OURS}):
        return frames.values, True
    if seconds := measured(table, ["seconds", "time"], _TIMES):
        return seconds.values, False
    raise InputError(f"{table.source} needs a column of seconds, or frame, from the video's start.")


def _track(table: Table, rows: list[int], clock: Floats, poses: Floats) -> tuple[Floats, Floats]:
    times, firsts, places = np.unique(clock[rows], return_index=True, return_inverse=True)
    own = poses[rows][firsts]
    if (differs := (own[places] != poses[rows]).any(axis=1)).any():
        where = table.where(rows[differs.argmax()])
        raise InputError(
            f"{where}: an earlier row has the same picture, or the same time in a video, at "
            "another position."
        )
    own[:, _WRAPPING] = np.unwrap(own[:, _WRAPPING], period=360, axis=0)
    return times, own


def _between(times: Floats, poses: Floats, moment: Moment) -> Pose | None:
    now = (moment.frame or 0) / moment.rate
    before, after = np.clip(np.searchsorted(times, now) + np.array([-1, 0]), 0, len(times) - 1)
    span, nearest = times[after] - times[before], abs(times[[before, after]] - now).min()
    if not (0 < span <= _LONGEST_GAP or nearest <= _LONGEST_GAP / 5):
        return None
    share = (now - times[before]) / span if span else 0.0
    pose = poses[before] + share * (poses[after] - poses[before])
    pose[_WRAPPING] = (pose[_WRAPPING] + 180) % 360 - 180
    return Pose(*pose.tolist())
