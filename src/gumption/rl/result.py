"""What training gives back."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gumption.core.report import notebook_view
from gumption.core.text import counted
from gumption.rl.agent import Agent
from gumption.rl.conduct import Conduct, Judged, warning
from gumption.rl.episodes import Episode
from gumption.rl.goal import Status
from gumption.rl.monitoring import History


@dataclass(frozen=True)
class TrainResult(Judged):
    env: str
    algo: str
    status: Status
    target: float | None
    conduct: Conduct
    steps: int
    train_seconds: float
    run: Path
    report: Path | None
    agent: Agent = field(repr=False)
    history: History = field(repr=False)
    final_episodes: Sequence[Episode] = field(repr=False)

    @property
    def solved(self) -> bool:
        """Whether the final score meets the target."""
        return self.target is not None and self.conduct.value >= self.target

    @property
    def episodes(self) -> int:
        return self.history.episode_count

    @property
    def algo_name(self) -> str:
        return self.algo.capitalize() if "-" in self.algo else self.algo.upper()

    @property
    def verdict(self) -> str:
        score = f"The agent scores {self.score} on {len(self.final_episodes)} fresh episodes"
        if self.conduct.exact:
            score = f"By the environment's rules, the agent scores {self.conduct.exact}"
        if self.target is None:
            outcome = f"{score}."
        elif self.solved:
            outcome = f"Solved. {score}; the target is {self.target:g}."
        else:
            outcome = f"Not solved. {score}; the target is {self.target:g}."
        ending = {
            "solved": "until validation cleared the target",
            "budget": "until the budget ended",
            "plateau": "until it stopped improving",
            "converged": "until its values settled",
            "interrupted": "until it was interrupted",
        }[self.status]
        experience = f"{counted(self.steps, 'step')} and {counted(self.episodes, 'episode')}"
        effort = f"{self.train_seconds:.1f} s, {experience}"
        account = f"{self.algo_name} trained for {effort}, {ending}."
        if self.status == "converged":
            iterations = counted(len(self.history.measures), "iteration")
            account = f"{self.algo_name} took {iterations}, {ending}."
        return f"{outcome} {account} {warning(self.flags)}".strip()

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "solved": self.solved,
            "env": self.env,
            "algo": self.algo,
            "steps": self.steps,
            "episodes": self.episodes,
            "train_seconds": self.train_seconds,
            **self.conduct.to_json(),
            "target": self.target,
            "run": str(self.run),
        }

    def __str__(self) -> str:
        lines = [self.verdict, str(self.conduct.baselines), f"Run:    {self.run}"]
        if self.report:
            lines.append(f"Report: {self.report}")
        if self.status == "interrupted":
            folder = shlex.quote(str(self.run))
            lines.append(
                f"The best agent so far is saved. To go on: gumption train --resume {folder}"
            )
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return notebook_view(self.report, self.verdict)
