"""The algorithms, by name. Each is one module that fits `interface.Algorithm`."""

import importlib

from gymnasium.spaces import Box, Discrete

from gumption.core.errors import InputError, unknown_name
from gumption.rl.algorithms.interface import Algorithm
from gumption.rl.spaces import Space

ACTION_SPACES: dict[str, tuple[type[Space], ...]] = {"dqn": (Discrete,), "sac": (Box,)}
"""The first that fits an action space is its default."""


def choose(name: str | None, action_space: Space) -> str:
    fitting = [algo for algo, kinds in ACTION_SPACES.items() if isinstance(action_space, kinds)]
    if name is None:
        return fitting[0]
    algo = name.strip().lower()
    if algo not in ACTION_SPACES:
        raise unknown_name("algorithm", name, ACTION_SPACES)
    if algo not in fitting:
        raise InputError(f"{algo} cannot act in {action_space}. Use {' or '.join(fitting)}.")
    return algo


def import_algorithm(name: str) -> Algorithm:
    return importlib.import_module(f"{__name__}.{name}")
