"""How the explorations went."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gumption.core.report import Reported
from gumption.core.statistics import Score, wilson
from gumption.core.text import aligned
from gumption.rescue.indoors.buildings import CELL
from gumption.rescue.indoors.flights import ENOUGH, Exploration


@dataclass(frozen=True, repr=False)
class Explored(Reported):
    status: str
    by_pilot: Mapping[str, Sequence[Exploration]]
    """Each flew the same buildings. The first is the one that the verdict is of."""
    teaching: str
    """What the network learned from, if one flew."""
    is_generated: bool
    run: Path

    @property
    def explorations(self) -> Sequence[Exploration]:
        return next(iter(self.by_pilot.values()))

    @property
    def success(self) -> Score:
        return _success(self.explorations)

    @property
    def verdict(self) -> str:
        own, rate, pilot = self.explorations, self.success, next(iter(self.by_pilot))
        where = "generated buildings" if self.is_generated else "flights in this plan"
        text = (
            f"In simulation, the {pilot} pilot saw at least {ENOUGH:.0%} of the reachable floor "
            f"with no collision in {sum(each.succeeded for each in own)} of {len(own)} {where} "
            f"(95% interval {rate.low:.0%} to {rate.high:.0%}). {self.teaching}"
        ).strip()
        if not self.is_generated:
            building = own[0].building
            reached, floor = (CELL**2 * it.sum() for it in (building.reachable, ~building.walls))
            text += f" Of the plan's {floor:,.0f} m² of white, it can reach {reached:,.0f}."
        return text + (" Stopped early." if self.status == "interrupted" else "")

    def rows(self) -> list[dict[str, str]]:
        return [
            {
                "Pilot": pilot,
                "Succeeded": f"{figures['succeeded']} of {figures['buildings']}",
                "Collisions": str(figures["collisions"]),
                "Came home": str(figures["came_home"]),
                "Floor seen": f"{figures['floor_seen']:.1%}",
                "Least seen": f"{figures['least_floor_seen']:.1%}",
                "Median flight": f"{figures['median_flight_seconds']:.0f} s",
                "Worst drift": f"{figures['worst_drift_m']:.2f} m",
            }
            for pilot, own in self.by_pilot.items()
            for figures in [_figures(own)]
        ]

    def lines(self) -> list[str]:
        return [aligned(self.rows()), self.verdict]

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "simulated": True,
            **_figures(self.explorations),
            "teaching": self.teaching,
            "pilots": {pilot: _figures(own) for pilot, own in self.by_pilot.items()},
            "run": str(self.run),
        }

    def records(self) -> list[dict[str, object]]:
        return [
            {
                "pilot": pilot,
                "building": number,
                "reachable_m2": round(CELL**2 * int(each.building.reachable.sum()), 1),
                "floor_seen": round(each.share, 4),
                "ending": each.ending,
                "seconds": round(each.seconds, 1),
                "drift_m": round(each.drift, 3),
            }
            for pilot, own in self.by_pilot.items()
            for number, each in enumerate(own, 1)
        ]


def _success(own: Sequence[Exploration]) -> Score:
    score = wilson(sum(each.succeeded for each in own), len(own))
    assert score
    return score


def _figures(own: Sequence[Exploration]) -> dict[str, Any]:
    return {
        "buildings": len(own),
        "succeeded": sum(each.succeeded for each in own),
        "score": asdict(_success(own)),
        "collisions": sum(each.ending == "collision" for each in own),
        "came_home": sum(each.ending == "home" for each in own),
        "floor_seen": float(np.mean([each.share for each in own])),
        "least_floor_seen": min(each.share for each in own),
        "median_flight_seconds": float(np.median([each.seconds for each in own])),
        "worst_drift_m": max(each.drift for each in own),
    }
