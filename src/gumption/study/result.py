"""What a study gives back."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from gumption.core.report import Reported
from gumption.core.text import aligned
from gumption.study.equity import Equity
from gumption.study.exploring.clusters import Clusters
from gumption.study.exploring.facts import Facts
from gumption.study.models.contest import Contest, Entry
from gumption.study.models.finale import Test, best_learner
from gumption.study.models.scoring import Task
from gumption.study.reports.models import described, leaders


@dataclass(frozen=True)
class Outcome:
    """Of the search for a model."""

    contest: Contest
    ranked: Sequence[Entry]
    tied: Sequence[bool]
    test: Test
    equity: Equity | None
    rows: tuple[int, int]
    """How many the winner learned from, and how many it might have."""

    @property
    def task(self) -> Task:
        return self.contest.task

    @property
    def best(self) -> Entry:
        return best_learner(self.ranked)


@dataclass(frozen=True, repr=False, kw_only=True)
class Study(Reported):
    status: str
    target: str | None
    rows: int
    facts: Facts | None
    clusters: Clusters | None
    outcome: Outcome | None = None
    skipped: dict[str, str] = field(default_factory=dict)
    run: Path

    @property
    def best(self) -> dict[str, Any] | None:
        if not (outcome := self.outcome):
            return None
        return {
            "name": outcome.best.name,
            "features": outcome.best.features,
            "metric": outcome.task.metric,
            "cv_score": outcome.best.score.mean,
            "test_score": outcome.test.score.mean,
            "test_interval": [outcome.test.score.low, outcome.test.score.high],
            "baseline_score": outcome.test.baseline.mean,
            "auc": outcome.test.auc,
        }

    @property
    def beats_baseline(self) -> bool | None:
        return self.outcome.test.beats_baseline if self.outcome else None

    @property
    def models(self) -> list[dict[str, Any]]:
        if not (outcome := self.outcome):
            return []
        return [
            {
                "name": entry.name,
                "features": entry.features,
                "cv_score": entry.score.mean,
                "cv_interval": [entry.score.low, entry.score.high],
                "ties_with_first": is_tied,
                "settings": described(entry),
                "confusion": outcome.contest.confusion(entry.outputs).tolist() or None,
            }
            for entry, is_tied in zip(outcome.ranked, outcome.tied, strict=True)
        ]

    @property
    def redundant(self) -> Sequence[dict[str, Any]]:
        return self.facts.redundant if self.facts else []

    @property
    def warnings(self) -> list[str]:
        skipped = [f"Skipped {name}: {reason}." for name, reason in self.skipped.items()]
        if self.outcome and (rows := self.outcome.rows)[0] < rows[1]:
            skipped.append("For speed, the winner learned from {:,} of {:,} rows.".format(*rows))
        return [*(self.facts.warnings if self.facts else ()), *skipped]

    @property
    def verdict(self) -> str:
        if not (outcome := self.outcome):
            return self._cluster_verdict
        task, test, best = outcome.task, outcome.test, outcome.best
        score = f"{task.metric_name} {task.shown_score(test.score)}"
        score += f" on {len(test.predicted):,} test rows"
        usual = f"the baseline's {task.shown(test.baseline.mean)}"
        if not test.beats_baseline:
            return (
                f"Nothing clearly beats the baseline at predicting {self.target}. "
                f"The best model, {best.title}, has {score}, beside {usual}."
            )
        tied = {e.name for e, tie in zip(outcome.ranked, outcome.tied, strict=True) if tie} - {
            best.name
        }
        ties = f" In cross-validation it ties with {len(tied)} more." * bool(tied)
        leaning = [name for name, fall in test.importances.items() if fall.low > 0][:3]
        leans = f" It leans most on {', '.join(leaning)}." * bool(leaning)
        winner = f"The best model of {self.target} is {best.title}"
        return f"{winner}: {score}, against {usual}.{ties}{leans}"

    def to_json(self) -> dict[str, Any]:
        outcome, clusters = self.outcome, self.clusters
        equity, pair = outcome and outcome.equity, clusters and clusters.pair
        return {
            "status": self.status,
            "rows": self.rows,
            "best": self.best,
            "beats_baseline": self.beats_baseline,
            "models": self.models,
            "importances": outcome
            and {name: fall.mean for name, fall in outcome.test.importances.items()},
            "redundant": self.redundant,
            "warnings": self.warnings,
            "clusters": clusters
            and {
                "k": clusters.k,
                "silhouette_by_chance": clusters.by_chance,
                "methods": list(map(asdict, clusters.methods)),
                "best_pair": pair and {"features": pair.features, "accuracy": pair.accuracy},
            },
            "audit": equity and equity.audit.to_json(),
            "remedies": equity and list(map(asdict, equity.remedies)),
            "words": equity and equity.words and equity.words.to_json(),
            "run": str(self.run),
        }

    def lines(self) -> list[str]:
        lines = [self.verdict]
        if outcome := self.outcome:
            rows = [
                {"Model": entry.title, "Cross-validated": outcome.task.shown_score(entry.score)}
                for entry in leaders(outcome.ranked)
            ]
            lines += ["", aligned(rows), ""]
            lines += [outcome.equity.audit.verdict] if outcome.equity else []
        lines += [f"- {warning}" for warning in self.warnings[:20]]
        return [*lines, f"Run:    {self.run}"]

    def __repr__(self) -> str:
        return f"Study(best={self.best and self.best['name']!r}, run={str(self.run)!r})"

    @property
    def _cluster_verdict(self) -> str:
        if not (clusters := self.clusters):
            return "There are no numbers or categories to cluster by. Text needs a --target."
        silhouette = clusters.silhouettes[clusters.k]
        edge = (silhouette - clusters.by_chance) / max(1 - clusters.by_chance, 1e-9)
        strength = (
            "clear" if edge > 0.35 else "loose" if edge > 0.15 else "little clearer than chance"
        )
        figures = f"silhouette {silhouette:.2f}, against {clusters.by_chance:.2f} with no structure"
        split = f"The {self.rows:,} rows fall best into {clusters.k} clusters"
        return f"{split}, which are {strength} ({figures})."
