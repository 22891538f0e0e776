"""What stands between any driver and the car: automatic gears, and limits on slip.

A driver gives a command of two numbers from -1 to 1: the wheel, and a pedal that brakes when it
is negative. The aids read only the sensors, so they are the same in the simulator and in TORCS.
"""

import numpy as np

from gumption.core.kernels import Array, helper, kernel
from gumption.racing.car import HALF_AXLE, RATIOS, RPM, TOP_GEAR, WHEEL_RADIUS
from gumption.racing.sensors import KMH, Records, blank_controls, blank_sensors

_FULL_LOCK_BELOW = 20.0
_FEATHERED = 0.02  # Any touch of the clutch lets the gearbox shift without lifting.
_SHIFT_UP, _SPINNING_UP, _SHIFT_DOWN = 8650 * RPM, 7800 * RPM, 7500 * RPM
_NEAR_LIMITER = 9000 * RPM
_ALLOWED_SLIP, _ALLOWED_CREEP = 0.15, 2.0


@helper
def steering_reach(speed: Array) -> Array:
    """The share of the lock that a full turn of the wheel gives. More would only skid."""
    return _FULL_LOCK_BELOW / np.maximum(speed, _FULL_LOCK_BELOW)


@helper
def braking_reach(speed: Array) -> Array:
    """About what locks the wheels, which downforce raises."""
    return np.minimum(0.5 + 7e-5 * speed * speed, 1.0)


@kernel
def assist(sensors: Array, commands: Array, controls: Array) -> None:
    for index in range(len(sensors)):
        sensed, given = sensors[index], controls[index]
        wheel = min(max(commands[index, 0], -1.0), 1.0)
        pedal = min(max(commands[index, 1], -1.0), 1.0)
        speed, spins = max(sensed.speedX / KMH, 0.0), sensed.wheelSpinVel
        allowed = _ALLOWED_CREEP + _ALLOWED_SLIP * speed
        spinning = WHEEL_RADIUS * (spins[2] + spins[3]) / 2 - speed
        locking = speed - WHEEL_RADIUS * min(spins[0] + spins[1], spins[2] + spins[3]) / 2
        given.steer = wheel * steering_reach(speed)
        given.accel = max(pedal, 0.0) * _eased(spinning / allowed)
        given.brake = max(-pedal, 0.0) * braking_reach(speed) * _eased(locking / allowed)
        given.gear, given.clutch = _gear(sensed), _FEATHERED


@kernel
def shift(sensors: Array, controls: Array) -> None:
    """The automatic gears alone."""
    for index in range(len(sensors)):
        controls[index].gear, controls[index].clutch = _gear(sensors[index]), _FEATHERED


def load_aids() -> None:
    """A kernel's first call takes far longer than a server waits for a reply."""
    sensors, controls = blank_sensors(1), blank_controls(1)
    shift(sensors, controls)
    for kind in (np.float32, np.float64):
        assist(sensors, np.zeros((1, 2), kind), controls)


def yaw_rate(sensors: Records) -> Array:
    """SCR has no such sensor, but the outer front wheel turns faster than the inner."""
    right, left = sensors["wheelSpinVel"].T[:2]
    return np.clip((right - left) * (WHEEL_RADIUS / (2 * HALF_AXLE)), -2, 2)


def commands_for(ticks: Records) -> Array:
    """The commands that ask for the `steer`, `accel` and `brake` of these ticks."""
    speed = ticks["speedX"] / KMH
    pedal = np.where(ticks["brake"] > 0, -ticks["brake"] / braking_reach(speed), ticks["accel"])
    return np.column_stack([ticks["steer"] / steering_reach(speed), pedal]).clip(-1, 1)


@helper
def _eased(slip: float) -> float:
    return min(max(1.5 - slip / 2, 0.2), 1.0)


@helper
def _gear(sensed: Array) -> int:
    """By the speed over the road, which a spinning or a locked wheel does not fool."""
    gear, spin = max(int(sensed.gear), 1), sensed.speedX / KMH / WHEEL_RADIUS
    threshold = _SPINNING_UP if sensed.rpm / 10 > _NEAR_LIMITER else _SHIFT_UP
    if gear < TOP_GEAR and spin * RATIOS[gear + 1] > threshold:
        return gear + 1
    return gear - 1 if gear > 1 and spin * RATIOS[gear] < _SHIFT_DOWN else gear
