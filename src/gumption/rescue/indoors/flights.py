"""Explorations side by side, so that one call of the pilot serves them all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gumption.core import draws
from gumption.core.kernels import Array
from gumption.rescue.indoors.buildings import Building
from gumption.rescue.indoors.explorer import Explorer
from gumption.rescue.indoors.mapping import MARGIN, Map
from gumption.rescue.indoors.pilots import Pilot, Views
from gumption.rescue.indoors.world import TICK, World

Ending = Literal["home", "lost", "collision", "battery"]

ENOUGH = 0.95
SAMPLE = 20
"""Ticks between measures of the floor seen."""

_TURN_BACK = 0.8  # With this share of the battery used.


@dataclass(frozen=True, eq=False)
class Exploration:
    building: Building
    ending: Ending
    track: Array
    """The true position at each tick."""
    shares: Sequence[float]
    """Of the reachable floor seen, at every `SAMPLE` ticks and at the end."""
    seen: Array
    evidence: Array
    """The drone's own map."""
    drift: float
    """Metres between where it ended, and where it thought it was."""

    @property
    def share(self) -> float:
        return self.shares[-1]

    @property
    def seconds(self) -> float:
        return TICK * len(self.track)

    @property
    def succeeded(self) -> bool:
        return self.share >= ENOUGH and self.ending != "collision"


class Flight:
    def __init__(self, building: Building, seed: Sequence[int], minutes: float) -> None:
        self.world = World(building, draws.stream(*seed))
        self.explorer = Explorer(Map(building.walls.shape, building.start))
        self._ticks = 60 * minutes / TICK
        self._odometry = 0j, 0.0
        self._track: list[complex] = []
        self._shares: list[float] = []

    @property
    def ending(self) -> Ending | None:
        if self.world.has_collided:
            return "collision"
        if (phase := self.explorer.phase) == "home" or phase == "lost":
            return phase
        return "battery" if len(self._track) >= self._ticks else None

    def look(self) -> tuple[Array, complex, complex]:
        """A row of `Views`."""
        ranges = self.world.scan()
        self.explorer.map.update(ranges, *self._odometry)
        if len(self._track) % SAMPLE == 0:
            self._shares.append(self._share())
        if len(self._track) > _TURN_BACK * self._ticks:
            self.explorer.turn_back()
        return ranges, self.explorer.waypoint(), self._odometry[0]

    def fly(self, command: complex) -> None:
        self._odometry = self.world.fly(command)
        self._track.append(complex(*self.world.pose[:2]))

    def exploration(self) -> Exploration:
        world, own, track = self.world, self.explorer.map, np.array(self._track)
        assert self.ending
        believed = own.place + TICK * self._odometry[0] * own.nose - MARGIN * (1 + 1j)
        shares, drift = [*self._shares, self._share()], float(abs(believed - track[-1]))
        return Exploration(
            world.building, self.ending, track, shares, world.seen, own.evidence, drift
        )

    def _share(self) -> float:
        reachable = self.world.building.reachable
        return float(np.count_nonzero(self.world.seen & reachable) / np.count_nonzero(reachable))


def fly_all(flights: Sequence[Flight], pilot: Pilot) -> Iterator[int]:
    """Yields how many have ended, at each tick until all have."""
    while flying := [flight for flight in flights if not flight.ending]:
        views = Views(*map(np.array, zip(*(flight.look() for flight in flying), strict=True)))
        for flight, command in zip(flying, pilot(views).tolist(), strict=True):
            flight.fly(command)
        yield len(flights) - len(flying)
