"""What decides where the drone goes next. It never sees the building, only its sensors."""

from typing import Literal

import numpy as np

from gumption.core.kernels import Array
from gumption.rescue.indoors.frontiers import around, route
from gumption.rescue.indoors.mapping import Map

Phase = Literal["exploring", "returning", "home", "lost"]

_LOOK_AHEAD = 7  # Cells along the route.
_REPLAN = 10  # Ticks, as is the next.
_PATIENCE, _STUCK = 50, 0.5  # It gives a frontier up if it moves less than this in that time.
_GIVE_UP = 8  # Cells around it.
_AT_HOME, _MOST_STALLS = 0.3, 5


class Explorer:
    def __init__(self, blank: Map) -> None:
        self.map = blank
        self.phase: Phase = "exploring"
        self._home = self._anchor = blank.place
        self._given_up = np.zeros(blank.evidence.shape, bool)
        self._route: Array = np.zeros(0, complex)
        self._ticks = self._anchored_at = self._stalls = 0

    def turn_back(self) -> None:
        self.phase = "returning" if self.phase == "exploring" else self.phase

    def waypoint(self) -> complex:
        """A little way along the route, in the drone's own frame. Call it once a tick."""
        place = self.map.place
        self._watch_progress(place)
        if self._ticks % _REPLAN == 0 or len(self._route) < _LOOK_AHEAD:
            self._replan(place)
        self._ticks += 1
        if not len(self._route):
            return 0j
        self._route = self._route[abs(self._route[: 2 * _LOOK_AHEAD] - place).argmin() :]
        return complex(self._route[: _LOOK_AHEAD + 1][-1] - place) / self.map.nose

    def _replan(self, place: complex) -> None:
        if self.phase == "exploring":
            self._route = route(self.map.evidence, self._given_up, place)
            if not len(self._route):
                self.turn_back()
        if self.phase == "returning":
            # The map may close a tight door behind the drone. The last route then stands.
            way = route(self.map.evidence, self._given_up, place, self._home)
            self._route = way if len(way) else self._route
            if abs(place - self._home) < _AT_HOME:
                self.phase = "home"

    def _watch_progress(self, place: complex) -> None:
        if abs(place - self._anchor) > _STUCK:
            self._anchor, self._anchored_at = place, self._ticks
        elif self._ticks - self._anchored_at > _PATIENCE:
            self._anchored_at = self._ticks
            if self.phase == "exploring" and len(self._route):
                self._given_up[around(self._route[-1], _GIVE_UP)] = True
            else:
                self._stalls += 1
                self.phase = "lost" if self._stalls >= _MOST_STALLS else self.phase
