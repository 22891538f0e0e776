"""Any number of simulated cars, each alone on a track."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gumption.core.kernels import pinned
from gumption.racing import car as stock
from gumption.racing.sensors import (
    KMH,
    RAYS,
    TICK,
    Records,
    blank_controls,
    blank_sensors,
    checked_rays,
)
from gumption.racing.simulator import ticking
from gumption.racing.simulator.road import MARGIN, road
from gumption.racing.simulator.state import BUILD, STATE
from gumption.racing.tracks.track import Track

GRID, COUNTDOWN = 100.0, 0.982
_LONGEST_TICK = 0.022  # TORCS's ticks come in two lengths.
_FASTEST_START = 20.0


class Simulator:
    """Cars are dealt out over `tracks` in turn, and start as in TORCS, on the grid.

    With `scatter`, a car starts anywhere at a gentle speed. With `variety`, each start draws its
    grip, power, brakes and downforce within that share of the stock car's.
    """

    def __init__(
        self,
        tracks: Sequence[Track],
        count: int = 1,
        *,
        seed: int = 0,
        scatter: bool = False,
        variety: float = 0.0,
        rays: Sequence[float] = RAYS,
    ) -> None:
        self.random = np.random.default_rng(seed)
        self._scatter, self._variety = scatter, variety
        self._fan = np.exp(-1j * np.radians(checked_rays(rays)))
        tables = [road(track) for track in tracks]
        self._road = np.concatenate(tables)
        firsts = np.cumsum([MARGIN, *map(len, tables)])
        self._new = np.zeros(count, STATE)
        for index, track in enumerate(tracks):
            own = self._new[index :: len(tracks)]
            own["first"], own["count"], own["spacing"] = firsts[index], len(track), track.spacing
            own["width"], own["length"], own["distance"] = track.width, track.length, track.length
        self._new["distance"] -= GRID
        self._new["laps"], self._new["lap_time"] = -1, -COUNTDOWN
        self._new["fuel"], self._new["revs"] = stock.TANK, stock.IDLE
        self.state, self.sensors = self._new.copy(), blank_sensors(count)
        self.retired, self._controls = np.zeros(count, bool), blank_controls(count)
        self.restart(~self.retired)

    def tick(self, controls: Records, *, look: bool = True) -> None:
        self._tick(self.state, self._road, controls, self._fan, self.sensors, look)

    @cached_property
    def _tick(self) -> Callable[..., None]:
        arrays = self.state, self._road, self._controls, self._fan, self.sensors
        return pinned(ticking.tick, *arrays, True)

    def restart(self, which: NDArray[np.bool_]) -> None:
        cars, draw = self._new[which], self.random.uniform
        for name in BUILD:
            cars[name] = 1 + self._variety * draw(-1, 1, len(cars))
        # The surface matters to both axles, and their balance varies far less.
        cars["rear_grip"] = stock.REAR_GRIP * (cars["front_grip"] + (cars["rear_grip"] - 1) / 2)
        cars["front_grip"] *= stock.FRONT_GRIP
        cars["tick"] = draw(TICK, _LONGEST_TICK, len(cars)) if self._variety else TICK
        if self._scatter:
            cars["distance"] = cars["length"] * draw(0, 1, len(cars))
            cars["offset"] = cars["width"] * draw(-0.3, 0.3, len(cars))
            cars["forward"] = draw(-_FASTEST_START / 4, _FASTEST_START, len(cars)).clip(0)
            for wheel in ("front_left", "front_right", "rear_left", "rear_right"):
                cars[wheel] = cars["forward"] / stock.WHEEL_RADIUS
            cars["lap_time"], cars["gear"] = 0, 1
        self.state[which] = cars
        self.refresh(which)

    def refresh(self, moved: NDArray[np.bool_]) -> None:
        """Call after changing `state` by hand."""
        ticking.settle(self.state, self._road, moved)
        ticking.sense(self.state, self._road, self._controls, self._fan, self.sensors, True)

    def close(self) -> None:
        """It holds nothing."""


def seen_from(track: Track, ticks: Records) -> Simulator:
    """A car where each of these ticks was, moving as it did."""
    cars = Simulator([track], len(ticks))
    state = cars.state
    state["distance"], state["yaw"] = ticks["distFromStart"] % track.length, -ticks["angle"]
    state["offset"] = ticks["trackPos"] * track.width / 2
    state["forward"], state["sideways"] = ticks["speedX"] / KMH, ticks["speedY"] / KMH
    state["front_right"], state["front_left"] = ticks["wheelSpinVel"].T[:2]
    cars.refresh(~cars.retired)
    return cars
