"""When a walk takes a step, and when it starts again: hill climbing and annealing, as rules."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from gumption.core.draws import uniform
from gumption.core.errors import InputError
from gumption.core.kernels import Array, kernel
from gumption.core.settings import Count, Natural, Positive
from gumption.optimize.genes import REAL
from gumption.optimize.moves import decades_after

_NEVER = 2**62
_FIRST_ACCEPTANCE, _LAST_ACCEPTANCE = 0.15, 0.0005

_WALK = np.dtype(
    [
        ("value", np.float64),  # Of the current point. Infinite before a start or a restart.
        ("decades", np.float64),
        ("steepest", np.bool_),
        *((name, np.int64) for name in ("idle", "patience", "restarts_left")),
        *((name, np.int64) for name in ("level_steps", "sideways")),
        ("horizon", np.int64),  # Zero for a climb, which never cools.
        *((name, np.float64) for name in ("temperature", "hot", "cold")),
        ("acceptance", np.float64),  # If above 0, the temperature adapts to give this rate.
        ("climbs", np.int64),
    ],
    align=True,
)


@dataclass(frozen=True)
class HillSettings:
    steepest: bool = False
    sideways: Natural = 100
    restarts: Natural | None = None
    patience: Count | None = None


@dataclass(frozen=True)
class AnnealSettings:
    hot: Positive | None = None
    cold: Positive | None = None

    def __post_init__(self) -> None:
        if (self.hot is None) != (self.cold is None):
            raise InputError("Give both temperatures, hot and cold, or neither.")


def new_walk(rules: HillSettings | AnnealSettings, genes: Array, horizon: int) -> Any:
    """A record that kernels change in place."""
    fields = {"value": math.inf, "patience": _NEVER, "sideways": _NEVER, "restarts_left": _NEVER}
    if isinstance(rules, AnnealSettings):
        fields |= {"horizon": horizon, "hot": rules.hot or 0, "cold": rules.cold or 0}
    else:
        # Random looks can miss a neighbour, and a real number's are never the same twice.
        thoroughness = 30 if (genes["kind"] == REAL).any() else 1 if rules.steepest else 3
        fields["patience"] = rules.patience or thoroughness * genes["moves"].sum()
        fields["restarts_left"] = _NEVER if rules.restarts is None else rules.restarts
        fields |= {"steepest": rules.steepest, "sideways": rules.sideways}
    return np.array([tuple(fields.get(name, 0) for name in _WALK.names or ())], _WALK)[0]


@kernel
def follow_schedule(walk: Array, evaluations: int, elapsed_share: float, slots: int) -> None:
    walk.decades = decades_after(evaluations, slots)
    if walk.horizon:
        done = min(1.0, max(elapsed_share, evaluations / walk.horizon))
        walk.decades *= done
        if walk.hot:
            walk.temperature = walk.hot * (walk.cold / walk.hot) ** done
        else:
            walk.acceptance = _FIRST_ACCEPTANCE * (_LAST_ACCEPTANCE / _FIRST_ACCEPTANCE) ** done


@kernel
def judge(walk: Array, change: float, looks: int, random: Array) -> bool:
    """Whether to take a step. After too many looks with none, the walk is marked for a restart."""
    if change < 0:
        walk.level_steps, taken = 0, True
    elif change == 0:
        walk.level_steps += 1
        taken = walk.level_steps <= walk.sideways
    else:
        taken = change < math.inf and _climbs(walk, change, random)
    walk.idle = 0 if taken else walk.idle + looks
    if walk.idle >= walk.patience:
        walk.value, walk.idle = math.inf, 0
        walk.restarts_left -= 1
    return bool(taken)


@kernel
def _climbs(walk: Array, rise: float, random: Array) -> bool:
    """Metropolis's rule. Aiming at a rate of acceptance frees it from the units of the cost."""
    if walk.acceptance > 0 and walk.temperature == 0:
        walk.temperature = rise / -math.log(walk.acceptance)
    taken = rise < 20 * walk.temperature and uniform(random) < math.exp(-rise / walk.temperature)
    if walk.acceptance > 0:
        walk.climbs += taken
        gain = 1 / math.sqrt(4 + walk.climbs)
        walk.temperature *= 1 + gain * (walk.acceptance - taken)
    return bool(taken)
