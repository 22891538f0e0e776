"""`gumption rescue plan`."""

import json
from pathlib import Path
from typing import Any

import shapely

from gumption.core.commands import command_line, name_of
from gumption.core.errors import InputError, unknown_name
from gumption.core.files import TableSource, safe_name, write_whole, writing
from gumption.core.kernels import announcing_compilation
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least, is_finite
from gumption.core.text import Progress
from gumption.rescue.planning import checker, exports
from gumption.rescue.planning.planner import (
    ALGORITHMS,
    URGENCIES,
    Flights,
    Request,
    plan_flights,
)
from gumption.rescue.planning.report import sortie_rows, write_plan_report
from gumption.rescue.planning.result import Plan
from gumption.rescue.planning.search import PLANNED
from gumption.rescue.planning.stored import StoredPlan, hiding_places, save_plan
from gumption.rescue.scenarios.fleet import CLIMB, TURN, FleetSource, read_fleet
from gumption.rescue.scenarios.ground import lay_ground
from gumption.rescue.scenarios.maps import MapSource, read_map
from gumption.rescue.scenarios.scenario import Scenario, assemble

EXAMPLE = Path(__file__).parents[1] / "scenarios" / "example.geojson"


def plan(
    area: MapSource = EXAMPLE,
    *,
    fleet: FleetSource | None = None,
    drones: int | None = None,
    base: object = None,
    range_km: float | None = None,
    battery_min: float | None = None,
    wind: float | None = None,
    last_known: object = None,
    spread_km: float = 1.0,
    likelihood: TableSource | None = None,
    algo: str = PLANNED,
    weight: float = 0.9,
    urgency: str = "normal",
    redundancy: int = 1,
    minutes: float | None = None,
    allow_gaps: bool = False,
    seed: int = 0,
    out: str | Path | None = None,
    progress: Progress = lambda line: None,
) -> Plan:
    """Plan a fleet's search of `area`, check it, and write its mission files.

    `base` and `last_known` are (latitude, longitude). With no area, it plans a made-up example.
    """
    algos = tuple(name.strip().removeprefix("expanding-") for name in algo.lower().split(","))
    urgency = urgency.strip().lower()
    request = Request(algos, weight, urgency, redundancy, minutes, allow_gaps, seed)
    flags = {"range_km": range_km, "battery_min": battery_min, "wind": wind}
    aircraft, features = read_fleet(fleet, drones, **flags), read_map(area)
    _check(request, len(aircraft), spread_km)
    scenario = assemble(name_of(area, "area"), features, aircraft, base, last_known)
    with announcing_compilation(progress):
        ground = lay_ground(scenario, likelihood, spread_km)
        outcome = plan_flights(scenario, ground, request, progress)
    progress("Checking the plan")
    files = _checked_files(scenario, best := outcome.best)
    places = {"base": base, "last_known": last_known}
    options = {name: _as_typed(given) for name, given in places.items()}
    options |= {"fleet": _as_file(fleet), "likelihood": _as_file(likelihood), "drones": drones}
    options |= {**flags, "spread_km": spread_km, **vars(request)}
    options["algo"] = ",".join(options.pop("algos"))
    folder = RunFolder.create(out, "rescue-plan", scenario.name, seed, options)
    paths = _write_missions(folder.path.absolute(), scenario, best, files)
    own = best.candidate
    save_plan(
        folder.path,
        StoredPlan(own.scheduler, own.strategy, own.moves, hiding_places(ground)),
    )
    assumed_base = base is None and all(each.role != "base" for each in features)
    result = Plan(scenario, outcome, paths, assumed_base, folder.path)
    rows = sortie_rows(result)
    folder.write_table("sorties", list(rows[0]), (list(row.values()) for row in rows))
    progress("Writing the report…")
    given = ([], {"example": True}) if area == EXAMPLE else ([area], {})
    command = command_line("rescue plan", *given[0], **given[1], **options)
    write_plan_report(folder.finish(result.to_json()), result, ground, command)
    return result


def _check(request: Request, drones: int, spread_km: float) -> None:
    check_at_least(seed=(request.seed, 0))
    for name in set(request.algos) - set(ALGORITHMS):
        raise unknown_name("algorithm", name, ALGORITHMS)
    if request.urgency not in URGENCIES:
        raise unknown_name("urgency", request.urgency, URGENCIES)
    if not (is_finite(request.weight) and 0 <= request.weight <= 1):
        raise InputError("--weight runs from 0, for connectivity alone, to 1, for coverage alone.")
    if request.redundancy not in (1, 2) or request.redundancy > drones:
        raise InputError("--redundancy is 1, or 2 with at least two drones.")
    for flag, value in (("--minutes", request.minutes), ("--spread-km", spread_km)):
        if value is not None and not (is_finite(value) and value > 0):
            raise InputError(f"{flag} must be a number above 0, not {value!r}.")


def _checked_files(scenario: Scenario, flights: Flights) -> list[dict[str, Any]]:
    fleet, fence = scenario.fleet, exports.geofence(scenario, flights.sorties)
    missions = []
    for sortie in flights.sorties:
        drone, file = fleet.drones[sortie.drone], exports.plan_file(scenario, sortie, fence)
        limits = drone.usable_seconds, 60 * drone.recharge_min
        missions.append(checker.Mission(drone.name, sortie.start, *limits, file))
    area, zones = shapely.transform([scenario.area, scenario.zones], scenario.frame.degrees)
    promised = fleet.swath, flights.candidate.scheduler.orders.redundancy, flights.coverage
    claim = checker.Claim(area, zones, *promised, fleet.airspace.separation_m, CLIMB, TURN)
    if faults := checker.faults(claim, missions):
        raise RuntimeError(f"The plan failed its check, so nothing was written. {faults[0]}")
    return [dict(mission.plan) for mission in missions]


def _write_missions(
    folder: Path, scenario: Scenario, flights: Flights, files: list[dict[str, Any]]
) -> list[Path]:
    with writing(folder):
        (folder / "missions").mkdir()
    paths, drones = [], [sortie.drone for sortie in flights.sorties]
    for index, (drone, file) in enumerate(zip(drones, files, strict=True)):
        name = safe_name(scenario.fleet.drones[drone].name[-60:])
        paths.append(
            folder / "missions" / f"{name}-battery-{drones[:index].count(drone) + 1:02}.plan"
        )
        write_whole(paths[-1], json.dumps(file))
        write_whole(paths[-1].with_suffix(".waypoints"), exports.waypoints_file(file))
    write_whole(folder / "plan.geojson", json.dumps(exports.geojson(scenario, flights.sorties)))
    write_whole(folder / "plan.kml", exports.kml(scenario, flights.sorties))
    return paths


def _as_typed(place: Any) -> Any:
    return place if place is None or isinstance(place, str) else ",".join(map(str, place))


def _as_file(source: object) -> str | None:
    return None if source is None else str(source) if isinstance(source, str | Path) else "FILE"
