"""`gumption evaluate`: score a stored agent."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from gumption.core.settings import check_at_least
from gumption.core.statistics import Score, mean_score
from gumption.core.workers import Workers
from gumption.rl.episodes import SCORING_EPISODES, play, workers_for
from gumption.rl.seeds import EpisodeSeeds, Purpose
from gumption.rl.sources import EnvSource
from gumption.rl.stored import reopen


@dataclass(frozen=True)
class Evaluation:
    run: Path
    env: str
    score: Score
    threshold: float | None
    returns: tuple[float, ...] = field(repr=False)

    @property
    def solved(self) -> bool:
        return self.threshold is not None and self.score.mean >= self.threshold

    def to_json(self) -> dict[str, Any]:
        extra = {"run": str(self.run), "episodes": len(self.returns), "solved": self.solved}
        return asdict(self) | extra

    def __str__(self) -> str:
        text = f"{self.env}: {self.score} over {len(self.returns):,} episodes"
        if self.threshold is None:
            return f"{text}."
        verb = "meets" if self.solved else "misses"
        return f"{text}, which {verb} the threshold of {self.threshold:g}."


def evaluate(
    run: str | Path,
    episodes: int = SCORING_EPISODES,
    *,
    seed: int = 0,
    env: EnvSource | None = None,
    env_args: Mapping[str, Any] | None = None,
    workers: int | None = None,
    progress: Callable[[str], object] = lambda line: None,
) -> Evaluation:
    """Score a run's greedy policy on episodes whose seeds training never uses.

    `env` replaces the run's environment; `env_args` change its arguments.
    """
    check_at_least(episodes=(episodes, 2), seed=(seed, 0), workers=(workers, 1))
    agent, task, source = reopen(run, env, env_args)
    seeds = EpisodeSeeds(seed, Purpose.SCORING)
    returns: list[float] = []
    with Workers(workers or workers_for(source)) as pool:
        while len(returns) < episodes:
            progress(f"{len(returns):,} of {episodes:,} episodes")
            batch = seeds.take(min(SCORING_EPISODES, episodes - len(returns)))
            returns += [episode.total_reward for episode in play(task, agent.policy, batch, pool)]
    score = mean_score(returns)
    return Evaluation(Path(run), task.name, score, task.reward_threshold, tuple(returns))
