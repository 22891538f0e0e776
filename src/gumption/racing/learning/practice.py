"""Racing as reinforcement learning sees it.

The reward is the ideal lap's time for the ground covered, less most of the time that it took.
So every part of the track pays alike, and a fault forfeits about a second. Were it to forfeit
all the metres to come, fear would drown the small gains that a good line is made of.
"""

from collections.abc import Sequence

import numpy as np

from gumption.core.kernels import Array
from gumption.racing.aids import assist
from gumption.racing.driver import HOLD, features
from gumption.racing.laps import wall_gap
from gumption.racing.sensors import TICK, blank_controls
from gumption.racing.simulator.simulation import Simulator
from gumption.racing.tracks.ideal import ideal_lap
from gumption.racing.tracks.track import Track
from gumption.rl.refining import Outcome

_REWARD_A_SECOND, _TIME_CHARGED = 2.0, 0.7
_MARGIN = 0.5  # Metres from a fault, inside which a step costs up to `_EDGE_COST`.
_EDGE_COST, _FAULT_COST = 0.05, 0.5  # Seconds.
_FAULT_COST_ANYWHERE = 3.0  # A driver for tracks that it has never seen must leave room to spare.
_PUNISHING, _FORGIVING, _MOST_FAULT_COST = 1.4, 0.85, 6.0
_STINT = round(150 / TICK / HOLD)
_CRAWL, _CRAWLING_STEPS = 0.1, round(4 / TICK / HOLD)


class Practice:
    """The cars are dealt out over `tracks` in turn, as the simulator deals them."""

    def __init__(self, cars: Simulator, tracks: Sequence[Track]) -> None:
        self._least_cost = _FAULT_COST if len(tracks) == 1 else _FAULT_COST_ANYWHERE
        self._fault_cost = self._least_cost
        self._cars, count = cars, len(cars.sensors)
        self._controls, own = blank_controls(count), np.arange(count) % len(tracks)
        self._run_offs = np.concatenate([track.run_offs for track in tracks])
        self._first = np.cumsum([0, *map(len, tracks)])[own]
        self._stations = np.array(list(map(len, tracks)))[own]
        self._widths, self._spacings = np.array([(t.width, t.spacing) for t in tracks])[own].T
        self._age, self._crawling = np.arange(count) * _STINT // count, np.zeros(count, int)
        self.rows = features(cars.sensors)
        lines = [(track.distances, ideal_lap(track)) for track in tracks]
        self._ideal_speeds = np.concatenate(
            [np.interp(at, i.distances, i.speeds) for at, i in lines]
        )

    def take_note(self, *, is_clean: bool) -> None:
        """Where crashing at a corner pays better than braking for it, the fine rises until not."""
        changed = self._fault_cost * (_FORGIVING if is_clean else _PUNISHING)
        self._fault_cost = min(max(changed, self._least_cost), _MOST_FAULT_COST)

    def step(self, actions: Array) -> Outcome:
        cars, sensors = self._cars, self._cars.sensors
        before = sensors["distRaced"].copy()
        for tick in range(HOLD):
            assist(sensors, actions, self._controls)
            cars.tick(self._controls, look=tick == HOLD - 1)
        metres = sensors["distRaced"] - before
        station = (
            self._first + (sensors["distFromStart"] / self._spacings).astype(int) % self._stations
        )
        to_wall = wall_gap(sensors, self._widths, self._run_offs[station])
        room = np.minimum(to_wall, (1 - np.abs(sensors["trackPos"])) * self._widths / 2)
        self._age += 1
        self._crawling = (self._crawling + 1) * (metres < _CRAWL)
        failed = (room < 0.01) | (self._crawling > _CRAWLING_STEPS)
        seconds = metres / self._ideal_speeds[station] - _TIME_CHARGED * HOLD * cars.state["tick"]
        seconds -= _EDGE_COST * np.clip(1 - room / _MARGIN, 0, 1) + self._fault_cost * failed
        ended = failed | (self._age >= _STINT)
        outcome = Outcome(features(sensors), _REWARD_A_SECOND * seconds, failed, ended)
        self.rows = outcome.rows
        if ended.any():
            cars.restart(ended)
            self._age[ended] = self._crawling[ended] = 0
            self.rows = features(sensors)
        return outcome
