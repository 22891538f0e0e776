"""One tick of every car: controls in, sensors out."""

import math

import numpy as np

from gumption.core.kernels import Array, helper, kernel
from gumption.racing import car as stock
from gumption.racing.sensors import KMH
from gumption.racing.simulator.chassis import cell, ground, meet_walls, move
from gumption.racing.simulator.engine import drive
from gumption.racing.simulator.rays import cast

_SUBSTEPS = 4
_FOCUS_FAN = np.exp(-1j * np.radians(np.arange(-2.0, 3)))
_FOCUS_WAIT = 1.0


@kernel
def tick(cars: Array, road: Array, controls: Array, fan: Array, sensors: Array, look: bool) -> None:
    # A step waits on the one before it, so several cars in turn keep the processor busier.
    for _ in range(_SUBSTEPS):
        for index in range(len(cars)):
            car, given = cars[index], controls[index]
            dt = car.tick / _SUBSTEPS
            accel, clutch = _within(given.accel, 0), _within(given.clutch, 0)
            if car.lap_time < 0:  # The countdown.
                drive(car, accel, clutch, 0, dt)
                car.lap_time += dt
                continue
            torque = drive(car, accel, clutch, int(given.gear), dt)
            move(car, road, _within(given.steer, -1), torque, _within(given.brake, 0), dt)
    for car in cars:
        car.focus_wait -= car.tick
        if abs(car.yaw) > math.pi:
            car.yaw -= math.copysign(math.tau, car.yaw)
        meet_walls(car, road)
    sense(cars, road, controls, fan, sensors, look)


@kernel
def settle(cars: Array, road: Array, which: Array) -> None:
    """Stand cars that were just placed on the road."""
    for index in range(len(cars)):
        if which[index]:
            car = cars[index]
            car.height, grade, _ = ground(car, road)
            car.climb = grade * car.forward


@kernel
def sense(
    cars: Array, road: Array, controls: Array, fan: Array, sensors: Array, look: bool
) -> None:
    for index in range(len(cars)):
        car, sensed = cars[index], sensors[index]
        sensed.angle, sensed.trackPos = -car.yaw, 2 * car.offset / car.width
        sensed.curLapTime, sensed.lastLapTime = car.lap_time, car.last_lap
        sensed.distFromStart, sensed.distRaced = car.distance, car.raced
        sensed.damage, sensed.fuel, sensed.gear = car.damage, car.fuel, car.gear
        sensed.rpm = 10 * car.revs  # As the server sends it.
        sensed.speedX, sensed.speedY = KMH * car.forward, KMH * car.sideways
        sensed.speedZ = KMH * car.climb
        sensed.z = stock.RIDE_HEIGHT + car.height - ground(car, road)[0]
        spins = sensed.wheelSpinVel
        spins[0], spins[1] = car.front_right, car.front_left
        spins[2], spins[3] = car.rear_right, car.rear_left
        if look:
            _look(car, road, 0.0, fan, sensed.track)
            _focus(car, road, controls[index].focus, sensed.focus)


@helper
def _look(car: Array, road: Array, bearing: float, fan: Array, ranges: Array) -> None:
    if abs(car.offset) > car.width / 2:
        _fill(ranges, -1.0)
    else:
        station, along = cell(car)
        cast(road, station, along, 0.5 + car.offset / car.width, car.yaw - bearing, fan, ranges)


@helper
def _focus(car: Array, road: Array, degrees: float, ranges: Array) -> None:
    if abs(degrees) <= 90 and car.focus_wait <= 0:
        car.focus_wait = _FOCUS_WAIT
        _look(car, road, math.radians(degrees), _FOCUS_FAN, ranges)
    else:
        _fill(ranges, -1.0)


@helper
def _fill(ranges: Array, value: float) -> None:
    for ray in range(len(ranges)):
        ranges[ray] = value


@helper
def _within(control: float, least: float) -> float:
    return min(max(control, least), 1.0)
