"""From several runs of each contender to what the data supports."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from gumption.core.statistics import LEVEL, Score, holm, interquartile_score, rank_test

EFFORTS = ("episodes", "steps", "seconds")


class Trial(NamedTuple):
    """One run."""

    contender: str
    seed: int
    score: float
    solved: bool
    """It stopped at the target, and its final score held."""
    episodes: int
    steps: int
    seconds: float
    run: Path
    curve: Sequence[tuple[int, float]]
    """Steps, and the validation mean there."""
    files: Mapping[str, bytes] | None = None
    """Of its run folder, while they travel back from another machine."""


@dataclass(frozen=True)
class Standing:
    name: str
    trials: Sequence[Trial]

    @property
    def score(self) -> Score:
        return interquartile_score([trial.score for trial in self.trials])

    @property
    def solved(self) -> int:
        return sum(trial.solved for trial in self.trials)

    def efforts(self, unit: str) -> list[float]:
        """A run that never solved counts as slower than any that did."""
        return [getattr(trial, unit) if trial.solved else math.inf for trial in self.trials]

    def to_solve(self, unit: str) -> float | None:
        middle = median(self.efforts(unit))
        return middle if math.isfinite(middle) else None

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "score": asdict(self.score),
            "scores": [trial.score for trial in self.trials],
            "solved": self.solved,
            **{f"{unit}_to_solve": self.to_solve(unit) for unit in EFFORTS},
            "runs": [str(trial.run) for trial in self.trials],
        }


@dataclass(frozen=True)
class Difference:
    ahead: str
    behind: str
    measure: str
    p: float
    """Corrected for the number of pairs compared."""
    supported: bool


def merit(measure: str) -> Callable[[Standing], list[float]]:
    """A figure for each run, of which more is better."""
    if measure == "steps":
        return lambda standing: [-steps for steps in standing.efforts("steps")]
    return lambda standing: [trial.score for trial in standing.trials]


def ranked(standings: Sequence[Standing], measure: str) -> list[Standing]:
    """Best first, by the mean rank of their runs among all the runs, then by score."""
    everything = np.concatenate([merit(measure)(standing) for standing in standings])

    def key(standing: Standing) -> tuple[float, float]:
        own = np.array(merit(measure)(standing))[:, None]
        return float(np.mean(own < everything) - np.mean(own > everything)), -standing.score.mean

    return sorted(standings, key=key)


def differences(standings: Sequence[Standing], measure: str) -> list[Difference]:
    """A rank test for each pair. Unlike a bootstrap, it keeps its level with few seeds."""
    pairs = [ranked(pair, measure) for pair in combinations(standings, 2)]
    p_values = holm([rank_test(*map(merit(measure), pair)) for pair in pairs]).tolist()
    return [
        Difference(ahead.name, behind.name, measure, p, p < LEVEL)
        for (ahead, behind), p in zip(pairs, p_values, strict=True)
    ]


def seeds_needed(contenders: int) -> int:
    """With fewer, even runs that never overlap could not support a difference."""
    pairs = max(1, math.comb(contenders, 2))
    return next(seeds for seeds in range(2, 99) if 2 * pairs / math.comb(2 * seeds, seeds) < LEVEL)
