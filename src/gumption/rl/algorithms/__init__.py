"""The algorithms, by name. Each module fits `interface.Algorithm`, and may serve several names."""

import importlib
import math
from typing import TYPE_CHECKING

from gumption.core.errors import InputError, unknown_name
from gumption.rl.codec import Codec
from gumption.rl.layout import Layout
from gumption.rl.tabular.settings import LEARNERS, PLANNERS
from gumption.rl.tabular.table import MAX_CELLS, cell_count

if TYPE_CHECKING:
    from gumption.rl.algorithms.interface import Algorithm

MODULES = {
    "dqn": "dqn",
    "pqn": "pqn",
    "sac": "sac",
    "td3": "td3",
    "ddpg": "td3",
    "ppo": "policy_gradient",
    "a2c": "policy_gradient",
    "reinforce": "policy_gradient",
}
TABULAR = (*LEARNERS, *PLANNERS)
_SPELLINGS = {"qlearning": "q-learning", "monte-carlo": "mc"}


def fitting(layout: Layout) -> list[str]:
    """The algorithms that can act in this layout, with the default first."""
    general = ["ppo", "a2c", "reinforce"]
    if len(layout.choices) == 1:
        return ["dqn", "pqn", *general]
    continuous = [] if layout.choices else ["sac", "td3", "ddpg"]
    return general + continuous if layout.picture else continuous + general


def choose(name: str | None, codec: Codec) -> str:
    options = fitting(codec.layout)
    if name is None:
        return options[0]
    algo = name.strip().lower().replace("_", "-")
    if (algo := _SPELLINGS.get(algo, algo)) in TABULAR:
        if (cells := cell_count(codec)) > MAX_CELLS:
            size = f"would need {cells:.3g}" if cells < math.inf else "are not discrete"
            raise InputError(
                f"{algo} keeps a table of up to {MAX_CELLS:,} values. The spaces "
                f"{codec.observation_space} and {codec.action_space} {size}. "
                f"Use {', '.join(options)}."
            )
        return algo
    if algo not in MODULES:
        if "," in algo:
            raise InputError("train takes one algorithm. `gumption compare` takes several.")
        raise unknown_name("algorithm", name, [*MODULES, *TABULAR])
    if algo not in options:
        raise InputError(f"{algo} cannot act in {codec.action_space}. Use {', '.join(options)}.")
    return algo


def import_algorithm(name: str) -> Algorithm:
    return importlib.import_module(f"{__name__}.{MODULES[name]}")
