"""A policy beside first-come and a tuned rule, on the same fresh simulated incidents."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from gumption.core.figures import BLUE, GREY, ORANGE, Chart, bar_panels
from gumption.core.statistics import Score, mean_score
from gumption.rescue.triage.incidents import Incidents, simulated_incidents
from gumption.rescue.triage.model import advised, priorities
from gumption.rescue.triage.people import ON_THE_BODY
from gumption.rescue.triage.rule import tuned_rule
from gumption.rl.agent import Agent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TUNING, _TESTING = 1, 2  # Streams of random numbers, which training shares with neither.


@dataclass(frozen=True)
class Evidence:
    """Lives expected to be saved in an incident. Differences are paired."""

    dead: tuple[str, ...]
    first_come: Score
    over_first_come: Score
    over_rule: Score
    ceiling: Score
    """Over first-come, for an oracle that knows each person's true risk."""

    @property
    def outage(self) -> str:
        if self.dead == ON_THE_BODY:
            return "all three on the body"
        return ", ".join(self.dead) or "none"

    @property
    def beats_both(self) -> bool:
        return self.over_first_come.low > 0 and self.over_rule.low > 0

    def row(self) -> dict[str, str]:
        return {
            "Dead sensors": self.outage,
            "First-come saves": f"{self.first_come.mean:.2f}",
            "Policy over first-come": signed(self.over_first_come),
            "Policy over tuned rule": signed(self.over_rule),
            "Oracle over first-come": f"{self.ceiling.mean:+.2f}",
        }

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def weigh(agent: Agent, dead: Sequence[str], incidents: int, tuning: int, seed: int) -> Evidence:
    """The rule is tuned for this very outage, on `tuning` other incidents."""
    known, fresh = _drawn(tuning, dead, [seed, _TUNING]), _drawn(incidents, dead, [seed, _TESTING])
    first_come, oracle = map(fresh.lives_saved, (np.zeros_like(fresh.risk), -fresh.risk))
    rule = fresh.lives_saved(tuned_rule(known)(fresh.readings))
    policy = fresh.lives_saved(priorities(fresh.readings, agent))
    differences = first_come, policy - first_come, policy - rule, oracle - first_come
    return Evidence(tuple(dead), *map(mean_score, differences))


def advice_over_first_come(agent: Agent, dead: Sequence[str], incidents: int, seed: int) -> Score:
    fresh = _drawn(incidents, dead, [seed, _TESTING])
    advice = fresh.lives_saved(advised(fresh.readings, agent))
    return mean_score(advice - fresh.lives_saved(np.zeros_like(fresh.risk)))


def _drawn(count: int, dead: Sequence[str], seed: Sequence[int]) -> Incidents:
    return simulated_incidents(count, np.random.default_rng(seed)).without(dead)


def signed(score: Score) -> str:
    return f"{score.mean:+.3f} ({score.low:+.3f} to {score.high:+.3f})"


def evidence_chart(evidence: Sequence[Evidence]) -> Chart:
    def bars(scores: Sequence[Score], colour: str) -> Any:
        def draw(axes: Axes) -> None:
            reach = [score.high - score.mean for score in scores]
            axes.barh(range(len(scores)), [s.mean for s in scores], xerr=reach, color=colour)
            axes.axvline(0, color=GREY, lw=1)

        return draw

    draws = {
        "Lives saved beyond first-come": bars([each.over_first_come for each in evidence], BLUE),
        "Lives saved beyond the tuned rule": bars([each.over_rule for each in evidence], ORANGE),
    }
    return bar_panels("lives-saved", [f"dead: {each.outage}" for each in evidence], draws)
