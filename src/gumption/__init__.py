"""Agents that learn, plan and perceive."""

import importlib
from typing import TYPE_CHECKING

from gumption.core.errors import GumptionError, InputError
from gumption.core.version import __version__

if TYPE_CHECKING:
    from gumption.core.run_folder import runs
    from gumption.rl.agent_file import load
    from gumption.rl.comparison import compare
    from gumption.rl.evaluation import evaluate
    from gumption.rl.export import export
    from gumption.rl.training import train
    from gumption.rl.watching import watch

__all__ = [
    "GumptionError",
    "InputError",
    "__version__",
    "compare",
    "evaluate",
    "export",
    "load",
    "runs",
    "train",
    "watch",
]

# Each is imported on first use, so that a command loads only what it needs.
_HOMES = {
    "compare": "rl.comparison",
    "evaluate": "rl.evaluation",
    "export": "rl.export",
    "load": "rl.agent_file",
    "runs": "core.run_folder",
    "train": "rl.training",
    "watch": "rl.watching",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'gumption' has no attribute {name!r}")
    return getattr(importlib.import_module(f"gumption.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
