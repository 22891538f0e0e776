"""`gumption rescue triage --evaluate`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gumption.core.commands import command_line, name_of
from gumption.core.errors import InputError
from gumption.core.interrupts import deferred_interrupt
from gumption.core.report import Report, Reported, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least
from gumption.core.text import Progress, aligned
from gumption.rescue.triage.evidence import Evidence, evidence_chart, signed, weigh
from gumption.rescue.triage.incidents import FINDS
from gumption.rescue.triage.model import DISCLAIMER, load_policy
from gumption.rescue.triage.people import ON_THE_BODY, SENSORS

_OUTAGES = ((), *((name,) for name in SENSORS), ON_THE_BODY)
_INCIDENTS, _MOST_INCIDENTS = 4000, 100_000


@dataclass(frozen=True, repr=False)
class TriageTrials(Reported):
    incidents: int
    outages: Sequence[Evidence]
    """The first has no dead sensor."""
    run: Path

    @property
    def is_whole(self) -> bool:
        return len(self.outages) == len(_OUTAGES)

    @property
    def verdict(self) -> str:
        whole, single = self.outages[0], [each for each in self.outages if len(each.dead) == 1]
        return (
            f"In {self.incidents:,} simulated incidents with {FINDS} people each, the policy saves "
            f"{signed(whole.over_first_come)} lives an incident over first-come, and "
            f"{signed(whole.over_rule)} over a tuned threshold rule. With one sensor dead, it is "
            f"clearly ahead of both in {sum(each.beats_both for each in single)} of {len(single)} "
            f"cases.{'' if self.is_whole else ' Stopped early.'} {DISCLAIMER}"
        )

    def lines(self) -> list[str]:
        return [aligned([each.row() for each in self.outages]), self.verdict]

    def to_json(self) -> dict[str, Any]:
        return {
            "status": "finished" if self.is_whole else "interrupted",
            "disclaimer": DISCLAIMER,
            "incidents": self.incidents,
            "outages": [each.to_json() for each in self.outages],
            "run": str(self.run),
        }


def evaluate_triage(
    model: str | Path | None = None,
    *,
    episodes: int | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    progress: Progress = lambda line: None,
) -> TriageTrials:
    """Beside first-come and a tuned rule in `episodes` simulated incidents, for each outage."""
    check_at_least(episodes=(episodes, 2), seed=(seed, 0))
    agent, incidents = load_policy(model), episodes or _INCIDENTS
    if incidents > _MOST_INCIDENTS:
        raise InputError(f"--episodes can be {_MOST_INCIDENTS:,} at most. Use several seeds.")
    command = command_line(
        "rescue triage", evaluate=True, model=model, episodes=episodes, seed=seed
    )
    name, settings = name_of(model, "policy"), {"command": command}
    run = RunFolder.create(out, "rescue-triage", name, seed or 0, settings)
    outages, tuning = [], incidents // 2
    with deferred_interrupt() as interrupted:
        for number, dead in enumerate(_OUTAGES, 1):
            progress(f"Tuning the rule for outage {number} of {len(_OUTAGES)}")
            outages.append(weigh(agent, dead, incidents, tuning, seed or 0))
            if interrupted.is_set():
                break
    result, rows = TriageTrials(incidents, outages, run.path), [each.row() for each in outages]
    cells = [(*row.values(), "" if place else DISCLAIMER) for place, row in enumerate(rows)]
    run.write_table("lives-saved", (*rows[0], "disclaimer"), cells)
    method = (
        "One policy serves every outage. The rule has four thresholds on each side of each sensor, "
        f"and is tuned afresh for each outage on {tuning:,} other incidents. Intervals are 95%, "
        "of differences within an incident. The oracle knows each person's true risk."
    )
    sections = [
        Section("Lives saved in an incident", method, evidence_chart(outages), wide=True),
        Section("In figures", rows=rows),
    ]
    headline = {
        "Over first-come": f"{outages[0].over_first_come.mean:+.2f}",
        "Over the tuned rule": f"{outages[0].over_rule.mean:+.2f}",
    }
    write_report(run, Report("Triage in simulation", result.verdict, headline, sections, command))
    run.finish(result.to_json())
    return result
