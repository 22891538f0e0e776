"""`gumption evaluate`: score a stored agent."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from gumption.core.interrupts import deferred_interrupt
from gumption.core.settings import check_at_least
from gumption.core.text import Progress
from gumption.core.workers import Workers
from gumption.rl.baselines import measure_baselines
from gumption.rl.conduct import Conduct, Habits, Judged, judge, observe
from gumption.rl.episodes import SCORING_EPISODES, workers_for
from gumption.rl.goal import attainable
from gumption.rl.seeds import EpisodeSeeds, Purpose
from gumption.rl.sources import EnvSource
from gumption.rl.stored import reopen


@dataclass(frozen=True)
class Evaluation(Judged):
    status: Literal["finished", "interrupted"]
    run: Path
    env: str
    conduct: Conduct
    threshold: float | None
    returns: tuple[float, ...] = field(repr=False)

    @property
    def solved(self) -> bool:
        return self.threshold is not None and self.conduct.value >= self.threshold

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "run": str(self.run),
            "env": self.env,
            **self.conduct.to_json(),
            "threshold": self.threshold,
            "returns": self.returns,
            "episodes": len(self.returns),
            "solved": self.solved,
        }

    def __str__(self) -> str:
        text = f"{self.env}: {self.score} over {len(self.returns):,} episodes"
        if self.conduct.exact:
            text += f". By its rules, the score is {self.conduct.exact}"
        if self.threshold is not None:
            verb = "meets" if self.solved else "misses"
            text += f", which {verb} the threshold of {self.threshold:g}"
        if self.status == "interrupted":
            text = f"Interrupted. {text}"
        return f"{text}.\n{self.conduct}"


def evaluate(
    run: str | Path,
    episodes: int = SCORING_EPISODES,
    *,
    seed: int = 0,
    env: EnvSource | None = None,
    env_args: Mapping[str, Any] | None = None,
    workers: int | None = None,
    progress: Progress = lambda line: None,
) -> Evaluation:
    """Score a run's greedy policy on episodes whose seeds training never uses.

    `env` replaces the run's environment; `env_args` change its arguments. Ctrl-C gives the
    score so far.
    """
    check_at_least(episodes=(episodes, 2), seed=(seed, 0), workers=(workers, 1))
    agent, task, source = reopen(run, env, env_args)
    seeds = EpisodeSeeds(seed, Purpose.SCORING)
    seen: list[Habits] = []
    with Workers(workers or workers_for(source)) as pool, deferred_interrupt() as interrupted:
        while len(seen) < episodes and not (seen and interrupted.is_set()):
            progress(f"{len(seen):,} of {episodes:,} episodes")
            batch = seeds.take(min(SCORING_EPISODES, episodes - len(seen)))
            seen += observe(task, agent.policy, batch, pool)
        conduct = judge(task, agent.policy, seen, measure_baselines(task, seed, pool), pool)
    returns = tuple(habits.episode.total_reward for habits in seen)
    threshold = attainable(task.reward_threshold, conduct.exact and conduct.exact.best)
    return Evaluation(
        "interrupted" if len(seen) < episodes else "finished",
        Path(run),
        task.name,
        conduct,
        threshold,
        returns,
    )
