"""What an audit gives back, in figures and in plain words."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from gumption.core.report import Reported
from gumption.core.statistics import LEVEL, Score
from gumption.core.text import aligned
from gumption.fairness.calibration import Calibration
from gumption.fairness.decisions import UNKNOWN
from gumption.fairness.individuals import Consistency, Proxies
from gumption.fairness.metrics import CRITERIA, RATES, SMALL_SHARE, Breakdown, Group

RATE_NAMES = {
    "selection_rate": "selection rate",
    "tpr": "true-positive rate",
    "fpr": "false-positive rate",
    "precision": "precision",
}
DISCLAIMER = "These figures can go into an audit, and are not a legal one."

_MOST_NAMED = 5


@dataclass(frozen=True, repr=False, kw_only=True)
class Audit(Reported):
    breakdowns: Sequence[Breakdown]
    """One for each column, and then their intersection."""
    decision: str
    truth: str
    """What counts as positive in each, in words."""
    undecided: int
    calibrations: Mapping[str, Calibration]
    gate: Fraction | None
    proxies: Mapping[str, Proxies] = field(default_factory=dict)
    consistency: Consistency | None = None
    run: Path | None = None

    @property
    def groups(self) -> list[dict[str, Any]]:
        return [_describe(each, group) for each in self.breakdowns for group in each.groups]

    @property
    def unknown(self) -> int:
        """Rows that lack a group in any of the columns."""
        return int(
            np.any([each.grouping.codes == UNKNOWN for each in self.breakdowns], axis=0).sum()
        )

    @property
    def passed(self) -> bool:
        """Whether no impact ratio is below `fail_below`."""
        ratios = (group.ratio for each in self.breakdowns for group in each.groups)
        return self.gate is None or all(ratio is None or ratio >= self.gate for ratio in ratios)

    @property
    def verdict(self) -> str:
        wanted = "unwanted" if self.breakdowns[0].adverse else "wanted (--adverse says not)"
        meaning = f"A row is selected where {self.decision}, and that is taken to be {wanted}."
        flagged = [(each, g) for each in self.breakdowns for g in each.groups if g.flagged]
        if self.breakdowns[0].highest.ratio is None:
            return f"Nobody got the favourable decision, so there are no ratios. {meaning}"
        if not flagged:
            return f"No group falls below four fifths of the most favoured one. {meaning}"
        clear = [pair for pair in flagged if pair[1].significant]
        # The one that is most surely low, since the very lowest is often a handful of people.
        each, worst = min(
            clear or flagged, key=lambda pair: (len(pair[0].grouping.by), pair[1].highest_ratio)
        )
        own, best = (percent(group.rates["selection_rate"]) for group in (worst, each.highest))
        return (
            f"By {each.grouping.title}, {worst.name} {'is' if clear else 'may be'} worse off: "
            f"selected at {own}, against {best} for {each.highest.name}, an impact ratio of "
            f"{ratio_text(worst.ratio)}. Groups below four fifths: {len(flagged)}, and beyond "
            f"chance: {len(clear)}. {meaning}"
        )

    @property
    def findings(self) -> list[str]:
        points = [point for each in self.breakdowns for point in self._findings_for(each)]
        if self.consistency:
            points.append(
                f"Similar rows get the same decision {percent(self.consistency.agreement)} of the "
                f"time, where chance gives {self.consistency.by_chance:.1%}."
            )
        if self.unknown or self.undecided:
            points.append(
                f"Left out: {self.unknown:,} rows with no group, "
                f"and {self.undecided:,} with no decision."
            )
        return points

    def rows(self, each: Breakdown, *, intervals: bool) -> list[dict[str, str]]:
        names = RATE_NAMES if self.truth else {"selection_rate": "selection rate"}
        return [
            {
                "Group": group.name,
                "Count": f"{group.count:,}",
                **{
                    title.capitalize(): percent(group.rates[rate], intervals)
                    for rate, title in names.items()
                },
                "Impact ratio": ratio_text(
                    group.ratio, group.ratio_interval if intervals else None
                ),
                "Below 4/5": ("yes" if group.significant else "yes, or chance") * group.flagged,
            }
            for group in each.groups
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "status": "finished" if self.passed else "failed",
            "groups": self.groups,
            "unknown": self.unknown,
            "undecided": self.undecided,
            "criteria": {each.grouping.title: self._criteria(each) for each in self.breakdowns},
            "proxies": {title: asdict(found) for title, found in self.proxies.items()},
            "consistency": self.consistency and asdict(self.consistency),
            "run": self.run and str(self.run),
        }

    def lines(self) -> list[str]:
        lines = [self.verdict]
        for each in self.breakdowns:
            lines += ["", f"By {each.grouping.title}:", aligned(self.rows(each, intervals=False))]
        lines += ["", *(f"- {point}" for point in self.findings), DISCLAIMER]
        if self.gate is not None:
            lines.append(
                f"The gate at {float(self.gate):g} {'is passed' if self.passed else 'FAILS'}."
            )
        return lines

    def __repr__(self) -> str:
        return f"Audit({len(self.groups)} groups, {sum(g['flagged'] for g in self.groups)} flagged)"

    def _criteria(self, each: Breakdown) -> dict[str, Any]:
        gaps = {name: each.criterion(name) for name in CRITERIA}
        found = {name: gap and asdict(gap) | {"finding": gap.finding} for name, gap in gaps.items()}
        if calibration := self.calibrations.get(each.grouping.title):
            excesses = zip(each.grouping.names, calibration.excesses, strict=True)
            excess = {name: score and asdict(score) for name, score in excesses}
            return found | {
                "calibration": {
                    "excess": excess,
                    "p": calibration.p,
                    "finding": calibration.finding,
                }
            }
        return found

    def _findings_for(self, each: Breakdown) -> list[str]:
        title, points = each.grouping.title, []
        if (top := each.highest).count < SMALL_SHARE * len(each.grouping.codes):
            points.append(
                f"The ratios by {title} are against {top.name}, which has only {top.count:,} rows. "
                "The report's last table has them without groups under 2%."
            )
        if unsure := [group.name for group in each.groups if _is_unsure(group)]:
            points.append(
                f"Too few rows to tell on which side of four fifths they are: {_listed(unsure)}."
            )
        if len(each.grouping.by) > 1:
            return points
        for rate in ("tpr", "fpr", "precision"):
            if (gap := each.gaps[rate]) and gap.p < LEVEL:
                points.append(_difference(each, rate))
        if (base := each.gaps["base_rate"]) and base.p < LEVEL:
            points.append(
                f"The truth itself differs by {title}. Short of perfect decisions, equalised odds "
                "and predictive parity then cannot both hold, and a useful rule cannot have "
                "statistical parity with either. Which matters most is a choice."
            )
        if (calibration := self.calibrations.get(title)) and calibration.p < LEVEL:
            points.append(f"The same score does not mean the same chance for every {title}.")
        if (found := self.proxies.get(title)) and found.together.low > 0.5:
            chiefly = f", chiefly {_listed(found.telling)}" if found.telling else ""
            points.append(
                f"The other columns predict {title} (AUC {found.together.mean:.2f}){chiefly}."
            )
        return points


def percent(rate: Score | None, with_interval: bool = False) -> str:
    if rate is None:
        return "undefined"
    return f"{rate.mean:.2%}" + f" ({rate.low:.1%} to {rate.high:.1%})" * with_interval


def ratio_text(ratio: Fraction | None, interval: tuple[float, float] | None = None) -> str:
    """Rounded down, so that nothing below four fifths reads as 0.800."""
    if ratio is None:
        return "undefined"
    text = f"{int(1000 * ratio) / 1000:.3f}"
    return f"{text} ({interval[0]:.2f} to {min(interval[1], 99):.2f})" if interval else text


def _difference(each: Breakdown, rate: str) -> str:
    """Between the groups whose intervals lie farthest apart, since tiny ones make the extremes."""
    rated = [(score, group.name) for group in each.groups if (score := group.rates[rate])]
    high, higher = max(rated, key=lambda pair: pair[0].low)
    low, lower = min((pair for pair in rated if pair[1] != higher), key=lambda pair: pair[0].high)
    figures = f"{percent(high)} for {higher}, and {percent(low)} for {lower}"
    return f"The {RATE_NAMES[rate]} differs by {each.grouping.title}: {figures}."


def _is_unsure(group: Group) -> bool:
    return bool(group.ratio_interval and group.ratio_interval[0] < 0.8 <= group.ratio_interval[1])


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
    return ", ".join(names[:_MOST_NAMED]) + more


def _describe(each: Breakdown, group: Group) -> dict[str, Any]:
    rates = {rate: group.rates[rate] for rate in RATES}
    intervals = {rate: score and (score.low, score.high) for rate, score in rates.items()}
    return {
        "by": each.grouping.title,
        "group": group.name,
        "count": group.count,
        **{rate: score and score.mean for rate, score in rates.items()},
        "impact_ratio": None if group.ratio is None else float(group.ratio),
        "flagged": group.flagged,
        "significant": group.significant,
        "p": group.p,
        "intervals": intervals | {"impact_ratio": group.ratio_interval},
    }
