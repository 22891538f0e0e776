"""The whole computation: layouts, the search among strategies, and the sorties of the best."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gumption.core.errors import InputError
from gumption.core.kernels import Array
from gumption.core.text import Progress
from gumption.rescue.planning import layouts
from gumption.rescue.planning.board import lay_board, passes
from gumption.rescue.planning.schedules import Orders, Scheduler, Strategy
from gumption.rescue.planning.scoring import Score, score
from gumption.rescue.planning.search import PLANNED, Candidate, chosen, explore, refine
from gumption.rescue.planning.sorties import Sortie, spell_out, trajectories
from gumption.rescue.scenarios.fleet import Fleet
from gumption.rescue.scenarios.ground import Ground
from gumption.rescue.scenarios.scenario import Scenario

ALGORITHMS = (PLANNED, *layouts.PATTERNS)
URGENCIES = {"low": (0.8, 2.0), "normal": (1.0, 2.0), "high": (1.0, 0.95), "critical": (1.0, 0.8)}
"""The lanes' spacing in swaths, and the chance at which the search stops."""
_OVERHEAD = 1.5  # A search takes up to this many times the length of its lanes.


@dataclass(frozen=True)
class Request:
    algos: tuple[str, ...]
    weight: float
    urgency: str
    redundancy: int
    minutes: float | None
    allow_gaps: bool
    seed: int


@dataclass(frozen=True, eq=False)
class Flights:
    """A candidate, spelled out and measured on the ground's own points."""

    candidate: Candidate
    sorties: list[Sortie]
    score: Score
    coverage: float
    seen_at: Array


@dataclass(frozen=True, eq=False)
class Outcome:
    best: Flights
    patterns: list[Flights]
    tried: list[Candidate]


def plan_flights(
    scenario: Scenario, ground: Ground, request: Request, progress: Progress
) -> Outcome:
    spacing, enough = _spacing(scenario, request), URGENCIES[request.urgency][1]
    orders = Orders(request.redundancy, 60.0 * (request.minutes or math.inf), enough)

    def scheduler(layout: layouts.Layout, *, roads: bool = False) -> Scheduler:
        return Scheduler(lay_board(scenario, ground, layout, roads=roads), orders)

    names = layouts.PATTERNS if PLANNED in request.algos else request.algos
    laid = {name: layouts.PATTERNS[name](scenario, spacing) for name in names}
    patterns = []
    for name, layout in laid.items():
        progress(f"Laying out the {name}")
        own = scheduler(layout)
        patterns.append(Candidate.tried(name, own, Strategy(), own.pattern()))
    tried = list(patterns)
    if PLANNED in request.algos:
        schedulers = [each.scheduler for each in patterns]
        if not scenario.roads.is_empty:
            schedulers.append(scheduler(laid["lawnmower"], roads=True))
        if any(station.speed for station in scenario.stations):  # To sweep along with it.
            schedulers.append(scheduler(layouts.lawnmower(scenario, spacing, turned=90)))
        if request.minutes and request.redundancy == 1:
            centre = ground.heart(_metres(scenario.fleet, request.minutes) * spacing)
            own = scheduler(layouts.double_spiral(scenario, spacing, centre))
            tried.append(Candidate.tried(PLANNED, own, Strategy(), own.there_and_back()))
        tried += explore(schedulers, request.seed, progress)
        progress("Polishing the best")
        tried += refine(tried, request.weight, request.seed)
    best = chosen(tried, request.weight)
    if not len(best.moves) or (len(best.unflown) and not request.allow_gaps):
        raise InputError(_shortfall(best))
    progress("Spelling out the waypoints")
    flown = [_flown(each, ground) for each in dict.fromkeys([*patterns, best]) if len(each.moves)]
    # The last word goes to what the real waypoints see, on the way to their legs too.
    measured = [replace(each.candidate, score=each.score) for each in flown]
    winner = flown[measured.index(chosen(measured, request.weight))]
    return Outcome(winner, [each for each in flown if each.candidate.name != PLANNED], tried)


