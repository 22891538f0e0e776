"""The algorithms, by name. Each module fits `interface.Algorithm`, and may serve several names."""

import importlib
from typing import TYPE_CHECKING

from gumption.core.errors import InputError, unknown_name
from gumption.rl.codec import Codec
from gumption.rl.layout import Layout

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
    algo = name.strip().lower()
    if algo not in MODULES:
        if "," in algo:
            raise InputError("train takes one algorithm. `gumption compare` takes several.")
        raise unknown_name("algorithm", name, MODULES)
    if algo not in options:
        raise InputError(f"{algo} cannot act in {codec.action_space}. Use {', '.join(options)}.")
    return algo


def import_algorithm(name: str) -> "Algorithm":
    return importlib.import_module(f"{__name__}.{MODULES[name]}")
