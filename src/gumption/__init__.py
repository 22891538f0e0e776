"""Agents that learn, plan and perceive."""

import importlib
from typing import TYPE_CHECKING

from gumption.core.errors import GumptionError, InputError
from gumption.core.version import __version__

if TYPE_CHECKING:
    from gumption import optimize, solve
    from gumption.core.run_folder import runs
    from gumption.rl.agent_file import load
    from gumption.rl.comparison import compare
    from gumption.rl.evaluation import evaluate
    from gumption.rl.export import export
    from gumption.rl.plotting import plot
    from gumption.rl.training import train
    from gumption.rl.tuning.tuning import tune
    from gumption.rl.watching import watch

__all__ = [
    "GumptionError",
    "InputError",
    "__version__",
    "compare",
    "evaluate",
    "export",
    "load",
    "optimize",
    "plot",
    "runs",
    "solve",
    "train",
    "tune",
    "watch",
]

# Each is imported on first use, so that a command loads only what it needs.
_HOMES = {
    "compare": "rl.comparison",
    "evaluate": "rl.evaluation",
    "export": "rl.export",
    "load": "rl.agent_file",
    "plot": "rl.plotting",
    "runs": "core.run_folder",
    "train": "rl.training",
    "tune": "rl.tuning.tuning",
    "watch": "rl.watching",
}


def __getattr__(name: str) -> object:
    if name in ("optimize", "solve"):
        return importlib.import_module(f"gumption.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'gumption' has no attribute {name!r}")
    return getattr(importlib.import_module(f"gumption.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
