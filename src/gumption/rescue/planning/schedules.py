"""From a strategy, which is a handful of numbers, to who flies what and when."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial.distance import cdist

from gumption.core.kernels import Array
from gumption.rescue.planning import dispatch
from gumption.rescue.planning.board import Board
from gumption.rescue.planning.dispatch import CRAFT, HOVER, LANDING, MOVE, TAKE_OFF, TRANSIT
from gumption.rescue.scenarios.fleet import CLIMB, TURN

_LINK_MARGIN = 0.9
_LEAST_HOVER = 120.0
_MOST_BATTERIES = 30  # Or a preference would overflow.
_NEIGHBOURHOOD = 4.0  # In swaths.


@dataclass(frozen=True)
class Strategy:
    focus: float = 1.0
    """How much likely ground is preferred."""
    blur: float = 0.3
    """How much a leg is judged by its neighbours."""
    thrift: float = 2.0
    homing: float = 0.3
    tether: float = 0.0
    """How much ground within radio range is preferred."""
    haste: float = 0.5
    """How much ground that a vehicle will leave behind is preferred."""
    relays: int = 0


class Orders(NamedTuple):
    redundancy: int = 1
    horizon: float = math.inf
    enough: float = 2.0
    """The chance at which the search stops. Above one, it never does."""
    allowance: float = 8.0
    """Seconds at each end of a sortie, for its pad and for turns on the way."""


def turning_seconds(points: Array) -> Array:
    """At each point but the first and the last."""
    chords = np.diff(points[:, 0] + 1j * points[:, 1])
    return np.abs(np.angle(chords[1:] * np.conj(chords[:-1]))) * TURN / (np.pi / 2)


@dataclass(frozen=True, eq=False)
class Scheduler:
    board: Board
    orders: Orders

    def fresh_craft(self) -> Array:
        fleet = self.board.scenario.fleet
        craft = np.zeros(len(fleet), CRAFT)
        for index, (own, drone) in enumerate(zip(craft, fleet.drones, strict=True)):
            own["speed"], own["usable"] = drone.speed, drone.usable_seconds
            own["climb"] = fleet.altitude(index) / CLIMB + self.orders.allowance
            own["recharge"], own["node"] = 60 * drone.recharge_min, 2 * len(self.board.legs)
        return craft

    def planned(
        self, strategy: Strategy, script: Array = None, craft: Array = None, done: Array = None
    ) -> Array:
        """Moves by drone and time. It can go on from `craft` on the ground, and moves `done`."""
        problem = self.problem if script is None else self.problem._replace(script=script)
        craft = self.fresh_craft() if craft is None else craft.copy()
        working = np.flatnonzero(craft["time"] < math.inf)
        count = max(
            0, min(strategy.relays, len(working) - self.orders.redundancy, len(self._posts))
        )
        relays = working[len(working) - count :]
        resting, craft["time"][relays] = craft[relays], math.inf
        moves = self._dispatched(problem, self._tactics(strategy, count), craft, done)
        until = moves["time"].max(initial=0)
        duties = map(self._relaying, relays, resting, self._posts, [until] * count, strict=False)
        return np.concatenate([moves, *duties])

    def pattern(self) -> Array:
        """A script: each drone's own arm in order, and for a second look, the next drone's."""
        arms, count = self.board.arms, len(self.board.scenario.fleet)
        looks = range(self.orders.redundancy)
        script = np.full((count, len(arms) * len(looks)), -1)
        for drone, row in enumerate(script):
            own = np.concatenate([np.flatnonzero(arms == (drone + n) % count) for n in looks])
            row[: len(own)] = 2 * own
        return script

    def there_and_back(self) -> Array:
        """A script for a double spiral: out along one arm, so that the way home searches too."""
        board, problem, craft = self.board, self.problem, self.fresh_craft()
        script = np.full((len(craft), len(board.legs)), -1)
        for drone, own in enumerate(craft):
            out, back = (2 * np.flatnonzero(board.arms == 2 * drone + n) for n in (0, 1))
            starts = np.append(out, back)
            if len(out) and len(back):
                outward, homeward = (self._seconds_along(arm, own["speed"]) for arm in (out, back))
                crossings = problem.distances[np.ix_(out + 1, back + 1)] / own["speed"]
                seconds = np.add.outer(outward, homeward) + crossings + dispatch.TURNING
                chances = np.add.outer(*(board.chances[arm // 2].cumsum() for arm in (out, back)))
                fits = seconds <= min(own["usable"], problem.horizon) - 2 * own["climb"]
                last, first = divmod(int((chances * fits).argmax()), len(back))
                parts = out[: last + 1], back[first::-1] + 1, out[last + 1 :], back[first + 1 :]
                starts = np.concatenate(parts)
            script[drone, : len(starts)] = starts
        return script

    def _seconds_along(self, starts: Array, speed: float) -> Array:
        """From the base to the end of each of these legs, flown in turn."""
        problem, base = self.problem, 2 * len(self.board.legs)
        gaps = problem.distances[np.append(base, starts[:-1] + 1), starts]
        during = problem.lengths[starts // 2] / speed + problem.turning[starts // 2]
        return (gaps / speed + dispatch.TURNING * (gaps > 1) + during).cumsum()

    @cached_property
    def problem(self) -> dispatch.Problem:
        board, orders = self.board, self.orders
        # A bend where two legs join is charged to both.
        joins = np.zeros(len(board.legs) + 1)
        for index, (leg, following) in enumerate(zip(board.legs, board.legs[1:], strict=False), 1):
            if np.array_equal(leg[-1], following[0]):
                joins[index] = turning_seconds(np.vstack([leg[-2], following[:2]])).item()
        turning = np.array([turning_seconds(leg).sum() for leg in board.legs])
        turning += (joins[1:] + joins[:-1]) / 2
        tables = board.distances, board.lengths, turning, board.stops, board.chances
        return dispatch.Problem(*tables, np.empty((0, 0), int), orders.horizon, orders.enough)

    @cached_property
    def homeward(self) -> Array:
        return self.board.distances[2 * len(self.board.legs) :].min(axis=0)

    def _dispatched(
        self, problem: dispatch.Problem, tactics: dispatch.Tactics, craft: Array, done: Array
    ) -> Array:
        legs = len(self.board.legs)
        need, flown_by = np.full(legs, self.orders.redundancy), np.full(legs, -1)
        if done is not None:
            flown = done[done["kind"] == dispatch.SEARCH]
            need -= np.bincount(flown["node"] // 2, minlength=legs)
            flown_by[flown["node"] // 2] = flown["drone"]
        moves = np.zeros(6 * self.orders.redundancy * legs + 1000, MOVE)
        progress = dispatch.Progress(craft, need, flown_by, moves)
        moves = moves[: dispatch.dispatch(problem, tactics, progress, self.homeward)]
        return moves[moves["drone"].argsort(kind="stable")]

    def _tactics(self, strategy: Strategy, relays: int) -> dispatch.Tactics:
        own, around = self._densities
        appeal = (own + strategy.blur * (around - own) + 1e-6) ** strategy.focus
        appeal *= np.exp(-strategy.tether * self._out_of_touch(self._posts[:relays])) + 1e-12
        appeal *= np.exp(strategy.haste * self._perishing)
        return dispatch.Tactics(appeal, float(strategy.thrift), float(strategy.homing))

    @cached_property
    def _middles(self) -> Array:
        return self.board.nodes[: 2 * len(self.board.legs)].reshape(-1, 2, 2).mean(axis=1)

    @cached_property
    def _densities(self) -> tuple[Array, Array]:
        board, width = self.board, _NEIGHBOURHOOD * self.board.scenario.fleet.swath
        weights = np.exp(-0.5 * (cdist(self._middles, self._middles) / width) ** 2)
        scale = board.lengths.sum()
        around = weights @ board.chances / (weights @ board.lengths)
        return scale * board.chances / board.lengths, scale * around

    @cached_property
    def _perishing(self) -> Array:
        """How many batteries before the last a vehicle leaves each leg out of easy range."""
        board, craft = self.board, self.fresh_craft()
        reach = (craft["speed"] * (craft["usable"] - 2 * craft["climb"])).max() / 2
        is_near = board.distances[2 * len(board.legs) :, : 2 * len(board.legs) : 2] < 0.6 * reach
        last = board.stops[:, 2].max()
        early = np.where(board.stops[:, 3], 0, last - board.stops[:, 2])[:, None]
        batteries = np.where(is_near, early, last).min(axis=0) / craft["usable"].max()
        return batteries * min(1, _MOST_BATTERIES / (batteries.max() + 1e-9))

    @cached_property
    def _radio(self) -> tuple[Array, float]:
        """Where the base goes, and the shortest range."""
        scenario = self.board.scenario
        base = shapely.get_coordinates(scenario.stations[0].road.segmentize(200))
        return base, 1000 * min(drone.range_km for drone in scenario.fleet.drones)

    def _out_of_touch(self, posts: list[int]) -> Array:
        """For each leg, in radio ranges."""
        base, reach = self._radio
        linked = np.vstack([base, self.board.nodes[posts]])
        return np.maximum(cdist(self._middles, linked).min(axis=1) / reach - 1, 0)

    @cached_property
    def _posts(self) -> list[int]:
        """Where relays would hover. Each is linked by those before it, and does the most good."""
        board, (base, reach), posts = self.board, self._radio, list[int]()
        ends = board.nodes[: 2 * len(board.legs) : 2]
        beyond = np.maximum(cdist(ends, self._middles) / reach - 1, 0)
        for _ in range(len(board.scenario.fleet) - 1):
            linked = cdist(ends, np.vstack([base, board.nodes[posts]])).min(axis=1)
            now = self._out_of_touch(posts)
            gains = np.maximum(now - beyond, 0) @ board.chances * (linked <= _LINK_MARGIN * reach)
            if gains.max() < 1e-3:
                break
            posts.append(2 * int(gains.argmax()))
        return posts

    def _relaying(self, drone: int, own: Array, post: int, until: float) -> Array:
        """Out, hover, and back to recharge, for as long as the others search."""
        problem, own, moves = self.problem, np.array([own]).view(np.recarray)[0], []
        while own.time < until:
            own.deadline = min(own.time + own.usable, self.orders.horizon)
            arrived = own.time + own.climb + problem.distances[own.node, post] / own.speed
            leaves = np.arange(min(own.deadline, until), arrived + _LEAST_HOVER, -15.0)
            options = ((t, dispatch.soonest_stop(problem, own, post, t)) for t in leaves)
            left, stop = next(((t, stop) for t, stop in options if stop >= 0), (0, -1))
            if stop < 0:
                break
            landed = left + problem.distances[post, stop] / own.speed + own.climb
            moves += [(drone, TAKE_OFF, own.node, own.time), (drone, TRANSIT, post, arrived)]
            moves += [(drone, HOVER, post, left), (drone, LANDING, stop, landed)]
            dispatch.board_station(problem, own, stop, landed)
        return np.array(moves, MOVE)
