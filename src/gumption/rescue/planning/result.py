"""What `gumption rescue plan` gives back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gumption.core.report import Reported
from gumption.core.text import aligned
from gumption.rescue.planning.planner import Flights, Outcome
from gumption.rescue.scenarios.scenario import Scenario

CAUTION = (
    "No plan from Gumption has been flown. Heights are above the take-off point and ignore "
    "terrain, so check each file in your ground station first."
)


@dataclass(frozen=True, eq=False)
class Plan(Reported):
    scenario: Scenario
    outcome: Outcome
    plan_files: list[Path]
    """One for each of the sorties."""
    assumed_base: bool
    run: Path

    @property
    def coverage(self) -> float:
        return self.outcome.best.coverage

    @property
    def minutes(self) -> float:
        return self.outcome.best.score.minutes

    @property
    def answer(self) -> str:
        scenario, best = self.scenario, self.outcome.best
        drones = len({sortie.drone for sortie in best.sorties})
        twice = " twice" * (best.candidate.scheduler.orders.redundancy > 1)
        answer = (
            f"{drones} drone{'s see' if drones > 1 else ' sees'} {self.coverage:.1%} of "
            f"{scenario.area.area / 1e6:,.3g} km²{twice} in {self.minutes:,.0f} minutes, on "
            f"{len(best.sorties)} batter{'ies' if len(best.sorties) > 1 else 'y'}. The base can "
            f"expect news after {best.score.inform:,.0f} minutes, and drones have a link to it "
            f"for {best.score.connected:.0%} of their time in the air."
        )
        if self.assumed_base:
            place = scenario.frame.spelled(scenario.stations[0].at(0))
            answer += f" No base was given, so it is at {place}; set it with --base."
        return answer

    def comparison(self) -> list[dict[str, str]]:
        return [
            {
                "Plan": name,
                "Find, min": f"{flights.score.find:,.1f}",
                "Inform, min": f"{flights.score.inform:,.1f}",
                "Connected": f"{flights.score.connected:.0%}",
                "Chance covered": f"{flights.score.chance:.1%}",
                "Area covered": f"{flights.coverage:.1%}",
                "Ends, min": f"{flights.score.minutes:,.0f}",
            }
            for name, flights in self.compared.items()
        ]

    @property
    def compared(self) -> dict[str, Flights]:
        best, patterns = self.outcome.best, self.outcome.patterns
        return {"this plan": best} | {f.candidate.name: f for f in patterns if f is not best}

    def lines(self) -> list[str]:
        files = f"Mission files: {self.plan_files[0].parent}"
        return [aligned(self.comparison()), "", self.answer, CAUTION, files]

    def to_json(self) -> dict[str, Any]:
        best, fleet = self.outcome.best, self.scenario.fleet
        sorties = [
            {
                "drone": fleet.drones[sortie.drone].name,
                "start": round(sortie.start / 60, 2),
                "minutes": round((sortie.end - sortie.start) / 60, 2),
                "altitude_m": sortie.altitude,
                "relay": bool(sortie.holds.any()),
                "plan_file": str(file),
                "waypoints_file": str(file.with_suffix(".waypoints")),
            }
            for sortie, file in zip(best.sorties, self.plan_files, strict=True)
        ]
        return {
            "status": "gaps" if len(best.candidate.unflown) else "planned",
            "algo": best.candidate.name,
            "coverage": best.coverage,
            "swath_m": fleet.swath,
            **best.score._asdict(),
            "patterns": {f.candidate.name: f.score._asdict() for f in self.outcome.patterns},
            "sorties": sorties,
            "caution": CAUTION,
            "run": str(self.run),
        }
