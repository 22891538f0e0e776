"""A neural driver. It sees the range finders, its speed, and how it sits on the track."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from gymnasium.spaces import Box

from gumption.core.errors import InputError
from gumption.core.kernels import Array
from gumption.nets.network import Inputs
from gumption.racing.aids import assist, yaw_rate
from gumption.racing.sensors import CONTROL_NAMES, KMH, RAYS, Records, blank_controls, blank_sensors
from gumption.rl import agent_file
from gumption.rl.agent import Agent, Policy
from gumption.rl.codec import Codec

HOLD = 5
"""Ticks from one decision to the next."""
MOTION = ("speedX", "speedY", "angle", "trackPos")
FEATURES = len(RAYS) + len(MOTION) + 1
CODEC = Codec(Box(-np.inf, np.inf, (FEATURES,)), Box(-1, 1, (2,)), masked=False)

_SCALES = (1 / 60, 1 / 10, 6, 1.5)
_USUAL_RANGES = np.log(np.minimum(7 / np.sin(np.radians(np.abs(RAYS) + 1)), 60) + 1)
_USUAL_SPEED = 130.0
_REJOINING_SPEED = 10.0


def features(sensors: Records) -> Array:
    """Near zero and of size one. Nothing says where on the lap it is, so it can drive any track."""
    rows = np.empty((len(sensors), FEATURES), np.float32)
    rows[:, : len(RAYS)] = sensors["track"]
    rows[:, : len(RAYS)] = 1.5 * (np.log(np.abs(rows[:, : len(RAYS)]) + 1) - _USUAL_RANGES)
    for column, (name, scale) in enumerate(zip(MOTION, _SCALES, strict=True), len(RAYS)):
        rows[:, column] = scale * (sensors[name] - _USUAL_SPEED * (name == "speedX"))
    rows[:, -1] = 1.5 * yaw_rate(sensors)
    return rows


class Driver:
    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._sensors, self._controls, self._ticks = blank_sensors(1), blank_controls(1), 0

    def __call__(self, sensors: Records) -> Array:
        """A command for each car."""
        return rejoining(sensors, self.decide(features(sensors)))

    def decide(self, rows: Array) -> Array:
        return self.policy.network(Inputs(rows[:, None]))

    def act(self, observation: Mapping[str, Any]) -> dict[str, float]:
        """SCR's controls for one tick's sensors, as the racing environments give and take them."""
        for name in ("track", "wheelSpinVel", "gear", "rpm", *MOTION):
            self._sensors[name] = observation[name]
        if self._ticks % HOLD == 0:
            self._command = self(self._sensors)
        self._ticks += 1
        assist(self._sensors, self._command, self._controls)
        return dict(zip(CONTROL_NAMES, self._controls.item(), strict=True))

    def save(self, folder: Path) -> None:
        agent_file.save(Agent(CODEC, self.policy), folder)

    @classmethod
    def load(cls, run: str | Path) -> Self:
        agent = agent_file.load(run)
        if agent.codec.layout != CODEC.layout:
            raise InputError(f"{run} holds no racing driver. `gumption race clone` makes one.")
        return cls(agent.policy)


def rejoining(sensors: Records, commands: Array) -> Array:
    """Off the track the range finders are blind and the lap is lost, so a rule takes over."""
    if (off := np.abs(sensors["trackPos"]) > 1).any():
        lost = sensors[off]
        commands[off, 0] = 3 * (lost["angle"] - 0.35 * np.sign(lost["trackPos"]))
        commands[off, 1] = np.minimum(0.2 * (_REJOINING_SPEED - lost["speedX"] / KMH), 0.5)
    return commands
