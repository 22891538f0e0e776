"""Downhill in a potential field, with random walks out of hollows (Barraquand and Latombe 1991).

The goal attracts, and walls within `reach` repel (Khatib 1986).
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gumption.core.draws import stream, uniform
from gumption.core.kernels import Array, helper, kernel
from gumption.solve.budgets import Budget, LimitError
from gumption.solve.motion.network import Finding, shortcut
from gumption.solve.motion.scene import Scene
from gumption.solve.motion.walls import Walls, are_clear, is_clear, room_at

_MOST_STEPS, _STEPS_DRAWN, _LONGEST_DESCENT = 2_000_000, 20_000, 10_000
_DIRECTIONS, _STEPS_IN_REACH, _LONGEST_WALK = 32, 4, 4096


class Field(NamedTuple):
    walls: Walls
    x: float
    y: float
    """The goal."""
    reach: float


def plan(
    scene: Scene, start: Array, goal: Array, budget: Budget, limit: int | None, seed: int
) -> Finding:
    field = Field(scene.walls, goal[0], goal[1], min(scene.size / 25, scene.walls.side / 2))
    random, room = stream(seed), np.empty((_LONGEST_DESCENT, 2))
    trail, steps, lowest, failures = [start[None]], 0, math.inf, 0
    while True:
        descent = room[: _descend(field, trail[-1][-1], room)].copy()
        if (left := math.dist(descent[-1], goal)) == 0:
            break
        # Short walks leave small hollows. The longer it is stuck, the longer a walk may be.
        failures, lowest = 1 if left < lowest - field.reach else failures + 1, min(left, lowest)
        flights = int(min(4 * failures**2, _LONGEST_WALK) ** uniform(random)) + 1
        _walk(field, scene.size, random, descent[-1], room[:flights])
        trail += [descent, room[:flights].copy()]
        if (steps := steps + len(descent) + flights) >= (limit or _MOST_STEPS):
            raise LimitError("--limit")
        budget.check(f"potential: {steps:,} steps")
    wandering = np.vstack(trail)
    drawn = np.vstack([wandering, descent])[-_STEPS_DRAWN:]
    way = np.vstack([shortcut(partial(are_clear, scene.walls), wandering), descent])
    return Finding(way, np.stack([drawn[:-1], drawn[1:]], axis=1))


@helper
def height(field: Field, x: float, y: float) -> float:
    """Its slope is 1 towards the goal, and as much again away from a wall at half the reach."""
    room = max(room_at(field.walls, x, y, field.reach) / field.reach, 1e-9)
    return math.hypot(x - field.x, y - field.y) + field.reach / 8 * (1 / room - 1) ** 2


@kernel
def _descend(field: Field, start: Array, trail: Array) -> int:
    """To a hollow or to the goal. It returns how many points it wrote."""
    x, y = start[0], start[1]
    step, level = field.reach / _STEPS_IN_REACH, height(field, x, y)
    for count in range(1, len(trail)):
        trail[count - 1, 0], trail[count - 1, 1] = x, y
        is_near = math.hypot(x - field.x, y - field.y) <= field.reach
        if is_near and is_clear(field.walls, x, y, field.x, field.y):
            trail[count, 0], trail[count, 1] = field.x, field.y
            return count + 1
        best, bearing = (level, x, y), math.atan2(field.y - y, field.x - x)
        for turn in range(_DIRECTIONS):
            to_x, to_y = _ahead(x, y, bearing + turn * 2 * math.pi / _DIRECTIONS, step)
            if is_clear(field.walls, x, y, to_x, to_y):
                there = height(field, to_x, to_y)
                best = (there, to_x, to_y) if there < best[0] else best
        if best[0] > level - step / 100:
            break
        level, x, y = best
    return count


@kernel
def _walk(field: Field, size: float, random: Array, start: Array, trail: Array) -> None:
    """Straight flights of all lengths, which find a door sooner than small steps do."""
    x, y = start[0], start[1]
    for flight in range(len(trail)):
        length = field.reach / 2 * (size / field.reach) ** uniform(random)
        bearing = 2 * math.pi * uniform(random)
        for _ in range(12):
            to_x, to_y = _ahead(x, y, bearing, length)
            if is_clear(field.walls, x, y, to_x, to_y):
                x, y = to_x, to_y
                break
            length /= 2
        trail[flight, 0], trail[flight, 1] = x, y


@helper
def _ahead(x: float, y: float, bearing: float, length: float) -> Any:
    return x + length * math.cos(bearing), y + length * math.sin(bearing)
