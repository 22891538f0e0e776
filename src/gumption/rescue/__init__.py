"""Search and rescue with drones."""

from typing import TYPE_CHECKING

from gumption.core.lazy import lazy_attributes

if TYPE_CHECKING:
    from gumption.rescue.indoors.exploring import explore
    from gumption.rescue.planning.command import plan
    from gumption.rescue.rehearsal.command import simulate
    from gumption.rescue.spotting.evaluating import evaluate_spotter
    from gumption.rescue.spotting.spotter import Spotter
    from gumption.rescue.spotting.spotting import spot
    from gumption.rescue.spotting.training.training import train_spotter
    from gumption.rescue.triage.evaluating import evaluate_triage
    from gumption.rescue.triage.ranking import rank_finds

__all__ = [
    "Spotter",
    "evaluate_spotter",
    "evaluate_triage",
    "explore",
    "plan",
    "rank_finds",
    "simulate",
    "spot",
    "train_spotter",
]

__getattr__ = lazy_attributes(
    __name__,
    explore="indoors.exploring",
    evaluate_spotter="spotting.evaluating",
    spot="spotting.spotting",
    evaluate_triage="triage.evaluating",
    rank_finds="triage.ranking",
    Spotter="spotting.spotter",
    simulate="rehearsal.command",
    plan="planning.command",
    train_spotter="spotting.training.training",
)


def __dir__() -> list[str]:
    return __all__
