"""From what is close by and a waypoint to a velocity. Points are complex: forward, then left."""

from collections.abc import Callable
from typing import NamedTuple

import gymnasium as gym
import numpy as np

from gumption.core.kernels import Array
from gumption.rescue.indoors.buildings import RADIUS
from gumption.rescue.indoors.world import TOP_SPEED
from gumption.rl.agent import Policy
from gumption.rl.codec import Codec

SECTORS = 32
CODEC = Codec(
    gym.spaces.Box(-np.inf, np.inf, (SECTORS + 3,), np.float32),
    gym.spaces.Box(-1, 1, (2,), np.float32),
    masked=False,
)

_CLOSE = 1.0  # Nothing further off matters.
_ARRIVING = 0.6
_SAFE = RADIUS + 0.17
_APPROACH, _FORESIGHT, _DAMPING = 2.0, 0.25, 0.4  # For each second, seconds, and a share.
_PROJECTIONS = 6


class Views(NamedTuple):
    """A row for each moment, in the drone's own frame."""

    ranges: Array
    waypoints: Array
    velocities: Array


Pilot = Callable[[Views], Array]


def straight(views: Views) -> Array:
    """Blind to obstacles: what the route alone would do."""
    return TOP_SPEED * views.waypoints / np.maximum(abs(views.waypoints), _ARRIVING)


def scripted(views: Views) -> Array:
    """The velocity nearest to `straight` that closes on each wall no faster than it can stop."""
    rays = views.ranges.shape[1]
    directions, rows = np.exp(2j * np.pi * np.arange(rays) / rays), np.arange(len(views.ranges))
    closing = (views.velocities[:, None] / directions).real
    allowed = _APPROACH * (views.ranges - _SAFE - _FORESIGHT * closing)
    commands = straight(views)
    for _ in range(_PROJECTIONS):
        excess = (commands[:, None] / directions).real - allowed
        worst = excess.argmax(axis=1)
        commands = commands - _DAMPING * np.maximum(excess[rows, worst], 0) * directions[worst]
    return commands / np.maximum(1, abs(commands) / TOP_SPEED)


def networked(policy: Policy) -> Pilot:
    def fly(views: Views) -> Array:
        rows, ahead = features(views)
        actions, _ = policy.decide(CODEC.layout, rows, policy.blank(CODEC, len(rows)))
        return TOP_SPEED * (actions[:, 0] + 1j * actions[:, 1]) * ahead

    return fly


def features(views: Views) -> tuple[Array, Array]:
    """What the network sees, turned to face the waypoint, and the direction that this is.

    The nearest echo in each sector serves for any lidar, and hides a lost ray.
    """
    rays = views.ranges.shape[1]
    first = np.rint(np.angle(views.waypoints) * rays / (2 * np.pi)).astype(int)
    ahead = np.exp(2j * np.pi * first / rays)
    turned = np.take_along_axis(views.ranges, (first[:, None] + np.arange(rays)) % rays, axis=1)
    nearest = np.minimum.reduceat(turned, np.arange(SECTORS) * rays // SECTORS, axis=1)
    velocities, distances = views.velocities / ahead, np.minimum(abs(views.waypoints), _ARRIVING)
    columns = np.maximum(_CLOSE - nearest, 0), velocities.real, velocities.imag, distances
    return np.column_stack(columns).astype(np.float32), ahead
