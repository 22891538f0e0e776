"""When training stops."""

import math
from dataclasses import dataclass
from typing import Literal

from gumption.core.errors import InputError
from gumption.core.settings import check_at_least, check_seconds, is_finite

Status = Literal["solved", "budget", "plateau", "converged", "interrupted"]

DEFAULT_STEPS = 1_000_000


@dataclass(frozen=True)
class Budget:
    """As the user gave it."""

    steps: int | None = None
    seconds: float | None = None
    until: float | None = None
    episodes: int | None = None

    def __post_init__(self) -> None:
        check_at_least(steps=(self.steps, 1), episodes=(self.episodes, 1))
        check_seconds(self.seconds)
        if self.until is not None and not is_finite(self.until):
            raise InputError(f"--until must be a finite number, not {self.until!r}.")

    @property
    def is_limited(self) -> bool:
        return any((self.steps, self.seconds, self.episodes))


@dataclass(frozen=True)
class Goal:
    steps: float
    episodes: float
    seconds: float
    target: float | None
    """The score that counts as solved."""
    stop_at_target: bool
    stop_on_plateau: bool


def attainable(threshold: float | None, best: float | None) -> float | None:
    """An environment's threshold can lie above its best possible score, as Taxi's does."""
    return threshold if threshold is None or best is None else min(threshold, best - 1e-9)


def set_goal(budget: Budget, threshold: float | None) -> Goal:
    is_limited = budget.is_limited
    target = threshold if budget.until is None else float(budget.until)
    return Goal(
        steps=budget.steps or (math.inf if is_limited else DEFAULT_STEPS),
        episodes=budget.episodes or math.inf,
        seconds=budget.seconds or math.inf,
        target=target,
        stop_at_target=budget.until is not None or (target is not None and not is_limited),
        stop_on_plateau=target is None and not is_limited,
    )
