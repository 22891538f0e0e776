"""When training stops."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from gumption.core.errors import InputError
from gumption.core.settings import check_at_least

Status = Literal["solved", "budget", "plateau", "interrupted"]

DEFAULT_STEPS = 1_000_000


@dataclass(frozen=True)
class Goal:
    steps: float
    seconds: float
    target: float | None
    """The score that counts as solved."""
    stop_at_target: bool
    stop_on_plateau: bool


def set_goal(
    steps: int | None, seconds: float | None, until: float | None, threshold: float | None
) -> Goal:
    check_at_least(steps=(steps, 1))
    if seconds is not None and not (_is_finite(seconds) and seconds > 0):
        raise InputError(f"--seconds must be a number above 0, not {seconds!r}.")
    if until is not None and not _is_finite(until):
        raise InputError(f"--until must be a finite number, not {until!r}.")
    has_budget = steps is not None or seconds is not None
    target = threshold if until is None else float(until)
    return Goal(
        steps=steps or (math.inf if has_budget else DEFAULT_STEPS),
        seconds=seconds or math.inf,
        target=target,
        stop_at_target=until is not None or (target is not None and not has_budget),
        stop_on_plateau=target is None and not has_budget,
    )


def _is_finite(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)
