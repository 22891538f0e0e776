"""The yardstick: the line of least curvature, driven at the limit of grip, power and brakes."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from gumption.core.kernels import Array
from gumption.racing import car
from gumption.racing.car import GRAVITY
from gumption.racing.simulator.road import friction, relief
from gumption.racing.tracks.track import Floats, Track

_STEP = 3.0
_SPEEDS = np.arange(1.0, 111.0)
_WORKING_SLIP = 0.2
_BARRIERS = np.geomspace(1e-4, 1e-11, 40)


@dataclass(frozen=True, eq=False)
class Line:
    """A way round, at points about three metres apart, driven at the limit."""

    distances: Floats
    offsets: Floats
    curvatures: Floats
    speeds: Floats
    seconds: float


@lru_cache(256)
def ideal_lap(track: Track) -> Line:
    """All four wheels stay on the track. The car is a point with the tyres' grip at 20% slip."""
    distances = np.linspace(0, track.length, round(track.length / _STEP), endpoint=False)
    centre, headings = track.locate(distances)
    offsets = _straightest(centre, 1j * np.exp(1j * headings), track.width / 2 - car.HALF_AXLE)
    return at_the_limit(track, distances, offsets)


def at_the_limit(track: Track, distances: Floats, offsets: Floats) -> Line:
    lengths, turns = _chords(track.locate(distances, offsets)[0])
    curvatures = 2 * turns / (lengths + np.roll(lengths, 1))
    speeds = _fastest(track, distances, lengths, curvatures)
    seconds = 2 * lengths / (speeds + np.roll(speeds, -1))
    return Line(distances, offsets, curvatures, speeds, float(seconds.sum()))


def _chords(points: Array) -> tuple[Floats, Floats]:
    """The length of the chord that leaves each point, and the turn at that point."""
    chords = np.roll(points, -1) - points
    return np.abs(chords), np.angle(chords / np.roll(chords, 1))


def _straightest(centre: Array, normals: Array, reach: float) -> Floats:
    """Least squared curvature along the line, by Gauss-Newton steps inside a fading barrier."""
    count = len(centre)
    offsets, points = np.zeros(count), np.arange(count)
    shift = sparse.csr_array((np.ones(count), (points, (points + 1) % count)))
    moves = shift @ sparse.diags_array(normals) - sparse.diags_array(normals)
    for barrier in _BARRIERS:
        line = centre + offsets * normals
        lengths, turns = _chords(line)
        relative = sparse.diags_array(1 / (np.roll(line, -1) - line)) @ moves
        turning, stretching = relative.imag, sparse.diags_array(lengths) @ relative.real
        spans = (lengths + np.roll(lengths, 1)) / 2
        growth = sparse.diags_array(turns / spans / 4) @ (stretching + shift.T @ stretching)
        slopes = sparse.diags_array(spans**-0.5) @ (turning - shift.T @ turning - growth)
        left, right = 1 / (reach - offsets), 1 / (reach + offsets)
        stiffness = slopes.T @ slopes + sparse.diags_array(barrier * (left**2 + right**2))
        step = -spsolve(
            stiffness.tocsc(), slopes.T @ (turns / spans**0.5) + barrier * (left - right)
        )
        offsets += step / max(1, 1.1 * (step * left).max(), 1.1 * (-step * right).max())
    return offsets


def _fastest(track: Track, distances: Floats, lengths: Floats, curvatures: Floats) -> Floats:
    """Tables go by point and speed, and hold accelerations."""
    at, mass, squares = track.station(distances), car.MASS + car.TANK, _SPEEDS**2
    heights, banks = (each[at, None] for each in relief(track))
    grades = (np.roll(heights, -1, axis=0) - np.roll(heights, 1, axis=0)) / (2 * _STEP)
    front = car.FRONT_SHARE * mass * GRAVITY + car.FRONT_DOWNFORCE * squares
    rear = (1 - car.FRONT_SHARE) * mass * GRAVITY + car.REAR_DOWNFORCE * squares
    per_tyre = friction(track)[at, None] * car.slip_curve(_WORKING_SLIP) / mass
    grip = 2 * per_tyre * (car.tyre_grip(front / 2) + car.tyre_grip(rear / 2))
    used = np.abs(curvatures[:, None] * squares + GRAVITY * banks) / grip
    spare = np.sqrt(1 - np.minimum(used, 1) ** 2)
    revs = np.outer(ratios := car.RATIOS[2:], _SPEEDS) / car.WHEEL_RADIUS
    torques = np.interp(revs / (1000 * car.RPM), np.arange(len(car.TORQUE)), car.TORQUE)
    thrust = (ratios[:, None] * torques * (revs <= car.LIMITER)).max(axis=0) / car.WHEEL_RADIUS
    squat = thrust * car.PITCH_ARM / car.WHEELBASE
    traction = 2 * per_tyre * car.tyre_grip((rear + squat) / 2)
    losses = (car.DRAG * squares + track.surfaces[at, 1:2] * (front + rear)) / mass
    losses += GRAVITY * grades
    # A bank can be too steep for a crawl, so the limit is the last speed that holds.
    last = len(_SPEEDS) - 1 - (used[:, ::-1] <= 1).argmax(axis=1)
    below, above = (
        used[np.arange(len(at)), np.minimum(last + n, len(_SPEEDS) - 1)] for n in (0, 1)
    )
    speeds: Floats = _SPEEDS[last] + ((1 - below) / np.maximum(above - below, 1e-9)).clip(0, 1)
    _limit(speeds, lengths, np.minimum(thrust / mass, traction * spare) - losses, 1)
    _limit(speeds, np.roll(lengths, 1), grip * spare + losses, -1)
    return speeds


def _limit(speeds: Array, lengths: Array, gains: Array, direction: int) -> None:
    """Twice round the lap, no speed may be more than the one before it can reach."""
    for step in range(2 * len(speeds)):
        here, there = direction * step % len(speeds), direction * (step + 1) % len(speeds)
        gain = np.interp(speeds[here], _SPEEDS, gains[here])
        reached = max(speeds[here] ** 2 + 2 * gain * lengths[here], 1.0) ** 0.5
        speeds[there] = min(speeds[there], reached)
