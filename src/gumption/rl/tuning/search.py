"""The search: batches of trials, each asked for with only the batches before it in view."""

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution
from optuna.trial import FrozenTrial, TrialState

from gumption.core.errors import GumptionError
from gumption.core.jobs import Jobs, WorkerLost
from gumption.core.statistics import readable
from gumption.core.text import Progress
from gumption.optimize.samplers import Sampler, distribution
from gumption.rl.baselines import Baselines
from gumption.rl.seeds import EpisodeSeeds, Purpose
from gumption.rl.task import Task
from gumption.rl.tuning.ledger import RERUNS, Entry, Ledger
from gumption.rl.tuning.pace import Pace
from gumption.rl.tuning.plan import TuningPlan
from gumption.rl.tuning.space import STEPS, SettingSpace
from gumption.rl.tuning.trial import Order, Outcome, run_trial

TRIAL_EPISODES, RERUN_EPISODES = 20, 30
_RUNGS = (0.25, 0.5)  # Shares of the longest budget.
_GIVE_UP_AFTER = 20  # Trials, if every one of them has failed.


class Stage(IntEnum):
    SEARCH = 0
    FINALISTS = 1
    FINAL = 2


@dataclass(frozen=True)
class Search:
    plan: TuningPlan
    seed: int
    task: Task
    space: SettingSpace
    defaults: Mapping[str, Any]
    """The value of each setting that the search would otherwise leave alone."""
    baselines: Baselines
    ledger: Ledger
    jobs: Jobs
    pace: Pace
    progress: Progress

    def run(self) -> None:
        """Optimisers take turns, so that a race has equal budgets whenever it stops."""
        for first in itertools.count(0, self.plan.batch):
            count = min(self.plan.batch, (self.plan.trials or first + self.plan.batch) - first)
            if count <= 0:
                return
            batches = [self._orders(name, first, count) for name in self.plan.optimizers]
            orders = [order for turn in itertools.zip_longest(*batches) for order in turn if order]
            if not self.plan.seconds:
                orders.sort(key=self._effort, reverse=True)  # So that the lanes end together.
            finished = 0
            for order, outcome in self.carry_out(self._in_time(orders)):
                if outcome.state != "out of time":
                    self._record(order, outcome)
                    finished += 1
            if finished < len(orders):
                return
            self._check_hope()

    def trials(self) -> list[Entry]:
        return [entry for name in self.plan.optimizers for entry in self.ledger.of(name)]

    def order(self, settings: Mapping[str, Any], steps: int, stage: Stage, turn: int) -> Order:
        """Each stage has its own training seeds, so a later one is fresh to all before it."""
        seed = (self.seed * 10**6 + turn) * len(Stage) + stage
        purpose = Purpose.SCORING if stage == Stage.FINAL else Purpose.VALIDATION
        if stage == Stage.SEARCH:  # Shared episodes take the luck of the start out of it.
            episodes = EpisodeSeeds(self.seed, purpose).take(TRIAL_EPISODES)
        else:
            episodes = EpisodeSeeds(seed, purpose).take(RERUN_EPISODES)
        fixed = {**self.plan.fixed, **settings}
        return Order(self.task, self.plan.algo, self.baselines, fixed, steps, seed, episodes)

    def carry_out(self, orders: Iterable[Order]) -> Iterator[tuple[Order, Outcome]]:
        for order, outcome in self.jobs.run(run_trial, orders):
            if isinstance(outcome, WorkerLost):
                outcome = Outcome("failed", error=str(outcome))
            yield order, outcome

    def entry(self, study: str, number: int, order: Order, outcome: Outcome) -> Entry:
        settings = json.loads(json.dumps(order.settings))  # As it will come back from storage.
        return Entry(
            study, number, settings, order.steps, order.seed, self.pace.clock.wall, outcome
        )

    @cached_property
    def _kinds(self) -> dict[str, BaseDistribution]:
        return {name: distribution(gene) for name, gene in self.space.searched.items()}

    def _params(self, entry: Entry) -> dict[str, Any]:
        return self.space.params({**entry.settings, STEPS: entry.steps})

    def _orders(self, name: str, first: int, count: int) -> list[Order]:
        """Those of the batch that begins with trial `first`, less any that are in the ledger."""
        known = self.ledger.of(name)
        missing = set(range(first, first + count)) - {entry.number for entry in known}
        if not missing:
            return []
        earlier = [entry.frozen(self._params(entry), self._kinds) for entry in known[:first]]
        rivals = [_bare(trial) for trial in earlier if trial.state == TrialState.COMPLETE]
        study = optuna.create_study(direction="maximize", sampler=self._sampler(name, first))
        study.add_trials(earlier)
        if not first and self.space.holds(usual := {**self.defaults, STEPS: self.plan.steps}):
            study.enqueue_trial(self.space.params(usual))
        orders = []
        for trial in (study.ask(self._kinds) for _ in range(count)):
            settings = self.space.settings(trial.params)
            steps = settings.pop(STEPS, self.plan.steps)
            order = self.order(settings, steps, Stage.SEARCH, trial.number)
            rungs = [round(share * self.plan.steps) for share in _RUNGS]
            if trial.number in missing:
                orders.append(
                    replace(order, rungs=rungs, rivals=rivals, label=(name, trial.number))
                )
        return orders

    def _sampler(self, name: str, first: int) -> optuna.samplers.BaseSampler:
        plan = self.plan
        if name == "tpe":
            seed = int(np.random.SeedSequence([self.seed, first]).generate_state(1)[0])
            return optuna.samplers.TPESampler(seed=seed, n_startup_trials=plan.batch)
        return Sampler(
            name, seed=self.seed, batch=plan.batch, horizon=plan.horizon, search_space=self._kinds
        )

    def _effort(self, order: Order) -> float:
        """A rough guide to how long it will take."""
        own = {**self.defaults, **order.settings}
        samples = own.get("updates", 0) * own["batch_size"] / own["train_every"] or own["epochs"]
        return float(order.steps * (2000 + samples * sum(np.atleast_1d(own["hidden"]))))

    def _in_time(self, orders: Sequence[Order]) -> Iterator[Order]:
        for order in orders:
            if self.plan.seconds and not self.pace.allows_a_trial(self.jobs.lanes):
                return
            yield replace(order, seconds=self.pace.seconds_left)

    def _record(self, order: Order, outcome: Outcome) -> None:
        name, number = order.label
        entry = self.entry(name, number, order, outcome)
        self.ledger.add(entry, self._params(entry), self._kinds)
        trials = [entry.outcome for entry in self.ledger.entries if entry.study != RERUNS]
        scores = [t.score for t in trials if t.state == "complete" and t.score is not None]
        total = f" of {self.plan.trials * len(self.plan.optimizers)}" if self.plan.trials else ""
        best = f" | best {readable(max(scores))}" if scores else ""
        self.progress(f"{self.pace.clock.wall:.0f} s | {len(trials)}{total} trials{best}")

    def _check_hope(self) -> None:
        outcomes = [entry.outcome for entry in self.trials()]
        if len(outcomes) >= _GIVE_UP_AFTER and all(each.state == "failed" for each in outcomes):
            raise GumptionError(
                f"All {len(outcomes)} trials failed. The last: {outcomes[-1].error}"
            )


def _bare(trial: FrozenTrial) -> FrozenTrial:
    return optuna.trial.create_trial(
        value=trial.value, intermediate_values=trial.intermediate_values
    )
