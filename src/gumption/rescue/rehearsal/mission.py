"""One rehearsal. The schedule is flown until something happens, and is then mended."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import shapely

from gumption.core.kernels import Array
from gumption.rescue.planning import dispatch
from gumption.rescue.planning.dispatch import LANDING, SEARCH, TAKE_OFF
from gumption.rescue.planning.radio import Links, rough_trajectories
from gumption.rescue.planning.stored import StoredPlan
from gumption.rescue.rehearsal import conditions as assumed
from gumption.rescue.rehearsal.conditions import INSPECTION_SECONDS, Conditions
from gumption.rescue.triage.model import priorities
from gumption.rescue.triage.people import SENSORS, simulated_readings

_LOOKAHEAD, _MOMENTS = 1800.0, 180


class Event(NamedTuple):
    seconds: float
    drone: int
    what: str
    survivor: int | None = None
    detail: str = ""


@dataclass(eq=False)
class Survivor:
    """Times are infinite for what never happened."""

    place: Array
    readings: Array
    priority: int
    legs: Array
    """Those from which they can be seen."""
    found: float = math.inf
    informed: float = math.inf
    reached: float = math.inf


@dataclass(eq=False)
class Mission:
    plan: StoredPlan
    conditions: Conditions
    random: np.random.Generator
    events: list[Event] = field(default_factory=list)

    def fly(self, legs: shapely.STRtree) -> None:
        """`legs` are the board's own."""
        conditions, random, self._board = self.conditions, self.random, self.plan.scheduler.board
        self.weather = [w for w in assumed.VISIBILITY if random.random() < getattr(conditions, w)]
        detection = conditions.detection * math.prod(assumed.VISIBILITY[w] for w in self.weather)
        fleet, count = self._board.scenario.fleet, conditions.survivors
        readings = simulated_readings(count, random)
        self.survivors = [
            Survivor(
                place, own, int(rank), legs.query(shapely.Point(place), "dwithin", fleet.swath / 2)
            )
            for place, own, rank in zip(
                random.choice(self.plan.hiding_places, count),
                readings,
                priorities(readings),
                strict=True,
            )
        ]
        self.moves, self._lost = self.plan.moves.copy(), set[int]()
        self._overdrawn: dict[tuple[int, float], float] = {}
        # Luck belongs to a person, a leg and a drone, so that it holds whatever the schedule.
        self._is_noticed = random.random((count, len(self._board.legs), len(fleet))) < detection
        rate = len(fleet) * (conditions.false_per_hour + conditions.losses_per_hour) / 3600
        now, mishap = 0.0, random.exponential(1 / rate) if rate else math.inf
        while True:
            seen, drone, number = min(self._next_sighting(n, now) for n in range(count))
            if (now := min(seen, mishap)) >= self.moves["time"].max(initial=0):
                break
            if seen <= mishap:
                self._find(now, drone, number)
            else:
                self._mishap(now, int(random.integers(len(fleet))))
                mishap += random.exponential(1 / rate)
        self._send_teams()
        self.events.sort(key=lambda event: event.seconds)

    def _next_sighting(self, number: int, after: float) -> tuple[float, int, int]:
        survivor, moves, best = self.survivors[number], self.moves, (math.inf, -1, number)
        if survivor.found < math.inf:
            return best
        searches = np.flatnonzero((moves["kind"] == SEARCH) & (moves["time"] > after))
        for row in searches[np.isin(moves["node"][searches] // 2, survivor.legs)]:
            drone, _, node, ended = moves[row]
            if self._is_noticed[number, node // 2, drone]:
                line = shapely.LineString(self._board.legs[node // 2][:: 1 if node % 2 else -1])
                share = line.project(shapely.Point(survivor.place), normalized=True)
                begun = moves["time"][row - 1]
                best = min(best, (max(after, begun + share * (ended - begun)), int(drone), number))
        return best

    def _mishap(self, now: float, drone: int) -> None:
        if not len(rest := self._rest_of_sortie(drone, now)):
            return
        conditions = self.conditions
        odds = conditions.losses_per_hour / (conditions.losses_per_hour + conditions.false_per_hour)
        if self.random.random() < odds:
            self.events.append(Event(now, drone, "lost"))
            self._lost.add(drone)
            self._break_off(drone, now, now)
        elif SEARCH in self.moves["kind"][rest]:
            self.events.append(
                Event(now, drone, "false sighting", None, "dismissed on a closer look")
            )
            self._pause(drone, now)

    def _find(self, now: float, drone: int, number: int) -> None:
        survivor, scenario = self.survivors[number], self._board.scenario
        survivor.found = now

        def note(seconds: float, what: str, detail: str = "") -> None:
            self.events.append(Event(seconds, drone, what, number, detail))

        note(now, "found")
        note(now, "reassurance played")
        times = np.linspace(now, now + _LOOKAHEAD, _MOMENTS)
        links = Links.among(scenario, rough_trajectories(self._board, self.moves), times)
        waiting, carrying = links.waiting()[0, drone], links.carrying[0, drone]
        hops = (
            int(links.hops[times.searchsorted(now + waiting), drone]) if waiting <= carrying else 1
        )
        survivor.informed = now + (waiting and INSPECTION_SECONDS + min(waiting, carrying))
        read = zip(SENSORS, survivor.readings, strict=True)
        values = ", ".join(f"{n} {'unread' if math.isnan(v) else f'{v:.3g}'}" for n, v in read)
        place, rate = (
            scenario.frame.spelled(survivor.place),
            assumed.bandwidth(self.conditions, hops),
        )
        note(
            survivor.informed,
            "ping",
            f"{place}; priority {survivor.priority}; {values}; hops {hops}",
        )
        note(survivor.informed + assumed.PICTURE_MBIT / rate, "picture", f"{rate:.2g} Mbit/s")
        if not waiting and rate >= assumed.VOICE_MBIT:
            note(now, "voice link offered")
        if waiting > carrying:
            note(now + INSPECTION_SECONDS, "carries the news back")
            self._break_off(drone, now, now + INSPECTION_SECONDS)
        elif not waiting and self.random.random() < self.conditions.takeover:
            note(now, "taken over by an operator")
            self._break_off(drone, now, math.inf)
        else:
            self._pause(drone, now)

    def _rest_of_sortie(self, drone: int, now: float) -> Array:
        """Rows of the moves. There are none if the drone is on the ground."""
        rows = np.flatnonzero((self.moves["drone"] == drone) & (self.moves["time"] > now))
        if not len(rows) or self.moves["kind"][rows[0]] == TAKE_OFF:
            return rows[:0]
        return rows[: np.argmax(self.moves["kind"][rows] == LANDING) + 1]

    def _pause(self, drone: int, now: float) -> None:
        """The time comes out of the reserve. A drone that would use half of that goes home."""
        own, later = self._board.scenario.fleet.drones[drone], self.moves["time"] > now
        takeoffs = (self.moves["drone"] == drone) & (self.moves["kind"] == TAKE_OFF) & ~later
        sortie = drone, self.moves["time"][takeoffs].max()
        self._overdrawn[sortie] = self._overdrawn.get(sortie, 0) + INSPECTION_SECONDS
        if self._overdrawn[sortie] > 30 * own.battery_min * own.reserve:
            self._break_off(drone, now, now + INSPECTION_SECONDS)
        else:
            self.moves["time"][(self.moves["drone"] == drone) & later] += INSPECTION_SECONDS

    def _break_off(self, drone: int, now: float, leaves: float) -> None:
        """It drops its sortie, and heads for that sortie's stop at `leaves`, or when it must."""
        rest, moves = self._rest_of_sortie(drone, now), self.moves
        if not len(rest):
            return
        craft = self.plan.scheduler.fresh_craft()[drone]
        here, (_, _, stop, due) = moves["node"][rest[0] - 1], moves[rest[-1]]
        homing = self._board.distances[here, stop] / craft["speed"] + craft["climb"]
        leaves = max(now, min(leaves, due - homing))
        landing = (here, now) if drone in self._lost else (stop, leaves + homing)
        ending = [(drone, dispatch.HOVER, here, leaves), (drone, LANDING, *landing)]
        self.moves = np.concatenate([np.delete(moves, rest), np.array(ending, moves.dtype)])
        self._replan(now)
        self.events.append(Event(now, drone, "the fleet replans"))

    def _replan(self, now: float) -> None:
        """Sorties in the air are flown out. All that would have come after is planned again."""
        scheduler, kept = self.plan.scheduler, []
        craft = scheduler.fresh_craft().view(np.recarray)
        for drone, own in enumerate(craft):
            moves = self.moves[self.moves["drone"] == drone]
            moves = moves[moves["time"].argsort(kind="stable")]
            later = np.flatnonzero((moves["kind"] == TAKE_OFF) & (moves["time"] > now))
            kept.append(moves := moves[: later[0]] if len(later) else moves)
            if drone in self._lost:
                own.time = math.inf
            elif len(moves):
                dispatch.board_station(scheduler.problem, own, *moves[["node", "time"]][-1].item())
            own.time = max(own.time, now)
        done = np.concatenate(kept)
        moves = np.concatenate(
            [done, scheduler.planned(self.plan.strategy, None, np.asarray(craft), done)]
        )
        self.moves = moves[moves["drone"].argsort(kind="stable")]

    def _send_teams(self) -> None:
        """Whichever team is free first walks to the most urgent of those that the base knows of."""
        conditions, base = self.conditions, self._board.scenario.stations[0]
        waiting = [each for each in self.survivors if each.informed < math.inf]
        teams: list[tuple[float, Array]] = [(0.0, None)] * conditions.teams
        while waiting:
            teams.sort(key=lambda team: team[0])
            sets_out = max(teams[0][0], min(each.informed for each in waiting))
            known = (each for each in waiting if each.informed <= sets_out)
            waiting.remove(next_up := min(known, key=lambda each: (each.priority, each.informed)))
            start = base.at(sets_out)[0] if teams[0][1] is None else teams[0][1]
            metres = assumed.DETOUR * math.dist(start, next_up.place)
            next_up.reached = sets_out + metres / (conditions.team_kmh / 3.6)
            teams[0] = next_up.reached + 60 * conditions.aid_min, next_up.place
            self.events.append(Event(next_up.reached, -1, "reached", self.survivors.index(next_up)))
