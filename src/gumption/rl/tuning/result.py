"""What tuning gives back."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from gumption.core.report import Reported
from gumption.core.statistics import LEVEL, Score, difference_test, readable
from gumption.core.text import counted
from gumption.rl.baselines import Baselines
from gumption.rl.conduct import FLAGS, warning
from gumption.rl.tuning.finals import Finals
from gumption.rl.tuning.ledger import Entry

BEST_FILE = "best.toml"


@dataclass(frozen=True)
class TuneResult(Reported):
    env: str
    algo: str
    status: Literal["finished", "interrupted"]
    winner: Entry = field(repr=False)
    winner_is_default: bool = field(repr=False)
    finals: Finals | None = field(repr=False)
    """None if it was interrupted before they ended."""
    history: Sequence[Entry] = field(repr=False)
    baselines: Baselines = field(repr=False)
    seconds: float
    run: Path

    @property
    def best(self) -> dict[str, Any]:
        """Keywords for `train`."""
        return {**self.winner.settings, "steps": self.winner.steps}

    @property
    def score(self) -> Score | None:
        return self.finals.winner.score if self.finals else None

    @property
    def default_score(self) -> Score | None:
        return self.finals.defaults.score if self.finals else None

    @property
    def trials(self) -> int:
        return len(self.history)

    @property
    def flags(self) -> Sequence[str]:
        return self.finals.winner.flags if self.finals else self.winner.outcome.flags

    @property
    def report(self) -> Path:
        return self.run / "report.html"

    @property
    def is_ahead(self) -> bool:
        return bool(self.score and self.default_score and self.score.mean > self.default_score.mean)

    @cached_property
    def p(self) -> float | None:
        finals = self.finals
        return difference_test(finals.winner.scores, finals.defaults.scores) if finals else None

    @property
    def beats_defaults(self) -> bool:
        return self.is_ahead and self.p is not None and self.p < LEVEL

    @property
    def passed_over(self) -> list[Entry]:
        """Flagged trials that outscored the winner's, best first."""
        bar = self.winner.outcome.score or 0
        flagged = (entry for entry in self.history if entry.outcome.flags)
        ahead = [entry for entry in flagged if (entry.outcome.score or 0) > bar]
        return sorted(ahead, key=lambda entry: -(entry.outcome.score or 0))

    @property
    def verdict(self) -> str:
        sentences = [self._finding(), warning(self.flags).replace("agent", "winner")]
        if passed := self.passed_over:
            score, flags = passed[0].outcome.score or 0, passed[0].outcome.flags
            sentences.append(
                f"Flagged trials with higher scores were passed over ({len(passed)}): the "
                f"highest, with {readable(score)}, {FLAGS[flags[0]]}."
            )
        states = Counter(entry.outcome.state for entry in self.history)
        losses = [f"{states[state]} {state}" for state in ("pruned", "failed") if states[state]]
        lost = f" ({', '.join(losses)})" if losses else ""
        trials = counted(self.trials, "trial")
        sentences.append(f"{trials}{lost} and all checks took {self.seconds:,.0f} s.")
        return " ".join(filter(None, sentences))

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "env": self.env,
            "algo": self.algo,
            "optimizer": self.winner.study,
            "best": self.best,
            "score": self.score and asdict(self.score),
            "default_score": self.default_score and asdict(self.default_score),
            "beats_defaults": self.beats_defaults,
            "p": self.p,
            "baselines": self.baselines.to_json(),
            "flags": list(self.flags),
            "trials": self.trials,
            "seconds": self.seconds,
            "run": str(self.run),
        }

    def lines(self) -> list[str]:
        best = ", ".join(f"{name}={shown(value)}" for name, value in self.best.items())
        onward = (
            ["gumption", "train", "--config", str(self.run / BEST_FILE)]
            if self.finals
            else ["gumption", "tune", "--resume", str(self.run)]
        )
        lines = [self.verdict, str(self.baselines)]
        return [*lines, f"Best:   {best}", f"Next:   {shlex.join(onward)}"]

    def _finding(self) -> str:
        if not (self.finals and self.default_score):
            score = readable(self.winner.outcome.score or 0)
            return f"Interrupted. The best trial scored {score}, which no fresh seed has confirmed."
        seeds, steps = len(self.finals.winner.outcomes), self.winner.steps
        test = f"On {seeds} fresh seeds of {steps:,} steps"
        if self.winner_is_default:
            return f"No trial held up better than the defaults. {test} they score {self.score}."
        if self.beats_defaults:
            finding = f"The winner beats the defaults (p = {self.p:.2g})"
        elif self.is_ahead:
            finding = f"The winner does not clearly beat the defaults (p = {self.p:.2g})"
        else:
            finding = "The winner does not beat the defaults"
        return f"{finding}. {test} it scores {self.score}, and they score {self.default_score}."


def shown(value: object) -> str:
    return readable(value) if isinstance(value, float) else str(value)
