"""From the pedals and the gear lever to torque at the rear axle."""

from gumption.core.kernels import Array, helper
from gumption.racing import car as stock
from gumption.racing.car import IDLE, LIMITER, MOST_REVS, RATIOS, RPM, TORQUE


@helper
def drive(car: Array, accel: float, clutch: float, gear: int, dt: float) -> float:
    """The gearbox works the clutch during a shift, and lifts, unless the driver is working it."""
    if car.shifting <= 0 and gear != car.gear and -1 <= gear <= stock.TOP_GEAR:
        car.gear, car.shifting = gear, stock.SHIFT_TIME if gear else 0.0
    engaged = 1 - clutch
    if car.shifting > 0 and clutch < 0.01:
        engaged, accel = 0.0, min(accel, 0.1)
    car.shifting -= dt
    ratio, torque = RATIOS[int(car.gear) + 1], car.power * _torque(car.revs, accel) * (car.fuel > 0)
    car.fuel = max(0.0, car.fuel - abs(torque) * car.revs * stock.FUEL_PER_JOULE * dt)
    free = min(car.revs, LIMITER) + torque * dt / stock.ENGINE_INERTIA
    tied = engaged**4 * (ratio != 0)
    car.revs = min(
        max(free + tied * ((car.rear_left + car.rear_right) / 2 * ratio - free), IDLE), MOST_REVS
    )
    return float(torque * ratio * min(1.0, 3 * engaged))


@helper
def _torque(revs: float, accel: float) -> float:
    if revs > LIMITER:
        return 0.0
    place = revs / (1000 * RPM)
    below = int(place)
    full = TORQUE[below] + (place - below) * (TORQUE[below + 1] - TORQUE[below])
    drag = stock.ENGINE_BRAKING * (revs - IDLE) / (MOST_REVS - IDLE)
    return float(full * (accel * (1 + drag) - drag))
