"""The figures of TORCS's car1-trb1 on its stock setup, in SI units."""

import math

import numpy as np

from gumption.core.kernels import Array

GRAVITY = 9.80665
RPM = math.tau / 60

MASS, TANK = 1150.0, 94.0  # A litre of fuel weighs a kilogram in TORCS.
YAW_INERTIA = 1113.0
HALF_LENGTH, HALF_WIDTH = 2.26, 0.97
WHEELBASE, HALF_AXLE = 2.64, 0.82
FRONT_SHARE = 0.52
TO_FRONT, TO_REAR = WHEELBASE * (1 - FRONT_SHARE), WHEELBASE * FRONT_SHARE
PITCH_ARM, ROLL_ARM = 0.34, 0.08
"""The heights at which the tyres' forces shift load along the car and across it."""
RIDE_HEIGHT = 0.345
SPRINGS, DAMPERS = 4.6e6, 1.2e5

STEER_LOCK, STEER_RATE = math.radians(21), math.radians(360)
WHEEL_RADIUS, WHEEL_INERTIA = 0.33, 2.1
FRONT_BRAKE, REAR_BRAKE = 5950.0, 2200.0
DIFFERENTIAL_SLIP, LOCKING_DRIVE, LOCKING_OVERRUN = 0.03, 5000.0, 1500.0

DRAG, FRONT_DOWNFORCE, REAR_DOWNFORCE = 0.673, 1.08, 1.93
"""Times the square of the speed."""

IDLE, LIMITER, MOST_REVS = 900 * RPM, 9152 * RPM, 10_000 * RPM
TORQUE = np.array([100.0, 160, 190, 280, 350, 405, 443, 465, 483, 415, 360])
"""At each thousand rpm from zero."""
ENGINE_INERTIA, ENGINE_BRAKING = 0.2423, 0.33
FUEL_PER_JOULE = 1.19e-7
RATIOS = 4.5 * np.array([-4.0, 0.0, 3.0, 1.9, 1.4, 1.1, 0.9, 0.77])
"""From reverse, through neutral, to sixth."""
TOP_GEAR = len(RATIOS) - 2
SHIFT_TIME = 0.15

FRONT_GRIP, REAR_GRIP = 1.017, 0.983
"""Times `tyre_grip`. The front tyres have more camber, and are made for more load."""
FULL_SLIP = 1.5
_TYRE_FRICTION, _WHEEL_LOAD = 1.67, 1.2 * MASS * GRAVITY / 4


def slip_curve(slip: Array) -> Array:
    """The share of its grip that a tyre gives: Pacejka's formula, and more when it slides."""
    shape = 2 - math.asin(0.8) / (math.pi / 2)
    scaled = 20 / shape * slip
    return np.sin(shape * np.arctan(0.3 * scaled + 0.7 * np.arctan(scaled))) * (1 + 0.3 * slip)


def tyre_grip(load: Array) -> Array:
    """The force of one tyre on a surface of friction 1. It grows more slowly than its load."""
    return load * _TYRE_FRICTION * (0.8 + 0.8 * 0.25 ** (load / _WHEEL_LOAD))
