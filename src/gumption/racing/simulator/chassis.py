"""A four-wheeled car on a road that climbs and banks, in the road's own coordinates."""

import math

from gumption.core.kernels import Array, helper
from gumption.racing import car as stock
from gumption.racing.car import GRAVITY, HALF_AXLE, TO_FRONT, TO_REAR
from gumption.racing.simulator.tyres import contact, inertia, settled, spun

_OUTER_WHEEL_LAG = 2 * HALF_AXLE / stock.WHEELBASE  # It turns less than the inner one.
_REBOUND, _SCRAPE = 0.3, 0.3
_DAMAGE = 4.0  # For each (m/s)² into a wall.


@helper
def cell(car: Array) -> tuple[int, float]:
    """The car's row in the road table, and how far it is towards the next."""
    place = car.distance / car.spacing
    within = min(int(place), int(car.count) - 1)
    return int(car.first) + within, place - within


@helper
def ground(car: Array, road: Array) -> tuple[float, float, float]:
    """The road's height under the car, and its slopes along the track and to the left."""
    station, along = cell(car)
    here, ahead = road[station], road[station + 1]
    height = here.height + car.offset * here.bank
    rise = ahead.height + car.offset * ahead.bank - height
    return height + along * rise, rise / car.spacing, here.bank + along * (ahead.bank - here.bank)


@helper
def move(car: Array, road: Array, steer: float, torque: float, brake: float, dt: float) -> None:
    here, mass = road[cell(car)[0]], stock.MASS + car.fuel
    cos, sin = math.cos(car.yaw), math.sin(car.yaw)
    progress = (car.forward * cos - car.sideways * sin) / max(0.2, 1 - car.offset * here.curvature)
    leftwards = car.forward * sin + car.sideways * cos
    height, grade, bank = ground(car, road)
    pressure = car.forward * abs(car.forward)
    downforce = car.downforce * max(pressure, 0.0)
    front = stock.FRONT_SHARE * mass * GRAVITY + stock.FRONT_DOWNFORCE * downforce
    rear = (1 - stock.FRONT_SHARE) * mass * GRAVITY + stock.REAR_DOWNFORCE * downforce
    squeeze = stock.SPRINGS * (height - car.height)
    squeeze += stock.DAMPERS * (grade * progress + bank * leftwards - car.climb)
    squeeze = max(squeeze, -front - rear)  # In the air, the springs carry nothing.
    felt = 1 + squeeze / (front + rear)

    turn = steer * stock.STEER_LOCK - car.steer
    car.steer += min(max(turn, -stock.STEER_RATE * dt), stock.STEER_RATE * dt)
    moment = _tyres(car, here, front * felt, rear * felt, torque, brake * car.braking, dt)

    rolling = here.rolling * (front + rear) * felt * min(max(car.forward, -1.0), 1.0)
    ahead = (car.pull - stock.DRAG * pressure - rolling) / mass
    ahead += car.yaw_rate * car.sideways - GRAVITY * (grade * cos + bank * sin)
    aside = car.cornering / mass - car.yaw_rate * car.forward - GRAVITY * (bank * cos - grade * sin)
    car.forward += ahead * dt
    car.sideways += aside * dt
    car.yaw_rate += moment * dt / stock.YAW_INERTIA
    car.climb += squeeze * dt / mass
    car.height += car.climb * dt
    car.offset += leftwards * dt
    car.yaw += (car.yaw_rate - here.curvature * progress) * dt
    _advance(car, progress * dt, dt)


@helper
def meet_walls(car: Array, road: Array) -> None:
    here, cos, sin = road[cell(car)[0]], math.cos(car.yaw), math.sin(car.yaw)
    side = 1.0 if car.offset > 0 else -1.0
    wall = here.left.wall if side > 0 else here.right.wall
    beyond = abs(car.offset) + stock.HALF_WIDTH * abs(cos) + stock.HALF_LENGTH * abs(sin) - wall
    if beyond <= 0:
        return
    car.offset -= side * beyond
    along, into = car.forward * cos - car.sideways * sin, car.forward * sin + car.sideways * cos
    if side * into > 0:
        car.damage += math.floor(_DAMAGE * into * into)
        along -= math.copysign(min(abs(along), _SCRAPE * abs(into)), along)
        into *= -_REBOUND
        car.forward, car.sideways = along * cos + into * sin, into * cos - along * sin


