"""The rescue planner: its speed, its soundness, and its plans beside the usual patterns."""

import argparse
import json
import runpy
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import shapely
from measuring import run_gumption, table, verdict

from gumption import rescue
from gumption.rescue.scenarios.frame import Frame

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import searches

_BUDGETS = ((1, 100_000), (5, 100_000), (5, 300_000))
_LAND = 21
_CELL, _MEDIUM = 30.0, 1800.0
_SIGHT = 80 * np.tan(np.radians(45 / 2))


def _planned(area: dict, **options: object):
    with TemporaryDirectory() as folder:
        return rescue.plan(area, out=folder, **options)


def speed(options: argparse.Namespace) -> Iterator[str]:
    runs = []
    with TemporaryDirectory() as folder:
        for square_km in (25, 25, 250):  # The first fills the compile cache.
            file = Path(folder) / "area.geojson"
            file.write_text(json.dumps(searches.square(square_km)))
            runs.append(run_gumption("rescue", "plan", file, "--drones=10", "--battery-min=50"))
    cold, small, large = (run["wall"] for run in runs)
    yield (
        f"25 km²: {small:.1f} s ({verdict(small <= 10)}); the first run took {cold:.1f} s. "
        f"250 km²: {large:.1f} s, {large / small:.1f}× ({verdict(large <= 15 * small)})."
    )


@contextmanager
def _mavsdk_reader() -> Iterator[Callable[[Path], Any]]:
    """MAVSDK reads plans only for a vehicle, so one is made up from heartbeats, with no socket."""
    import mavsdk
    from mavsdk.plugins.mission_raw import MissionRaw
    from pymavlink.dialects.v20 import common

    link = common.MAVLink(None, srcSystem=1, srcComponent=1)
    kind = mavsdk.ComponentType.GROUND_STATION
    with mavsdk.Mavsdk(mavsdk.Configuration.create_with_component_type(kind)) as station:
        station.add_any_connection("raw://")
        station.pass_received_raw_bytes(link.heartbeat_encode(2, 3, 0, 0, 4).pack(link))
        yield MissionRaw(station.first_autopilot()).import_qgroundcontrol_mission


def soundness(options: argparse.Namespace) -> Iterator[str]:
    files, coverages = 0, []
    for seed in range(1000, 1000 + options.scenarios):
        area, asked = searches.random_search(seed)
        with TemporaryDirectory() as folder, _mavsdk_reader() as read:
            plan = rescue.plan(area, out=folder, **asked)  # It raises if its checker objects.
            for each in (read(str(file)) for file in plan.plan_files):
                assert each.mission_items[-1].command == _LAND
                assert each.geofence_items
            searches.inspect(plan, area)
            files += 2 * len(plan.plan_files)
        coverages += [plan.coverage] * (plan.to_json()["status"] == "planned")
    yield (
        f"{options.scenarios} scenarios and {files:,} files, with no broken constraint. "
        f"{len(coverages)} had no gaps, and covered at least {min(coverages):.1%}."
    )


def patterns(options: argparse.Namespace) -> Iterator[str]:
    rows = []
    for seed in range(options.seeds):
        random = np.random.default_rng(seed)
        drones, spread = int(random.integers(2, 7)), round(random.uniform(0.5, 1.2), 1)
        area = searches.square(25, last_known=random.uniform(-1500, 1500, 2))
        result = _planned(area, drones=drones, range_km=0.5, spread_km=spread, weight=1).to_json()
        shares = [result["inform"] / each["inform"] for each in result["patterns"].values()]
        met = verdict(shares[0] <= 0.5), verdict(max(shares[1:]) < 1)
        rows.append(
            (drones, spread, f"{result['inform']:.1f}", *(f"{s:.2f}×" for s in shares), *met)
        )
    header = ["Drones", "Spread, km", "Minutes", "Of lawnmower", "Of square", "Of spiral"]
    yield table([*header, "Half", "Ahead"], rows)


def _along(line: shapely.LineString, most_apart: float) -> np.ndarray:
    """Shapely's `interpolate` would walk the whole line for each point."""
    corners = shapely.get_coordinates(line)
    reached = np.append(0, np.hypot(*np.diff(corners, axis=0).T).cumsum())
    marks = np.linspace(0, line.length, int(np.ceil(line.length / most_apart)) + 1)
    return np.column_stack([np.interp(marks, reached, axis) for axis in corners.T])


