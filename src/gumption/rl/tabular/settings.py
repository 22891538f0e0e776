"""The settings of the tabular learners and planners. `docs/tabular.md` explains each."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge, Interval

from gumption.core.errors import InputError
from gumption.core.settings import Count, Fraction, Positive, override

LEARNERS = ("q-learning", "sarsa", "mc")
PLANNERS = ("value-iteration", "q-value-iteration", "policy-iteration")

_NUMBER = r"(\d[\d_]*\.?\d*(?:e[-+]?\d+)?)"
_FADING = re.compile(rf"(?:e\^|e\*\*|exp)[({{]?-k/{_NUMBER}[)}}]?")


@dataclass(frozen=True, kw_only=True)
class LearnerSettings:
    gamma: Fraction = 0.99
    epsilon: float | str = 0.1
    learning_rate: Annotated[float, Interval(gt=0, le=1)] | None = None
    forgetting: Annotated[float, Ge(1)] | None = None
    initial_value: float = 0.0
    exploring_starts: bool = False
    first_visit: bool = True
    masks: bool = True

    def __post_init__(self) -> None:
        self.schedule()

    def schedule(self) -> tuple[float, float, bool]:
        """ε in episode k is `first * exp(-k / fading)`, divided by k if the last is true."""
        text = str(self.epsilon).lower().replace(" ", "").replace("−", "-")
        if text == "1/k":
            return 1.0, math.inf, True
        if (fading := _FADING.fullmatch(text)) and float(fading[1]) > 0:
            return 1.0, float(fading[1]), False
        if re.fullmatch(_NUMBER, text) and float(text) <= 1:
            return float(text), math.inf, False
        raise InputError("epsilon is a number from 0 to 1, 1/k, or as in exp(-k/1000)")


@dataclass(frozen=True, kw_only=True)
class PlannerSettings:
    gamma: Fraction = 0.99
    tolerance: Positive = 1e-9
    max_iterations: Count = 100_000
    masks: bool = True


TabularSettings = LearnerSettings | PlannerSettings


def tabular_settings(
    algo: str, episode_limit: int, changes: Mapping[str, object]
) -> TabularSettings:
    # Short episodes need no discount. On long ones it keeps a policy from dawdling to the limit.
    gamma = 1.0 if episode_limit <= 20 else 0.99
    defaults = LearnerSettings(gamma=gamma) if algo in LEARNERS else PlannerSettings(gamma=gamma)
    return override(defaults, changes, "setting")
