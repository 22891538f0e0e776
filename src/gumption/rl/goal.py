"""When training stops."""

import math
from dataclasses import dataclass
from typing import Literal

from gumption.core.errors import InputError
from gumption.core.settings import check_at_least, check_seconds, is_finite

Status = Literal["solved", "budget", "plateau", "interrupted"]

DEFAULT_STEPS = 1_000_000


@dataclass(frozen=True)
class Budget:
    """As the user gave it."""

    steps: int | None = None
    seconds: float | None = None
    until: float | None = None

    def __post_init__(self) -> None:
        check_at_least(steps=(self.steps, 1))
        check_seconds(self.seconds)
        if self.until is not None and not is_finite(self.until):
            raise InputError(f"--until must be a finite number, not {self.until!r}.")


@dataclass(frozen=True)
class Goal:
    steps: float
    seconds: float
    target: float | None
    """The score that counts as solved."""
    stop_at_target: bool
    stop_on_plateau: bool


def set_goal(budget: Budget, threshold: float | None) -> Goal:
    is_limited = budget.steps is not None or budget.seconds is not None
    target = threshold if budget.until is None else float(budget.until)
    return Goal(
        steps=budget.steps or (math.inf if is_limited else DEFAULT_STEPS),
        seconds=budget.seconds or math.inf,
        target=target,
        stop_at_target=budget.until is not None or (target is not None and not is_limited),
        stop_on_plateau=target is None and not is_limited,
    )
