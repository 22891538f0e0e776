"""Itemsets and rules, as a result and as a report."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gumption.core.figures import BLUE, bar_panels, chart, thinned
from gumption.core.report import Report, Reported, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.text import aligned
from gumption.study.itemsets.eclat import Itemsets
from gumption.study.itemsets.rules import Itemset, Rule, each_rule

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SHOWN = 20


@dataclass(frozen=True, repr=False, eq=False)
class Patterns(Reported):
    found: Itemsets
    names: Sequence[str]
    baskets: int
    least_count: int
    least_confidence: Fraction
    limit: int
    interrupted: bool
    run: Path | None = None

    @property
    def itemset_count(self) -> int:
        return len(self.found.counts)

    @cached_property
    def itemsets(self) -> dict[Itemset, int]:
        """Each, with its rarest item first, and how many baskets hold it."""
        parents, items, counts = (
            column.tolist() for column in (self.found.parents, self.found.items, self.found.counts)
        )
        singles = [(name,) for name in self.names]
        sets: list[Itemset] = [()] * (len(counts) + 1)  # The last stays empty, for NOTHING.
        for place, (parent, item) in enumerate(zip(parents, items, strict=True)):
            sets[place] = sets[parent] + singles[item]
        return dict(zip(sets, counts, strict=False))

    @property
    def rules(self) -> list[Rule]:
        """Highest lift first. There are none unless every itemset was found."""
        return self._rules[: self.limit]

    @property
    def status(self) -> str:
        if self.found.is_complete and len(self._rules) <= self.limit:
            return "finished"
        return "interrupted" if self.interrupted else "limit"

    @property
    def verdict(self) -> str:
        among = f"in {self.least_count:,} or more of {self.baskets:,} baskets"
        mend = "Raise --support, or give --max-length or --limit."
        if not self.found.is_complete:
            return f"Stopped after {self.itemset_count:,} itemsets that are {among}. {mend}"
        text = f"{self.itemset_count:,} itemsets are {among}."
        sure = f"a confidence of {float(self.least_confidence):.4g} or more"
        if self.status != "finished":
            return f"{text} Stopped after {self.limit:,} rules with {sure}. {mend}"
        if not self.rules:
            return f"{text} No rule has {sure}. Try a lower --confidence or --support."
        best = self.rules[0]
        return (
            f"{text} They give {len(self.rules):,} rules with {sure}. The highest lift is that of "
            f"{best}, which holds {best.lift:.3g} times as often as chance."
        )

    @property
    def rows(self) -> list[dict[str, str]]:
        return [
            {
                "Rule": str(r),
                "Support": f"{r.support:.2%}",
                "Confidence": f"{r.confidence:.1%}",
                "Lift": f"{r.lift:.2f}",
            }
            for r in self.rules[:_MOST_SHOWN]
        ]

    def summary(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "baskets": self.baskets,
            "itemset_count": self.itemset_count,
            "rule_count": len(self.rules),
            "run": self.run and str(self.run),
        }

    def to_json(self) -> dict[str, Any]:
        return self.summary() | {"rules": [rule._asdict() for rule in self.rules]}

    def lines(self) -> list[str]:
        return [self.verdict, *([aligned(self.rows)] if self.rules else [])]

    def __repr__(self) -> str:
        return f"Patterns({self.itemset_count:,} itemsets in {self.baskets:,} baskets)"

    @cached_property
    def _rules(self) -> list[Rule]:
        counts = self.itemsets if self.found.is_complete else {}
        rules = islice(each_rule(counts, self.baskets, self.least_confidence), self.limit + 1)
        return sorted(rules, key=lambda rule: (-rule.lift, -rule.confidence))


def write_baskets_report(run: RunFolder, result: Patterns, command: str) -> None:
    """The itemsets come first, so that Ctrl-C during the search for rules keeps them."""
    sets = ((", ".join(s), len(s), n, n / result.baskets) for s, n in result.itemsets.items())
    run.write_table("itemsets", ("items", "size", "count", "support"), sets)
    run = run.finish(result.summary())
    run.write_table("rules", Rule._fields, ((*map(", ".join, r[:2]), *r[2:]) for r in result.rules))
    sections = []
    if result.rules:
        text = "By lift: how many times likelier the right side is when the left is there."
        sections.append(Section("The strongest rules", text, rows=result.rows))
        spread = chart(
            "rules", "Support", "Confidence", lambda axes: _draw_rules(result.rules, axes)
        )
        sections.append(
            Section("All the rules", "A larger dot has more lift. rules.csv lists them.", spread)
        )
    for title, is_single in (("items", True), ("combinations", False)):
        own = (pair for pair in result.itemsets.items() if (len(pair[0]) == 1) == is_single)
        if top := dict(heapq.nlargest(15, own, key=lambda pair: pair[1])):
            sections.append(_commonest(title, top))
    counts = {
        "Baskets": result.baskets,
        "Itemsets": result.itemset_count,
        "Rules": len(result.rules),
    }
    headline = {name: f"{count:,}" for name, count in counts.items()}
    write_report(
        run, Report(f"Baskets in {run.record.name}", result.verdict, headline, sections, command)
    )


def _commonest(title: str, counts: dict[Itemset, int]) -> Section:
    def draw(axes: Axes) -> None:
        axes.barh(range(len(counts)), list(counts.values()), color=BLUE)

    picture = bar_panels(title, [", ".join(each)[:45] for each in counts], {"Baskets": draw})
    return Section(f"The commonest {title}", picture=picture, wide=True)


def _draw_rules(rules: Sequence[Rule], axes: Axes) -> None:
    *_, supports, confidences, lifts = zip(*rules[thinned(len(rules))], strict=True)
    sizes = [4 + 60 * (lift / max(lifts)) ** 2 for lift in lifts]
    axes.scatter(supports, confidences, sizes, BLUE, alpha=0.5, linewidths=0)
