"""Agents that learn, plan and perceive."""

from typing import TYPE_CHECKING

from gumption.core.errors import GumptionError, InputError
from gumption.core.lazy import lazy_attributes, when_imported
from gumption.core.version import __version__
from gumption.rl.registry import register

if TYPE_CHECKING:
    from gumption import fairness, optimize, racing, rescue, solve, study, vision
    from gumption.core.run_folder import runs
    from gumption.rl.agent_file import load
    from gumption.rl.blackjack.study import blackjack
    from gumption.rl.comparison import compare
    from gumption.rl.evaluation import evaluate
    from gumption.rl.export import export
    from gumption.rl.imitation import clone
    from gumption.rl.mdps.solving import mdp
    from gumption.rl.plotting import plot
    from gumption.rl.training import train
    from gumption.rl.tuning.tuning import tune
    from gumption.rl.watching import watch

__all__ = [
    "GumptionError",
    "InputError",
    "__version__",
    "blackjack",
    "clone",
    "compare",
    "evaluate",
    "export",
    "fairness",
    "load",
    "mdp",
    "optimize",
    "plot",
    "racing",
    "rescue",
    "runs",
    "solve",
    "study",
    "train",
    "tune",
    "vision",
    "watch",
]

__getattr__ = lazy_attributes(
    __name__,
    blackjack="rl.blackjack.study",
    clone="rl.imitation",
    compare="rl.comparison",
    evaluate="rl.evaluation",
    export="rl.export",
    fairness="fairness",
    load="rl.agent_file",
    mdp="rl.mdps.solving",
    optimize="optimize",
    plot="rl.plotting",
    racing="racing",
    rescue="rescue",
    runs="core.run_folder",
    solve="solve",
    study="study",
    train="rl.training",
    tune="rl.tuning.tuning",
    vision="vision",
    watch="rl.watching",
)
when_imported("gymnasium", register)


def __dir__() -> list[str]:
    return __all__
