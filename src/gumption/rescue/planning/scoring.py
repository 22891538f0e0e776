"""What a plan is judged by."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gumption.core.kernels import Array
from gumption.rescue.planning.dispatch import SEARCH
from gumption.rescue.planning.radio import Links, Trajectory, rough_trajectories
from gumption.rescue.planning.schedules import Scheduler
from gumption.rescue.scenarios.scenario import Scenario

_MOMENTS = 300
GIVING_UP = 20.0  # With a time limit, a person who is missed counts as found this many times later.


class Score(NamedTuple):
    """Times are expected minutes. A person who is never seen counts as found at the end."""

    find: float
    inform: float
    connected: float
    chance: float
    """That the person is on ground that is seen."""
    minutes: float

    def cost(self, horizon: float) -> tuple[float, float]:
        missed = (1 - self.chance) * ((GIVING_UP - 1) * horizon / 60 if horizon < math.inf else 0)
        return self.inform + missed, 1 - self.connected


def score(
    scenario: Scenario,
    trajectories: Sequence[Trajectory],
    sightings: tuple[Array, Array, Array],
    horizon: float,
    moments: int = _MOMENTS,
) -> Score:
    """`sightings` are the time, the drone and the chance of each piece of ground's first one."""
    times, drones, chances = sightings
    end = max(each.times.max(initial=0) for each in trajectories)
    links = Links.among(scenario, trajectories, np.linspace(0, end, moments))
    find = times @ chances + (1 - chances.sum()) * (horizon if horizon < math.inf else end)
    inform = find + links.delays(times, drones) @ chances
    figures = find / 60, inform / 60, links.connected, min(1, chances.sum()), end / 60
    return Score(*map(float, figures))


def rough_score(scheduler: Scheduler, moves: Array) -> Score:
    """By whole legs, which is quick enough to search with."""
    board, searches = scheduler.board, np.flatnonzero(moves["kind"] == SEARCH)
    middles = (moves["time"][searches] + moves["time"][searches - 1]) / 2
    order = middles.argsort()
    legs, first = np.unique(moves["node"][searches[order]] // 2, return_index=True)
    sightings = middles[order[first]], moves["drone"][searches[order[first]]], board.chances[legs]
    trajectories = rough_trajectories(board, moves)
    return score(board.scenario, trajectories, sightings, scheduler.orders.horizon)
