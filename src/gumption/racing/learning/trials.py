"""The time trial that decides whether a new driver replaces the best so far."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from gumption.racing.driver import HOLD, Driver
from gumption.racing.laps import Lap, flawless, laps_of, race
from gumption.racing.simulator.simulation import Simulator
from gumption.racing.tracks.ideal import ideal_lap
from gumption.racing.tracks.track import Track
from gumption.racing.venue import Venue

QUALIFYING, PROVING = 2, 10
"""Laps. The first is from the grid, so it takes two to set a flying time."""


@dataclass(frozen=True, eq=False)
class Trial:
    lap: Lap | None
    """The best on the home track, if all of them there were clean."""
    failures: int
    """Tracks on which they were not."""
    pace: float
    """Lap time over the ideal, averaged over the rest."""

    def beats(self, other: Trial) -> bool:
        return self._rank < other._rank

    @property
    def _rank(self) -> tuple[bool, int, float]:
        return self.lap is None, self.failures, self.pace


def time_trial(driver: Driver, venue: Venue, away: Sequence[Track], laps: int) -> Trial:
    """`away` are more tracks, which the simulator runs for the qualifying distance."""
    [home] = venue.drive(driver, laps, strict=True)
    bests = [flawless(home, laps)]
    if away:
        with closing(Simulator(away, len(away))) as cars:
            ticks = race(cars, driver, HOLD, QUALIFYING, strict=True)
        each = (laps_of(own, track)[:QUALIFYING] for own, track in zip(ticks.T, away, strict=True))
        bests += [flawless(own, QUALIFYING) for own in each]
    timed = zip(bests, [venue.track, *away], strict=True)
    paces = [best.seconds / ideal_lap(track).seconds for best, track in timed if best]
    return Trial(bests[0], len(bests) - len(paces), float(np.mean(paces or [np.inf])))