def _spacing(scenario: Scenario, request: Request) -> float:
    """Time to spare before a limit is spent on lanes that overlap."""
    fleet, swaths = scenario.fleet, URGENCIES[request.urgency][0]
    if request.minutes:
        needed = _OVERHEAD * request.redundancy * scenario.area.area / fleet.swath
        swaths = min(swaths, max(needed / _metres(fleet, request.minutes), URGENCIES["low"][0]))
    return float(swaths * fleet.swath)


def _metres(fleet: Fleet, minutes: float) -> float:
    """About how far the drones can fly in that time, all together."""
    duty = [d.usable_seconds / (d.usable_seconds + 60 * d.recharge_min) for d in fleet.drones]
    return float(60 * minutes * np.dot(duty, [drone.speed for drone in fleet.drones]))


def _flown(candidate: Candidate, ground: Ground) -> Flights:
    """If the real waypoints take longer than was allowed for, it is planned again with more."""
    while True:
        scheduler = candidate.scheduler
        sorties, overrun = spell_out(scheduler.board, candidate.moves)
        if overrun <= 0:
            return _measured(candidate, sorties, ground)
        orders = scheduler.orders._replace(allowance=scheduler.orders.allowance + overrun / 2 + 2)
        scheduler = replace(scheduler, orders=orders)
        candidate = Candidate.tried(candidate.name, scheduler, candidate.strategy, candidate.script)


def _measured(candidate: Candidate, sorties: list[Sortie], ground: Ground) -> Flights:
    scenario, orders = candidate.scheduler.board.scenario, candidate.scheduler.orders
    stretches, owners = passes([sortie.points for sortie in sorties])
    times = np.concatenate([np.empty((0, 2)), *(_spans(sortie) for sortie in sorties)])
    drones = np.array([sortie.drone for sortie in sorties], int)[owners]
    seen = ground.seen(stretches, drones, scenario.fleet.swath / 2, times)
    inside = ground.chances > 0
    found = inside & (seen.by >= 0)
    sightings = seen.rank[found], seen.by[found], ground.chances[found]
    judged = score(scenario, trajectories(scenario, sorties), sightings, orders.horizon, 2000)
    coverage = (seen.is_shared if orders.redundancy > 1 else found)[inside].mean()
    return Flights(candidate, sorties, judged, float(coverage), seen.rank)


def _spans(sortie: Sortie) -> Array:
    arrivals = sortie.arrivals
    return np.column_stack([(arrivals + sortie.holds)[:-1], arrivals[1:]])


def _shortfall(best: Candidate) -> str:
    scheduler = best.scheduler
    board, scenario = scheduler.board, scheduler.board.scenario
    owed: Sequence[int] = best.unflown
    if not len(owed):
        return (
            "No drone can get to the area and back in the time. Raise --minutes or --battery-min."
        )
    trips = scheduler.homeward[: 2 * len(board.legs)].reshape(-1, 2).sum(axis=1) + board.lengths
    worst = owed[int(trips[owed].argmax())]
    share = board.lengths[owed].sum() / board.lengths.sum()
    place = scenario.frame.spelled(board.nodes[2 * worst])
    opening = f"{max(share, 0.001):.1%} of the area cannot be searched, as at {place}"
    gaps = "or accept it with --allow-gaps"
    if trips[worst] == np.inf:
        return f"{opening}: no-fly zones shut it off. Leave it out of the area, {gaps}."
    craft, drones = scheduler.fresh_craft(), scenario.fleet.drones
    needs = (trips[worst] / craft["speed"] + 2 * craft["climb"] + 10) / [
        60 * (1 - d.reserve) for d in drones
    ]
    able = np.argsort(needs / [d.battery_min for d in drones])[scheduler.orders.redundancy - 1]
    if needs[able] > drones[able].battery_min:
        return (
            f"{opening}, which is {trips[worst] / 2000:.1f} km from the nearest station. That "
            f"takes a battery of {math.ceil(needs[able])} minutes with the reserve, and "
            f"{drones[able].name} has {drones[able].battery_min:g}. Raise --battery-min, add a "
            f"station, {gaps}."
        )
    return (
        f"{opening}: no plan was found that gets a drone to a station near it in time. "
        f"Add a station or drones, slow the vehicle, {gaps}."
    )