@helper
def _tyres(
    car: Array, here: Array, front: float, rear: float, torque: float, brake: float, dt: float
) -> float:
    """Spin the wheels, leave their total forces in `car`, and give their turning moment."""
    pitch = car.pull * (stock.PITCH_ARM / stock.WHEELBASE)
    roll = car.cornering * (stock.ROLL_ARM / (4 * HALF_AXLE))
    front, rear = (front - pitch) / 2, (rear + pitch) / 2
    overhang = abs(car.offset) + HALF_AXLE > car.width / 2
    left = here.left.friction if overhang and car.offset > 0 else here.friction
    right = here.right.friction if overhang and car.offset < 0 else here.friction
    if abs(car.offset) - HALF_AXLE > car.width / 2:
        left = right = left if car.offset > 0 else right

    a = _front_wheel(car, HALF_AXLE, car.front_left, front - roll, left, brake, dt)
    b = _front_wheel(car, -HALF_AXLE, car.front_right, front + roll, right, brake, dt)
    car.front_left, car.front_right = a[2], b[2]

    c, d = _rear_wheels(car, rear, roll, left, right, torque, brake, dt)
    car.pull, car.cornering = a[0] + b[0] + c[0] + d[0], a[1] + b[1] + c[1] + d[1]
    turning = TO_FRONT * (a[1] + b[1]) - TO_REAR * (c[1] + d[1])
    return turning + HALF_AXLE * (b[0] + d[0] - a[0] - c[0])


@helper
def _rear_wheels(
    car: Array,
    load: float,
    roll: float,
    left: float,
    right: float,
    torque: float,
    brake: float,
    dt: float,
) -> tuple[tuple[float, float], tuple[float, float]]:
    """The differential lets their speeds differ a little, and less the more torque it carries."""
    aside, swing = car.sideways - car.yaw_rate * TO_REAR, car.yaw_rate * HALF_AXLE
    a = contact(car.forward - swing, aside, car.rear_left, load - roll, left * car.rear_grip)
    b = contact(car.forward + swing, aside, car.rear_right, load + roll, right * car.rear_grip)
    brake *= stock.REAR_BRAKE
    first = spun(car.rear_left, a, torque / 2, brake, dt)
    second = spun(car.rear_right, b, torque / 2, brake, dt)
    locking = torque / (stock.LOCKING_DRIVE if torque > 0 else -stock.LOCKING_OVERRUN)
    allowed = stock.DIFFERENTIAL_SLIP * max(0.0, 1 - locking) * abs(first + second)
    excess = first - second - min(max(first - second, -allowed), allowed)
    share = inertia(b, dt) / (inertia(a, dt) + inertia(b, dt))
    first, second = first - share * excess, second + (1 - share) * excess
    forces = settled(a, first - car.rear_left, dt), settled(b, second - car.rear_right, dt)
    car.rear_left, car.rear_right = first, second
    return forces


@helper
def _front_wheel(
    car: Array, leftwards: float, spin: float, load: float, friction: float, brake: float, dt: float
) -> tuple[float, float, float]:
    """Its forces in the car's frame, and its new spin."""
    angle = car.steer
    if angle * leftwards < 0:
        angle /= 1 + _OUTER_WHEEL_LAG * abs(angle)
    cos, sin = 1 - angle * angle / 2, angle * (1 - angle * angle / 6)
    x, y = car.forward - car.yaw_rate * leftwards, car.sideways + car.yaw_rate * TO_FRONT
    tyre = contact(x * cos + y * sin, y * cos - x * sin, spin, load, friction * car.front_grip)
    new_spin = spun(spin, tyre, 0.0, brake * stock.FRONT_BRAKE, dt)
    along, across = settled(tyre, new_spin - spin, dt)
    return along * cos - across * sin, along * sin + across * cos, new_spin


@helper
def _advance(car: Array, metres: float, dt: float) -> None:
    """The first crossing of the line, from the grid behind it, ends no lap."""
    car.distance += metres
    car.raced += metres
    car.lap_time += dt
    if car.distance >= car.length:
        car.distance -= car.length
        car.laps += 1
        if car.laps > car.most_laps:
            car.most_laps, since = car.laps, dt * car.distance / metres
            car.last_lap, car.lap_time = car.lap_time - since, since
    elif car.distance < 0:
        car.distance += car.length
        car.laps -= 1
