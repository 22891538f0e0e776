"""Inputs for timing `race`, and `rescue plan` and `simulate`."""

import json
import sys
from pathlib import Path

from jobs import Call, Job

from gumption import racing, rescue
from gumption.core.text import counted

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import searches


def _record(folder: Path, large: bool) -> Call:
    laps = 30 if large else 3
    return Call(f"{laps} laps", (), {"driver": "scripted", "laps": laps, "track": "random-31"})


def _clone(folder: Path, large: bool) -> Call:
    recording = _record(folder, large)
    racing.record(**recording.options, out=folder / "laps")
    return Call(recording.size, (folder / "laps",))


def _cloned(folder: Path) -> Path:
    racing.clone(*_clone(folder, False).arguments, out=folder / "clone")
    return folder / "clone"


def _improve(folder: Path, large: bool) -> Call:
    rounds = 10 if large else 1
    return Call(counted(rounds, "round"), (_cloned(folder),), {"rounds": rounds, "algo": "ppo"})


def _drive(folder: Path, large: bool) -> Call:
    laps = 30 if large else 3
    return Call(f"{laps} laps", (_cloned(folder),), {"laps": laps})


def _plan(folder: Path, large: bool) -> Call:
    square_km, drones = (40, 6) if large else (4, 2)
    (file := folder / "area.geojson").write_text(json.dumps(searches.square(square_km)))
    return Call(f"{square_km} km², {drones} drones", (file,), {"drones": drones})


def _simulate(folder: Path, large: bool) -> Call:
    search = _plan(folder, large)
    rescue.plan(*search.arguments, **search.options, out=folder / "plan")
    return Call(search.size, (folder / "plan",))


JOBS = [
    Job("race record", "racing.record", _record),
    Job("race clone", "racing.clone", _clone),
    Job("race improve", "racing.improve", _improve),
    Job("race drive", "racing.drive", _drive),
    Job("rescue plan", "rescue.plan", _plan),
    Job("rescue simulate", "rescue.simulate", _simulate),
]
