"""Driving laps, and judging them from the sensors alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gumption.core.kernels import Array
from gumption.racing.aids import assist
from gumption.racing.car import HALF_LENGTH, HALF_WIDTH
from gumption.racing.sensors import (
    CONTROLS,
    SENSOR_NAMES,
    SENSORS,
    TICK,
    Cars,
    Records,
    blank_controls,
    numbers,
)
from gumption.racing.tracks.track import Floats, Track

Pilot = Callable[[Records], Array]
"""From the sensors of some cars to a command for each."""

_KEPT = [name for name in SENSOR_NAMES if name not in ("opponents", "racePos", "focus")]
_APPLIED = ["accel", "brake", "steer", "clutch"]
TICKS = np.dtype([*((n, SENSORS[n]) for n in _KEPT), *((n, CONTROLS[n]) for n in _APPLIED)])
"""What a car sensed, and what was done about it."""

_STALL_TICKS, _STALL_METRES = round(10 / TICK), 5.0
_NEAR_A_WALL = 0.5


@dataclass(frozen=True, eq=False)
class Lap:
    seconds: float
    clean: bool
    """It touched no wall, and the car's centre never left the track."""
    flying: bool
    """It began on the line. The first begins on the grid, 100 m before."""
    ticks: Records

    def to_json(self) -> dict[str, float | bool]:
        return {"seconds": round(self.seconds, 3), "clean": self.clean}


def laps_of(ticks: Records, track: Track) -> list[Lap]:
    """The finished ones. Damage away from a wall is from the ground, and is no fault."""
    clock, faulty = ticks["curLapTime"], faults(ticks, track)
    past = clock > -TICK  # The countdown. At the line, TORCS's clock can read just under zero.
    starts = [0, *(np.flatnonzero(clock[1:] < clock[:-1]) + 1)]
    return [
        Lap(ticks["lastLapTime"][b].item(), not faulty[a:b].any(), past[a], ticks[a:b])
        for a, b in pairwise(starts)
        if past[b]  # Or else the race was restarted.
    ]


def best_clean(laps: list[Lap]) -> Lap | None:
    return min((lap for lap in laps if lap.clean), key=lambda lap: lap.seconds, default=None)


def flawless(laps: list[Lap], wanted: int) -> Lap | None:
    """The best, provided that all were finished and clean."""
    return best_clean(laps) if sum(lap.clean for lap in laps) == wanted else None


def faults(ticks: Records, track: Track) -> NDArray[np.bool_]:
    gap = wall_gap(ticks, track.width, track.run_offs[track.station(ticks["distFromStart"])])
    struck = (np.diff(ticks["damage"], prepend=ticks["damage"][:1]) > 0) & (gap < _NEAR_A_WALL)
    return np.asarray((np.abs(ticks["trackPos"]) > 1) | (gap < 1e-6) | struck)


def wall_gap(sensors: Records, width: Array, run_offs: Floats) -> Floats:
    """Metres from the car's outermost corner to the wall on that side."""
    place, angle = sensors["trackPos"], sensors["angle"]
    reach = HALF_WIDTH * np.abs(np.cos(angle)) + HALF_LENGTH * np.abs(np.sin(angle))
    beyond = np.where(place > 0, run_offs[:, 0], run_offs[:, 1])
    return np.asarray((1 - np.abs(place)) * width / 2 + beyond - reach)


def ticking(cars: Cars, pilot: Pilot, hold: int) -> Iterator[Records]:
    """Drive for as long as this is read. Each tick is yielded just before it is carried out."""
    controls = blank_controls(len(cars.sensors))
    sensed, given = numbers(cars.sensors), numbers(controls)
    kept, applied = _columns(SENSORS, _KEPT), _columns(CONTROLS, _APPLIED)
    while True:
        commands = pilot(cars.sensors)
        for _ in range(hold):
            assist(cars.sensors, commands, controls)
            now = np.concatenate([sensed.take(kept, 1), given.take(applied, 1)], axis=1)
            yield now.view(TICKS)[:, 0]
            cars.tick(controls)


def race(
    cars: Cars,
    pilot: Pilot,
    hold: int,
    laps: int,
    *,
    strict: bool = False,
    must_stop: Callable[[Records], object] = lambda now: False,
) -> Records:
    """Ticks by time and car, until each car has done `laps`, stalled or been retired.

    If `strict`, a car that leaves the track is not waited for.
    """
    history: list[Array] = []
    done, out = np.zeros(len(cars.sensors), int), np.zeros(len(cars.sensors), bool)
    clock, landmark = cars.sensors["curLapTime"].copy(), cars.sensors["distRaced"].copy()
    for now in ticking(cars, pilot, hold):
        history.append(numbers(now))
        done, clock = done + (now["curLapTime"] < clock), now["curLapTime"]
        if len(history) % _STALL_TICKS == 0:
            out, landmark = out | (now["distRaced"] < landmark + _STALL_METRES), now["distRaced"]
        if strict:
            out |= np.abs(now["trackPos"]) > 1
        if must_stop(now) or (out | cars.retired | (done >= laps)).all():
            break
    return np.array(history).view(TICKS)[..., 0]


def _columns(record: np.dtype[np.void], names: list[str]) -> Array:
    places = np.arange(record.itemsize // 8, dtype=float).view(record)
    return np.hstack([places[name][0] for name in names]).astype(int)
