"""A plan as `simulate` opens it again: the scenario in metres, the legs, and the schedule."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import shapely

from gumption.core.archive import open_archive, write_archive
from gumption.core.errors import InputError
from gumption.core.kernels import Array
from gumption.core.run_folder import RunFolder
from gumption.core.settings import validated
from gumption.rescue.planning.board import Board
from gumption.rescue.planning.dispatch import MOVE
from gumption.rescue.planning.schedules import Orders, Scheduler, Strategy
from gumption.rescue.scenarios.fleet import Fleet
from gumption.rescue.scenarios.frame import Frame
from gumption.rescue.scenarios.ground import Ground
from gumption.rescue.scenarios.scenario import Scenario, Station

_FILE = "plan.safetensors"
_SHAPES = ("area", "zones", "roads", "last_known")
_HIDING_PLACES = 5000


@dataclass(frozen=True, eq=False)
class StoredPlan:
    scheduler: Scheduler
    strategy: Strategy
    """For planning again."""
    moves: Array
    hiding_places: Array
    """Points drawn by their chance of holding the missing person."""


def hiding_places(ground: Ground) -> Array:
    cells = np.random.default_rng(0).choice(
        ground.chances.size, _HIDING_PLACES, p=ground.chances.ravel()
    )
    return ground.points.reshape(-1, 2)[cells]


def save_plan(folder: Path, plan: StoredPlan) -> None:
    board, scenario = plan.scheduler.board, plan.scheduler.board.scenario
    description = {
        "name": scenario.name,
        "origin": [scenario.frame.longitude, scenario.frame.latitude],
        "fleet": asdict(scenario.fleet),
        "shapes": {name: getattr(scenario, name).wkb_hex for name in _SHAPES},
        "stations": [(road.wkb_hex, speed) for road, speed in scenario.stations],
        "orders": plan.scheduler.orders._asdict(),
        "strategy": asdict(plan.strategy),
    }
    arrays = {f"moves.{name}": plan.moves[name] for name in MOVE.names or ()}
    arrays |= {
        "legs.points": np.vstack(board.legs),
        "legs.sizes": np.array(list(map(len, board.legs))),
    }
    arrays |= {"legs.arms": board.arms, "legs.chances": board.chances}
    write_archive(folder / _FILE, description, arrays | {"hiding_places": plan.hiding_places})


def open_plan(run: str | Path) -> StoredPlan:
    if not (file := RunFolder.open(Path(run)).path / _FILE).is_file():
        raise InputError(f"{run} holds no rescue plan. `gumption rescue plan` makes one.")
    with open_archive(file, "rescue plan") as (stored, arrays):
        scenario = Scenario(
            stored["name"],
            Frame(*stored["origin"]),
            validated(Fleet, stored["fleet"], f"{file} is damaged"),
            stations=tuple(
                Station(shapely.from_wkb(road), speed) for road, speed in stored["stations"]
            ),
            **{name: shapely.from_wkb(stored["shapes"][name]) for name in _SHAPES},
        )
        legs = np.split(arrays["legs.points"], arrays["legs.sizes"].cumsum()[:-1])
        board = Board(scenario, legs, arrays["legs.arms"], arrays["legs.chances"])
        moves = np.zeros(len(arrays["moves.time"]), MOVE)
        for name in MOVE.names or ():
            moves[name] = arrays[f"moves.{name}"]
        scheduler, strategy = (
            Scheduler(board, Orders(**stored["orders"])),
            Strategy(**stored["strategy"]),
        )
        return StoredPlan(scheduler, strategy, moves, arrays["hiding_places"])
