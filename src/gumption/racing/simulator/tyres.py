"""The force of a tyre that slips both along and across, and the spin of its wheel."""

import math

import numpy as np

from gumption.core.kernels import Array, helper
from gumption.racing.car import FULL_SLIP, WHEEL_INERTIA, WHEEL_RADIUS, slip_curve, tyre_grip

Contact = tuple[float, float, float]
"""The forces along and across a wheel, and how the first grows with the tread's speed."""

_ENTRIES = 256
_MOST_LOAD = 40_000.0
_CREEP = 3.0  # Slip is a ratio to the speed, and below this it would be too stiff to integrate.

_SLIPS = np.linspace(1e-9, FULL_SLIP, _ENTRIES + 1)
_SECANTS = slip_curve(_SLIPS) / _SLIPS
_GRIPS = tyre_grip(np.linspace(0, _MOST_LOAD, _ENTRIES + 1))


@helper
def contact(ahead: float, aside: float, spin: float, load: float, friction: float) -> Contact:
    per_speed = 1 / max(abs(ahead), _CREEP)
    skid = spin * WHEEL_RADIUS - ahead
    drift = aside / max(math.sqrt(ahead * ahead + aside * aside), _CREEP)
    slip = math.sqrt((skid * per_speed) ** 2 + drift * drift)
    secant = _looked_up(_SECANTS, slip / FULL_SLIP) * FULL_SLIP / max(slip, FULL_SLIP)
    stiffness = secant * friction * _looked_up(_GRIPS, load / _MOST_LOAD)
    return stiffness * per_speed * skid, -stiffness * drift, stiffness * per_speed


@helper
def inertia(tyre: Contact, dt: float) -> float:
    """What resists a change of spin. Where the tyre is too stiff for one step, that is more."""
    return max(WHEEL_INERTIA, dt * tyre[2] * WHEEL_RADIUS**2)


@helper
def spun(spin: float, tyre: Contact, torque: float, brake: float, dt: float) -> float:
    """The wheel's spin after a step. A brake can stop it, and no more."""
    per_torque = dt / inertia(tyre, dt)
    unbraked = spin + (torque - tyre[0] * WHEEL_RADIUS) * per_torque
    return unbraked - min(max(unbraked, -brake * per_torque), brake * per_torque)


@helper
def settled(tyre: Contact, spin_change: float, dt: float) -> tuple[float, float]:
    """The forces along and across. Torque that did not go into the spin reaches the road."""
    torque = (inertia(tyre, dt) - WHEEL_INERTIA) * spin_change / dt
    return tyre[0] + torque / WHEEL_RADIUS, tyre[1]


@helper
def _looked_up(table: Array, share: float) -> float:
    place = min(max(share, 0.0), 1 - 1e-9) * _ENTRIES
    below = np.uint32(place)
    return float(table[below] + (place - below) * (table[below + 1] - table[below]))
