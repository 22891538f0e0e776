"""One short training run, in memory. This is what a worker does."""

import math
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from gumption.core.clock import Stopwatch
from gumption.core.workers import Workers
from gumption.rl.agent import Policy
from gumption.rl.algorithms import import_algorithm
from gumption.rl.baselines import Baselines
from gumption.rl.collector import TrainingEpisode
from gumption.rl.conduct import judge, observe
from gumption.rl.defaults import settings_for
from gumption.rl.engine import Engine
from gumption.rl.episodes import play, returns_of
from gumption.rl.task import Task

if TYPE_CHECKING:
    from optuna.trial import FrozenTrial

_RUNG_EPISODES = 6
_CURVE_POINTS = 25
_HOPELESS_PERCENTILE, _FEWEST_RIVALS = 75, 5


@dataclass(frozen=True)
class Order:
    task: Task
    algo: str
    baselines: Baselines
    settings: Mapping[str, Any]
    steps: int
    seed: int
    episode_seeds: Sequence[int]
    rungs: Sequence[int] = ()
    """The steps at which it is compared with its `rivals`, and pruned if far behind."""
    rivals: Sequence[FrozenTrial] = ()
    seconds: float = math.inf
    wants_policy: bool = False
    label: Any = None
    """For whoever gave the order."""


@dataclass(frozen=True)
class Outcome:
    state: Literal["complete", "pruned", "failed", "out of time"]
    score: float | None = None
    """Where it stopped."""
    flags: Sequence[str] = ()
    error: str = ""
    seconds: float = 0.0
    rungs: Sequence[tuple[int, float]] = ()
    curve: Sequence[tuple[int, float]] = ()
    """Steps, and the mean of the training episodes that ended around then."""
    policy: Policy | None = field(default=None, repr=False)


def run_trial(order: Order) -> Outcome:
    clock = Stopwatch()
    try:
        with Workers(1) as here:
            outcome = _train(order, clock, here)
    except Exception as error:  # Bad settings may cause anything, and the search must go on.
        outcome = Outcome("failed", error=f"{type(error).__name__}: {error}"[:500])
    return replace(outcome, seconds=clock.wall)


def _train(order: Order, clock: Stopwatch, here: Workers) -> Outcome:
    settings = settings_for(order.task, order.algo, order.settings)
    task = order.task if settings.masks else order.task.with_masks(False)
    engine = Engine(task, import_algorithm(order.algo), settings, order.seed)
    waiting = [rung for rung in order.rungs if rung < order.steps]
    rungs: list[tuple[int, float]] = []
    with closing(engine.collector) as collector:
        while collector.steps < order.steps:
            if clock.wall > order.seconds:
                return Outcome("out of time")
            engine.advance(order.steps - collector.steps)
            if waiting and collector.steps >= waiting[0]:
                played = play(task, engine.policy(), order.episode_seeds[:_RUNG_EPISODES], here)
                rungs.append((waiting.pop(0), float(returns_of(played).mean())))
                if _is_hopeless(rungs, order.rivals):
                    return Outcome("pruned", rungs[-1][1], rungs=rungs)
    policy = engine.policy()
    seen = observe(task, policy, order.episode_seeds, here)
    conduct = judge(task, policy, seen, order.baselines, here)
    return Outcome(
        "complete",
        conduct.score.mean,
        conduct.flags,
        rungs=rungs,
        curve=_curve(collector.episodes, order.steps),
        policy=policy if order.wants_policy else None,
    )


def _is_hopeless(rungs: Sequence[tuple[int, float]], rivals: Sequence[FrozenTrial]) -> bool:
    """Optuna's pruner decides, on a copy of the earlier batches, so no storage is shared."""
    if len(rivals) < _FEWEST_RIVALS:
        return False
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    pruner = optuna.pruners.PercentilePruner(_HOPELESS_PERCENTILE, n_min_trials=_FEWEST_RIVALS)
    study = optuna.create_study(direction="maximize", pruner=pruner)
    study.add_trials(rivals)
    trial = study.ask()
    for steps, score in rungs:
        trial.report(score, steps)
    return trial.should_prune()


def _curve(episodes: Sequence[TrainingEpisode], steps: int) -> list[tuple[int, float]]:
    ends, returns = np.array([(e.steps, e.total_reward) for e in episodes]).reshape(-1, 2).T
    bins = np.ceil(ends * _CURVE_POINTS / steps)
    return [
        (round(ends[bins == each].mean()), float(returns[bins == each].mean()))
        for each in np.unique(bins)
    ]