def _likelihood_seen(lines: list, centres: np.ndarray, heat: np.ndarray) -> float:
    """SAREnv's score: the cells whose centres are in sight of a point every 15 m."""
    points = shapely.points(np.vstack([_along(line, 15) for line in lines if line.length]))
    seen = shapely.STRtree(shapely.points(centres)).query(points, "dwithin", _SIGHT)[1]
    return float(heat[np.unique(seen)].sum())


def _baselines(options: argparse.Namespace, grid: np.ndarray, drones: int, budget: int) -> list:
    theirs = runpy.run_path(options.sarenv / "sarenv/analytics/paths.py")
    asked = {"center_x": 0, "center_y": 0, "max_radius": _MEDIUM, "num_drones": drones}
    asked |= {"fov_deg": 45, "altitude": 80, "overlap": 0, "path_point_spacing_m": 10}
    asked |= {"transition_distance_m": 50, "border_gap_m": 15, "budget": budget}
    asked |= {"probability_map": grid, "bounds": (-_MEDIUM, -_MEDIUM, _MEDIUM, _MEDIUM)}
    names = ("spiral", "concentric_circles", "pizza_zigzag", "greedy", "random_walk")
    return [theirs[f"generate_{name}_path"](**asked) for name in names]


def sarenv(options: argparse.Namespace) -> Iterator[str]:
    """Its budgets are distances, so the drones crawl, and turns cost next to nothing."""
    frame, half = Frame(10, 55), round(_MEDIUM / _CELL)
    centres = _CELL * (np.indices((2 * half, 2 * half))[::-1].reshape(2, -1).T + 0.5 - half)
    disc = shapely.transform(shapely.Point(0, 0).buffer(_MEDIUM + _CELL), frame.degrees)
    results = {budget: [] for budget in _BUDGETS}
    for number in range(1, 1 + options.maps):
        whole = np.load(options.sarenv / f"sarenv_dataset/{number}/heatmap.npy")
        grid = whole[tuple(slice(n // 2 - half, n // 2 + half) for n in whole.shape)]
        heat = grid.ravel() * (np.hypot(*centres.T) <= _MEDIUM)
        places = pd.DataFrame(frame.degrees(centres), columns=["lon", "lat"]).assign(p=heat)
        for (drones, budget), rows in results.items():
            minutes = budget / drones / 2 / 60
            fleet = {"speed": 2, "reserve": 0, "battery_min": minutes, "swath_m": 2 * _SIGHT}
            asked = {"fleet": fleet, "drones": drones, "minutes": minutes, "weight": 1}
            plan = _planned(disc.__geo_interface__, base=(55, 10), likelihood=places, **asked)
            own = plan.scenario.frame
            lines = [
                shapely.LineString(frame.metres(own.degrees(s.points)))
                for s in plan.outcome.best.sorties
            ]
            assert sum(line.length for line in lines) <= budget
            rivals = _baselines(options, heat.reshape(grid.shape), drones, budget)
            best = max(_likelihood_seen(each, centres, heat) for each in rivals)
            # The likeliest cells that fill its swath; and three for each cell that it crosses,
            # which a path can see only by keeping to the centres of this very grid.
            counts = np.rint([2 * _SIGHT * budget / _CELL**2, 3 * budget / _CELL]).astype(int)
            bounds = [np.sort(heat)[::-1][:count].sum() for count in counts]
            rows.append((_likelihood_seen(lines, centres, heat), best, *bounds))
    summary = []
    for (drones, budget), rows in results.items():
        ours, best, *bounds = np.transpose(rows)
        means = f"{ours.mean():.4f}", f"{best.mean():.4f}", f"{(ours > best).sum()} of {len(rows)}"
        shares = (f"{(ours / bound).mean():.1%}" for bound in bounds)
        summary.append((drones, budget // 1000, *means, f"{(ours / best).min():.3f}×", *shares))
    header = ["Drones", "km", "Ours", "Best baseline", "Ahead on", "Worst"]
    yield table([*header, "Of the swath's bound", "Of the grid's"], summary)


PARTS = {"speed": speed, "soundness": soundness, "patterns": patterns, "sarenv": sarenv}
