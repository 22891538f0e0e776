"""Sections on fairness."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gumption.core.figures import SERIES, chart
from gumption.core.report import Section
from gumption.fairness.metrics import Gap
from gumption.fairness.mitigation import Remedy
from gumption.fairness.report import audit_sections
from gumption.fairness.result import percent
from gumption.study.equity import Equity

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def equity_sections(equity: Equity) -> list[Section]:
    sections = [Section("Is it fair?", f"On the test rows. {equity.audit.verdict}")]
    sections += audit_sections(equity.audit)
    if equity.remedies:
        sections.append(_remedies_section(equity.remedies))
    if equity.words:
        sections.append(Section("Words that carry bias", listing=str(equity.words)))
    return sections


def _remedies_section(remedies: Sequence[Remedy]) -> Section:
    def size(gap: Gap | None) -> str:
        return percent(gap.size if gap else None, with_interval=True)

    def draw(axes: Axes) -> None:
        for remedy, colour in zip(remedies, SERIES, strict=False):
            if gap := remedy.opportunity:
                level, marker = remedy.accuracy.mean, "s" if remedy.thresholds else "o"
                axes.plot(
                    [max(0, gap.size.low), gap.size.high], [level] * 2, color=colour, alpha=0.3
                )
                axes.plot(gap.size.mean, level, marker, color=colour, label=remedy.name)
        axes.set_xlim(left=0)

    rows = [
        {
            "Point": r.name,
            "Accuracy": percent(r.accuracy),
            "True-positive gap": size(r.opportunity),
            "Selection gap": size(r.parity),
        }
        for r in remedies
    ]
    text = (
        "On the test rows; up and to the left is better. `gumption predict --point NAME` uses one. "
        "Squares set a threshold for each group, which needs the group at each decision, and which "
        "some laws forbid."
    )
    picture = chart("remedies", "Gap in true-positive rates", "Accuracy", draw)
    return Section("Accuracy against fairness", text, picture, rows=rows)
