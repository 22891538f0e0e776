"""Small changes to a whole driver: a gain and a shift on what it senses and on what it does.

Ten numbers are few enough to search by driving laps, even in the real TORCS.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from gumption.core.kernels import Array
from gumption.nets.layers import Layer
from gumption.racing.driver import FEATURES, MOTION, Driver, features, rejoining
from gumption.racing.laps import Lap
from gumption.racing.learning.trials import QUALIFYING
from gumption.racing.sensors import RAYS, Records
from gumption.racing.venue import Venue

KNOBS = ("sight", "pace", *MOTION, "yaw_rate", "wheel", "pedal", "throttle")
_TORCS_AT_ONCE = 2


class Trim(NamedTuple):
    """Each has a row for each car."""

    sense_gain: Array
    sense_shift: Array
    command_gain: Array
    command_shift: Array

    @classmethod
    def of(cls, knobs: Array) -> Self:
        """All zeros change nothing, and 0.1 is a marked change."""
        sight, pace, *motion, wheel, pedal, throttle = np.asarray(knobs, np.float32).T
        gains, shifts = np.zeros((2, len(knobs), FEATURES), np.float32)
        shifts[:, : len(RAYS)], shifts[:, len(RAYS)] = sight[:, None], pace
        gains[:, len(RAYS) :] = np.transpose(motion)
        commands = np.column_stack([wheel, pedal]), np.column_stack([0 * throttle, throttle])
        return cls(1 + gains, shifts, 1 + commands[0], commands[1])

    def commands(self, driver: Driver, sensors: Records) -> Array:
        decided = driver.decide(self.sense_gain * features(sensors) + self.sense_shift)
        return rejoining(sensors, self.command_gain * decided + self.command_shift)


def trimmed(driver: Driver, knobs: Array) -> Driver:
    """One trim, folded into the network's first and last layers."""
    gain, shift, command_gain, command_shift = (part[0] for part in Trim.of(knobs[None]))
    network = driver.policy.network
    first, *middle, last = network.dense
    first = Layer(gain[:, None] * first.weight, first(shift))
    last = Layer(last.weight * command_gain, last.bias * command_gain + command_shift)
    return Driver(replace(driver.policy, actor=replace(network, dense=(first, *middle, last))))


def laps_with(driver: Driver, venue: Venue, knobs: Array) -> list[list[Lap]]:
    """The qualifying laps of the driver under each trim."""
    at_once = 1 if venue.port else _TORCS_AT_ONCE if venue.torcs else len(knobs)
    laps = []
    for start in range(0, len(knobs), at_once):
        group = knobs[start : start + at_once]
        pilot = partial(Trim.of(group).commands, driver)
        laps += venue.drive(pilot, QUALIFYING, len(group), strict=True)
    return laps
