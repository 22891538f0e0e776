"""From recorded ticks to a driver.

A clone that has only seen good driving does not know how to recover. So each tick is also shown
as it would have looked from beside the line, askew, or at another speed, with a command that
steers back to what the demonstrator did. The simulator's range finders draw those views.
"""

from collections.abc import Sequence

import numpy as np

from gumption.core.errors import InputError
from gumption.core.kernels import Array
from gumption.nets.design import Design
from gumption.nets.fitting import Schedule
from gumption.nets.network import InputShape, initialise
from gumption.racing.aids import commands_for
from gumption.racing.car import HALF_AXLE, WHEEL_RADIUS
from gumption.racing.driver import CODEC, FEATURES, Driver, features
from gumption.racing.laps import faults
from gumption.racing.scripted import correction
from gumption.racing.sensors import TICK, Records
from gumption.racing.simulator.simulation import seen_from
from gumption.racing.tracks.track import Track
from gumption.rl.agent import Policy
from gumption.rl.imitation import imitate

DESIGN = Design(hidden=(96, 64))
_ROWS = 60_000
_STAGES = [Schedule(learning_rate=rate, batch_size=256, epochs=12) for rate in (3e-3, 4e-4)]
_BEFORE_A_FAULT = round(2 / TICK)
_FEWEST_TICKS = round(5 / TICK)
_SIZES = np.array([[1.2], [1.5], [0.1], [0.02], [0.3]])


def clone_driver(demonstrations: Sequence[tuple[Track, Records]], seed: int) -> Driver:
    random = np.random.default_rng(seed)
    shown = [(track, _worth_copying(ticks, track)) for track, ticks in demonstrations]
    if (total := sum(len(ticks) for _, ticks in shown)) < _FEWEST_TICKS:
        raise InputError(
            f"The recording has {total * TICK:.1f} s of driving on the track, too little to "
            "learn from. Record a whole lap with `gumption race record`."
        )
    views = [
        _displaced(track, random.choice(ticks, count), random)
        for track, ticks in shown
        if (count := _ROWS * len(ticks) // total)
    ]
    rows, commands = (np.concatenate(part) for part in zip(*views, strict=True))
    policy = Policy(initialise(DESIGN, InputShape(FEATURES), 2, random))
    for schedule in _STAGES:
        policy = imitate(CODEC, rows, commands, policy, schedule, seed)
    return Driver(policy)


def _worth_copying(ticks: Records, track: Track) -> Records:
    """Not a mistake or what led to it, and not a car that stands still with no one at the pedal."""
    soon = np.convolve(faults(ticks, track), np.ones(_BEFORE_A_FAULT))[_BEFORE_A_FAULT - 1 :] > 0
    is_racing = (ticks["speedX"] > 5) | (ticks["accel"] > 0.1)
    is_racing &= (ticks["curLapTime"] >= 0) & (np.abs(ticks["angle"]) < 1)
    return ticks.compress(is_racing & ~soon)


def _displaced(track: Track, ticks: Records, random: np.random.Generator) -> tuple[Array, Array]:
    """Mostly a little, and now and then a lot. Some are slow, so that it can pull away anywhere."""
    aside, askew, faster, sliding, turning = _SIZES * random.laplace(0, 0.5, (5, len(ticks)))
    share = np.where(random.random(len(ticks)) < 0.05, random.random(len(ticks)), 1)
    cars = seen_from(track, ticks)
    state, shown, edge = cars.state, cars.state.copy(), 0.99 * track.width / 2
    state["offset"] = np.clip(shown["offset"] + aside, -edge, edge)
    state["forward"] = speed = np.maximum(shown["forward"], 0) * share * np.exp(faster)
    state["yaw"] += (askew := askew / (10 + speed))
    state["sideways"] = share * shown["sideways"] + sliding * speed
    state["front_left"] *= share
    state["front_right"] = share * shown["front_right"] + turning * 2 * HALF_AXLE / WHEEL_RADIUS
    cars.refresh(~cars.retired)
    astray = state["offset"] - shown["offset"], askew + sliding, turning, speed - shown["forward"]
    commands = commands_for(ticks) + correction(speed, *astray)
    return features(cars.sensors), commands.astype(np.float32)
