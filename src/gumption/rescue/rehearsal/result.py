"""What `gumption rescue simulate` gives back."""

from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gumption.core.kernels import Array
from gumption.core.report import Reported
from gumption.core.statistics import Score, mean_score
from gumption.core.text import aligned
from gumption.rescue.rehearsal.mission import Mission
from gumption.rescue.triage.model import DISCLAIMER

STAGES = ("found", "informed", "reached")


@dataclass(frozen=True, eq=False)
class Rehearsals(Reported):
    status: str
    missions: list[Mission]
    run: Path

    def minutes(self, stage: str) -> Array:
        """By rehearsal and survivor. Infinite where it never came."""
        return np.array([[getattr(s, stage) / 60 for s in m.survivors] for m in self.missions])

    def share(self, stage: str, by: float = np.inf) -> Score:
        """Survivors of one rehearsal share its weather, so the rehearsals are the samples."""
        score = mean_score((self.minutes(stage) < by).mean(axis=1))
        return Score(score.mean, max(score.low, 0), min(score.high, 1))

    def time_to(self, stage: str) -> Score | None:
        """The mean, among those for whom it came."""
        means = [own[own < np.inf].mean() for own in self.minutes(stage) if own.min() < np.inf]
        return mean_score(means) if len(means) > 1 else None

    @property
    def happenings(self) -> dict[str, float]:
        counts = Counter(event.what for mission in self.missions for event in mission.events)
        return {what: count / len(self.missions) for what, count in counts.most_common()}

    @property
    def answer(self) -> str:
        found = self.share("found")
        answer = (
            f"In {len(self.missions)} simulated missions, {found.mean:.0%} of survivors were found "
            f"(95% interval {found.low:.0%} to {found.high:.0%})."
        )
        if (informed := self.time_to("informed")) and (reached := self.time_to("reached")):
            answer += (
                f" On average the base knew after {informed.mean:.0f} minutes, and a team reached "
                f"them after {reached.mean:.0f}."
            )
        return answer

    def rows(self) -> list[dict[str, str]]:
        def timing(time: Score | None) -> str:
            return f"{time.mean:.1f} ({time.low:.1f} to {time.high:.1f})" if time else "–"

        return [
            {
                "Survivors": stage,
                "Share (95% interval)": "{:.0%} ({:.0%} to {:.0%})".format(
                    *vars(self.share(stage)).values()
                ),
                "Minutes (95% interval)": timing(self.time_to(stage)),
            }
            for stage in STAGES
        ]

    def lines(self) -> list[str]:
        return [aligned(self.rows()), "", self.answer, DISCLAIMER]

    def to_json(self) -> dict[str, Any]:
        stages = {
            stage: {
                "share": asdict(self.share(stage)),
                "minutes": (t := self.time_to(stage)) and asdict(t),
            }
            for stage in STAGES
        }
        facts = {"events": self.happenings, "disclaimer": DISCLAIMER, "run": str(self.run)}
        return {"status": self.status, "rehearsals": len(self.missions), **stages, **facts}
