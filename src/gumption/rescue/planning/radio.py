"""Who can reach the base, over how many hops, and how soon news of a find gets there."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from gumption.core.kernels import Array
from gumption.rescue.planning.board import Board
from gumption.rescue.planning.dispatch import LANDING
from gumption.rescue.scenarios.scenario import Scenario


class Trajectory(NamedTuple):
    """One drone's. It is on the ground from a point that `lands` until the next."""

    times: Array
    points: Array
    lands: Array

    def at(self, times: Array) -> tuple[Array, Array]:
        """Its positions, and whether it is in the air."""
        if not len(self.times):
            return np.zeros((len(times), 2)), np.zeros(len(times), bool)
        places = np.column_stack([np.interp(times, self.times, axis) for axis in self.points.T])
        before = self.times.searchsorted(times, "right") - 1
        return places, (before >= 0) & ~self.lands[before]


def rough_trajectories(board: Board, moves: Array) -> list[Trajectory]:
    """Straight from node to node, which is near enough for the radio."""
    each = (moves[moves["drone"] == drone] for drone in range(len(board.scenario.fleet)))
    return [Trajectory(m["time"], board.nodes[m["node"]], m["kind"] == LANDING) for m in each]


@dataclass(frozen=True, eq=False)
class Links:
    """Arrays go by time and drone."""

    times: Array
    is_airborne: Array
    hops: Array
    """To the base. Zero where there is no link."""
    carrying: Array
    """Seconds of straight flight to come within range of the base, or of a drone with a link."""

    @classmethod
    def among(cls, scenario: Scenario, trajectories: Sequence[Trajectory], times: Array) -> Self:
        drones = scenario.fleet.drones
        places, aloft = (
            np.stack(a, 1) for a in zip(*(t.at(times) for t in trajectories), strict=True)
        )
        everyone = np.concatenate([scenario.stations[0].at(times)[:, None], places], axis=1)
        spots = everyone[..., 0] + 1j * everyone[..., 1]
        ranges = 1000 * np.array([np.inf, *(drone.range_km for drone in drones)])
        gaps = np.abs(spots[:, 1:, None] - spots[:, None]) - np.minimum.outer(ranges[1:], ranges)
        hops, hears = np.zeros(aloft.shape, int), (gaps <= 0) & aloft[..., None]
        linked = np.column_stack([np.ones(len(times), bool), hops > 0])
        for count in range(1, len(drones) + 1):
            if not (new := (hears & linked[:, None]).any(axis=2) & (hops == 0)).any():
                break
            hops[new], linked[:, 1:] = count, linked[:, 1:] | new
        nearest = np.where(linked[:, None], gaps, np.inf).min(axis=2).clip(0)
        return cls(times, aloft, hops, nearest / [drone.speed for drone in drones])

    @property
    def connected(self) -> float:
        """The share of the fleet's time in the air."""
        return float((self.hops > 0).sum() / max(self.is_airborne.sum(), 1))

    def waiting(self) -> Array:
        """Seconds until a drone that keeps to its plan has a link."""
        when = np.where(self.hops > 0, self.times[:, None], np.inf)
        return np.minimum.accumulate(when[::-1])[::-1] - self.times[:, None]

    def delays(self, times: Array, drones: Array) -> Array:
        """A drone carries its news back if that is quicker than waiting for a link."""
        moments = np.rint(np.interp(times, self.times, np.arange(len(self.times)))).astype(int)
        return np.minimum(self.waiting(), self.carrying)[moments, drones]
