"""The optimisers as Optuna samplers: `optuna.create_study(sampler=Sampler("ga"))`.

Trials form generations by their numbers. A generation depends only on the seed and on the
generations before it, so a stored study goes on as if it had never stopped.
"""

import math
import threading
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.samplers import BaseSampler, RandomSampler
from optuna.search_space import intersection_search_space
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from gumption.core.draws import stream
from gumption.core.settings import check_at_least
from gumption.optimize.genes import random_points
from gumption.optimize.interface import Optimizer
from gumption.optimize.minimization import ALGORITHMS, algorithm_name, optimizer
from gumption.optimize.ranking import distinct
from gumption.optimize.screening import emboldened, most_promising
from gumption.optimize.space import Choice, Dimension, Integer, Points, Real

Distributions = dict[str, BaseDistribution]


class Sampler(BaseSampler):
    """`batch` trials make a generation. Annealing cools over `horizon` trials.

    For each trial, `screening` candidates are made and the most promising is tried: by default
    50 for the genetic algorithm, and 1 for the others.

    Without a `search_space`, it is what the finished trials have in common. Pruned and failed
    trials rank last, after those that break a constraint.
    """

    def __init__(
        self,
        algo: str = "ga",
        *,
        seed: int = 0,
        batch: int = 10,
        horizon: int = 100,
        screening: int | None = None,
        search_space: Mapping[str, BaseDistribution] | None = None,
        **settings: Any,
    ) -> None:
        check_at_least(batch=(batch, 1), screening=(screening, 1))
        self._algo, self._seed, self._batch = algorithm_name(algo), seed, batch
        self._screening = screening or (50 if self._algo == "ga" else 1)
        # A population of hundreds suits cheap functions. Trials are dear.
        small = {
            "population": max(batch, 10),
            "keep": 0.6,
            "noise": 0.7,
            "width": max(2, batch // 3),
        }
        known = vars(ALGORITHMS[self._algo][1])
        self._options: dict[str, Any] = {k: v for k, v in small.items() if k in known} | settings
        self._options["horizon"] = horizon
        optimizer(algo, Real(0, 1), seed, **self._options)  # Checks the settings.
        self._given = search_space
        self._independent, self._lock = RandomSampler(seed), threading.Lock()
        self._subject: tuple[str, Distributions] | None = None
        self._search: Optimizer
        self._generation = 0
        self._brood: list[dict[str, Any]] = []

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> Distributions:
        found = self._given or intersection_search_space(
            study.get_trials(deepcopy=False), include_pruned=True
        )
        return {name: kind for name, kind in found.items() if not kind.single()}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: Distributions
    ) -> dict[str, Any]:
        if not search_space:
            return {}
        generation, place = divmod(trial.number, self._batch)
        with self._lock:
            self._catch_up(study, search_space, generation)
            candidate = self._brood[place] if place < len(self._brood) else {}
        return {name: _to_optuna(search_space[name], value) for name, value in candidate.items()}

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        return self._independent.sample_independent(study, trial, param_name, param_distribution)

    def _catch_up(self, study: Study, kinds: Distributions, generation: int) -> None:
        if self._subject != (study.study_name, kinds) or generation < self._generation:
            space = {name: _dimension(kind) for name, kind in kinds.items()}
            self._search = optimizer(self._algo, space, self._seed, **self._options)
            self._subject, self._generation = (study.study_name, kinds), -1
        while self._generation < generation:
            self._generation += 1
            earlier = study.get_trials(deepcopy=False)[: self._generation * self._batch]
            is_past = self._generation < generation
            self._brood = self._next_brood(earlier, kinds, study.directions, screened=not is_past)

    def _next_brood(
        self,
        earlier: Sequence[FrozenTrial],
        kinds: Distributions,
        ways: Sequence[StudyDirection],
        *,
        screened: bool,
    ) -> list[dict[str, Any]]:
        search = self._search
        done = [
            t for t in earlier if t.state.is_finished() and kinds.items() <= t.distributions.items()
        ]
        candidates = [{n: _from_optuna(k, t.params[n]) for n, k in kinds.items()} for t in done]
        costs = _costs(done, ways)
        first_new = sum(trial.number < len(earlier) - self._batch for trial in done)
        search.tell(candidates[first_new:], costs[first_new:])
        search.reseed(self._seed, self._generation)
        if not screened or self._screening == 1 or len(ways) > 1:
            return search.ask(self._batch)
        space, seed = search.space, (self._seed, self._generation, 1)
        children = search.propose(self._screening * self._batch)
        strangers = random_points(space.genes, len(children), stream(*seed))
        offered = emboldened(children, strangers, np.random.default_rng(seed))
        offered = offered[distinct(offered)]
        chosen = most_promising(space, space.encode(candidates), costs[:, 0], offered, self._batch)
        return [space.decode(offered[index]) for index in chosen]


def distribution(part: Dimension) -> BaseDistribution:
    """Optuna stores only scalars, so the options of a Choice must be such."""
    if isinstance(part, Choice):
        return CategoricalDistribution(part.options)
    if isinstance(part, Integer):
        return IntDistribution(part.low, part.high, part.log)
    assert isinstance(part, Real)
    return FloatDistribution(part.low, part.high, part.log)


def _costs(trials: Sequence[FrozenTrial], ways: Sequence[StudyDirection]) -> Points:
    """A broken constraint sets a trial behind all the rest, and being pruned twice as far."""
    signs = [-1 if way == StudyDirection.MAXIMIZE else 1 for way in ways]
    values = [trial.values or [math.nan] * len(ways) for trial in trials]
    costs = np.reshape(values, (-1, len(ways))) * signs
    setbacks = [
        2 if trial.state == TrialState.PRUNED else any(v > 0 for v in trial.constraints.values())
        for trial in trials
    ]
    spread = np.ptp(costs[np.isfinite(costs)]) if np.isfinite(costs).any() else 0
    return np.asarray(np.fmin(costs + 1.01 * spread * np.reshape(setbacks, (-1, 1)), np.inf))


def _stride(kind: Any) -> Any:
    """Of a range that is a grid other than the whole numbers. It is searched by index."""
    step = getattr(kind, "step", None)
    return None if isinstance(kind, IntDistribution) and step == 1 else step


def _dimension(kind: Any) -> Dimension:
    if isinstance(kind, CategoricalDistribution):
        return Choice(kind.choices)
    if _stride(kind):
        return Integer(0, _from_optuna(kind, kind.high))
    return (Integer if isinstance(kind, IntDistribution) else Real)(kind.low, kind.high, kind.log)


def _from_optuna(kind: Any, value: Any) -> Any:
    if isinstance(kind, CategoricalDistribution):
        return value
    value = min(max(value, kind.low), kind.high)  # An enqueued trial can lie outside.
    return round((value - kind.low) / kind.step) if _stride(kind) else value


def _to_optuna(kind: Any, value: Any) -> Any:
    return min(kind.low + value * kind.step, kind.high) if _stride(kind) else value
