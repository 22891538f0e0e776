"""`gumption rescue triage READINGS`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gumption.core.commands import command_line, name_of
from gumption.core.report import Report, Reported, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least
from gumption.core.statistics import Score
from gumption.core.tables import TableSource
from gumption.core.text import aligned
from gumption.rescue.triage.evidence import advice_over_first_come
from gumption.rescue.triage.incidents import FINDS, PRIORITIES
from gumption.rescue.triage.model import (
    DISCLAIMER,
    advised,
    load_policy,
    past_red_lines,
    priorities,
)
from gumption.rescue.triage.people import SENSORS, SPECIFICATIONS, USUAL
from gumption.rescue.triage.reading import Finds, read_finds
from gumption.rl.agent import Agent

_MOST_LINES, _MOST_ROWS = 50, 500
_INCIDENTS = 1000


@dataclass(frozen=True, repr=False, eq=False)
class Ranking(Reported):
    finds: Finds
    priorities: NDArray[np.int64]
    """In the order of the file."""
    reasons: NDArray[np.bool_]
    """By find and sensor: whether that reading is among the main ones that raise the priority."""
    run: Path | None = None

    @cached_property
    def order(self) -> list[int]:
        return list(map(int, self.priorities.argsort(kind="stable")))

    @property
    def dead(self) -> list[str]:
        return _sensors(np.asarray(np.isnan(self.finds.readings).all(axis=0)))

    @property
    def verdict(self) -> str:
        urgent, count = int((self.priorities == 1).sum()), len(self.priorities)
        return (
            f"First in order: {self.finds.names[self.order[0]]}. Priority 1, the most urgent, "
            f"goes to {urgent:,} of {count:,}. {DISCLAIMER}"
        )

    @property
    def notes(self) -> list[str]:
        live = [(name, SPECIFICATIONS[name]) for name in SENSORS if name not in self.dead]
        read = "; ".join(f"{name} ({each.meaning}, {each.unit})" for name, each in live)
        notes = [f"Read: {read}.", *self.finds.notes]
        if self.dead:
            notes.append(f"No readings of: {', '.join(self.dead)}.")
        if self.finds.others:
            notes.append(f"Not used: {', '.join(self.finds.others):.200}.")
        return notes

    def records(self, most: int | None = None) -> list[dict[str, Any]]:
        is_missing = np.isnan(self.finds.readings)
        return [
            {
                "rank": rank,
                "id": self.finds.names[row],
                "row": row + 1,
                "priority": int(self.priorities[row]),
                "raised_by": _sensors(self.reasons[row]),
                "missing": _sensors(is_missing[row]),
            }
            for rank, row in enumerate(self.order[:most], 1)
        ]

    def table(self, most: int) -> list[dict[str, str]]:
        return [
            {
                "Rank": str(each["rank"]),
                "Find": each["id"],
                "Priority": str(each["priority"]),
                "Raised by": self._reason(each),
                "Missing": ", ".join(name for name in each["missing"] if name not in self.dead),
            }
            for each in self.records(most)
        ]

    def _reason(self, record: Mapping[str, Any]) -> str:
        readings = dict(zip(SENSORS, self.finds.readings[record["row"] - 1], strict=True))
        if record["raised_by"] or record["priority"] == PRIORITIES:
            return ", ".join(f"{name} {readings[name]:,.6g}" for name in record["raised_by"])
        return "no readings" if len(record["missing"]) == len(SENSORS) else "no one reading alone"

    def lines(self) -> list[str]:
        more = len(self.priorities) - _MOST_LINES
        rest = [f"… and {more:,} more, in ranking.csv."] if more > 0 else []
        return [aligned(self.table(_MOST_LINES)), *rest, *self.notes, self.verdict]

    def to_json(self) -> dict[str, Any]:
        return {
            "status": "ranked",
            "disclaimer": DISCLAIMER,
            "finds": self.records(),
            "notes": self.notes,
            "run": self.run and str(self.run),
        }


def rank_finds(
    readings: TableSource,
    model: str | Path | None = None,
    *,
    read: Mapping[str, object] | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    report: bool = True,
) -> Ranking:
    """A priority from 1 to 5 for each row. This is advice, and is not clinically validated.

    `model` is a run of `gumption/Triage-v0`. `seed` is of the report's simulated incidents.
    """
    check_at_least(seed=(seed, 0))
    agent, finds = load_policy(model), read_finds(readings, read)
    ranking = _ranked(finds, agent)
    command = command_line("rescue triage", readings, model=model, read=read, seed=seed)
    name, settings = name_of(readings, "finds"), {"command": command}
    run = RunFolder.create(out, "rescue-triage", name, seed or 0, settings)
    ranking = replace(ranking, run=run.path)
    _write_table(run, ranking)
    run = run.finish(ranking.to_json())
    if report:
        gain = advice_over_first_come(agent, ranking.dead, _INCIDENTS, seed or 0)
        write_report(run, _report(name, ranking, gain, command))
    return ranking


def _ranked(finds: Finds, agent: Agent) -> Ranking:
    calm = np.where(np.isnan(finds.readings), np.nan, USUAL)[:, None]
    alone = np.where(np.eye(len(SENSORS), dtype=bool), finds.readings[:, None], calm)
    lifts = priorities(calm, agent) - priorities(alone, agent)
    raises = (lifts > 0) & (2 * lifts >= lifts.max(axis=1, keepdims=True))
    return Ranking(finds, advised(finds.readings, agent), raises | past_red_lines(finds.readings))


def _sensors(chosen: NDArray[np.bool_]) -> list[str]:
    return [name for name, is_chosen in zip(SENSORS, chosen.tolist(), strict=True) if is_chosen]


def _write_table(run: RunFolder, ranking: Ranking) -> None:
    finds, header = ranking.finds, ("rank", "id", "priority", "raised_by", *SENSORS)
    rows = (
        (
            *(each[key] for key in header[:3]),
            " ".join(each["raised_by"]),
            *("" if math.isnan(value) else value for value in finds.readings[row].tolist()),
            *(cells[row] for cells in finds.others.values()),
            DISCLAIMER if each["rank"] == 1 else "",
        )
        for row, each in zip(ranking.order, ranking.records(), strict=True)
    )
    carried = (f"{name} (given)" if name.lower() in header else name for name in finds.others)
    run.write_table("ranking", (*header, *carried, "disclaimer"), rows)


def _report(name: str, ranking: Ranking, gain: Score, command: str) -> Report:
    counts = np.bincount(ranking.priorities, minlength=6)[1:]
    order = (
        "Within a priority, finds keep the order of the file. A reading is named if it alone, "
        "among usual ones, raises the priority, and at least half as far as any other. Whatever "
        "the policy says, priority 1 goes to a find with no readings, with under 6 breaths a "
        "minute, or with skin above 40 °C."
    )
    trial = (
        f"In {_INCIDENTS:,} simulated incidents with {FINDS} people and the same sensors as this "
        f"list, this advice saves {gain.mean:.2f} more lives an incident than first-come (95% "
        f"interval {gain.low:.2f} to {gain.high:.2f}). That says nothing about real people. "
        "--evaluate also compares the policy with a tuned rule."
    )
    sections = [
        Section("The order of rescue", order, rows=ranking.table(_MOST_ROWS)),
        Section("How the file was read", points=ranking.notes),
        Section("In simulation", trial),
    ]
    headline = {f"Priority {level}": f"{count:,}" for level, count in enumerate(counts, 1)}
    return Report(f"Triage of {name}", ranking.verdict, headline, sections, command)
