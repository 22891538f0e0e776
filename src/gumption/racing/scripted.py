"""A rule-based autopilot, at the pace of a decent amateur."""

import numpy as np

from gumption.core.kernels import Array
from gumption.racing.aids import steering_reach, yaw_rate
from gumption.racing.car import STEER_LOCK, TO_REAR, WHEELBASE
from gumption.racing.sensors import KMH, Records
from gumption.racing.tracks.ideal import at_the_limit, ideal_lap
from gumption.racing.tracks.track import Track

_SLOWER = 1.48  # Than the ideal lap.
_AMBITION = 0.6  # How much of the ideal line's width it uses.
_CORNERING_STIFFNESS = 400.0  # Sideways acceleration for each radian of slip.
_WANDER, _WANDER_LENGTH = 0.4, 310.0


def correction(speed: Array, offset: Array, yaw: Array, yaw_rate: Array, excess: Array) -> Array:
    """The change of command that undoes being left of, turning left of, or faster than a plan."""
    lookahead = 8 + 0.4 * speed
    curvature = 3 * (offset + 1.3 * lookahead * yaw) / lookahead**2 + 0.5 * yaw_rate / (speed + 5)
    return -np.column_stack([_wheel_for(curvature, speed), 0.15 * excess])


def _wheel_for(curvature: Array, speed: Array) -> Array:
    return WHEELBASE * curvature / (STEER_LOCK * steering_reach(speed))


class Autopilot:
    """It knows the track, and follows a timid version of the ideal line. No two laps are alike."""

    def __init__(self, track: Track, seed: int) -> None:
        ideal, self._track = ideal_lap(track), track
        self._phase = np.random.default_rng(seed).uniform(0, 2 * np.pi)
        line = at_the_limit(track, ideal.distances, _AMBITION * ideal.offsets)
        points, headings = track.locate(line.distances, line.offsets)
        yaws = np.angle((np.roll(points, -1) - np.roll(points, 1)) * np.exp(-1j * headings))
        speeds = line.speeds * line.seconds / (_SLOWER * ideal.seconds)
        gains = speeds * (np.roll(speeds, -3) - speeds) / (3 * line.distances[1])
        curvatures = sum(np.roll(line.curvatures, -ahead) for ahead in range(3)) / 3
        self._distances = line.distances
        self._plan = line.offsets, yaws, curvatures, speeds, gains

    def __call__(self, sensors: Records) -> Array:
        track, speed = self._track, np.maximum(sensors["speedX"] / KMH, 0)
        place = sensors["distFromStart"] % self._distances[-1]
        offset, yaw, curvature, wanted, gain = (
            np.interp(place, self._distances, each) for each in self._plan
        )
        offset += _WANDER * np.sin(self._phase + 2 * np.pi * sensors["distRaced"] / _WANDER_LENGTH)
        yaw += curvature * (speed**2 / _CORNERING_STIFFNESS - TO_REAR)  # The nose leads the car.
        aside = sensors["trackPos"] * track.width / 2 - offset
        astray = (
            aside,
            -sensors["angle"] - yaw,
            yaw_rate(sensors) - speed * curvature,
            speed - wanted,
        )
        plan = _wheel_for(curvature, speed), 0.1 + 0.004 * speed + 0.07 * gain
        return np.column_stack(plan) + correction(speed, *astray)
