"""After the search: the best trials were partly lucky, so they are run again on fresh seeds.

Those runs choose the winner. Its score, and that of the defaults, come from seeds fresher still.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from gumption.core.statistics import Score, mean_score
from gumption.rl.agent import Policy
from gumption.rl.tuning.ledger import RERUNS, Entry
from gumption.rl.tuning.search import Search, Stage
from gumption.rl.tuning.trial import Order, Outcome


@dataclass(frozen=True)
class Runs:
    """One candidate on several seeds."""

    outcomes: Sequence[Outcome]
    floor: float
    """What a run that crashed or diverged counts as: the score of random play."""

    @property
    def scores(self) -> list[float]:
        return [self.floor if each.score is None else each.score for each in self.outcomes]

    @property
    def score(self) -> Score:
        return mean_score(self.scores)

    @property
    def flags(self) -> list[str]:
        """Those that at least half of the runs raise."""
        raised = [flag for outcome in self.outcomes for flag in outcome.flags]
        return [f for f in dict.fromkeys(raised) if 2 * raised.count(f) >= len(self.outcomes)]


@dataclass(frozen=True)
class Finalist:
    trial: Entry
    reruns: Runs

    @property
    def rank(self) -> tuple[bool, float]:
        """The trial counts as one more run. It is the only one if there was no time for others."""
        runs = replace(self.reruns, outcomes=[self.trial.outcome, *self.reruns.outcomes])
        return bool(runs.flags), -fmean(runs.scores)


@dataclass(frozen=True)
class Finals:
    finalists: Sequence[Finalist]
    """The winner first."""
    winner: Runs
    defaults: Runs


def leaders(trials: Sequence[Entry]) -> list[Entry]:
    """Complete trials, best first, with the flagged ones behind all others and no repeats."""
    complete = [entry for entry in trials if entry.outcome.state == "complete"]
    complete.sort(key=lambda entry: (bool(entry.outcome.flags), -(entry.outcome.score or 0)))
    distinct: dict[str, Entry] = {}
    for entry in complete:
        distinct.setdefault(repr(entry.candidate), entry)
    return list(distinct.values())


def hold_finals(search: Search, keep: Callable[[Policy], object]) -> Finals:
    """`keep` gets the winner's agent from its first final seed, which is a fair sample."""
    plan, ranked = search.plan, leaders(search.trials())
    champions = [best for name in plan.optimizers for best in leaders(search.ledger.of(name))[:1]]
    ranked.sort(key=lambda entry: entry not in champions)
    wanted = min(len(ranked), max(plan.finalists, len(champions)))
    count, repeats, seeds = search.pace.checks(search.jobs.lanes, wanted)
    entrants = ranked[:count] if count >= len(champions) else leaders(ranked)[:count]
    candidates = [entry.candidate for entry in entrants]
    reruns = _rerun(search, candidates, Stage.FINALISTS, repeats if count > 1 else 0, None)
    finalists = sorted(
        map(Finalist, entrants, reruns, strict=True), key=lambda finalist: finalist.rank
    )
    winner = finalists[0].trial
    return Finals(
        finalists, *_rerun(search, [winner.candidate, ({}, winner.steps)], Stage.FINAL, seeds, keep)
    )


def _rerun(
    search: Search,
    candidates: Sequence[tuple[dict[str, Any], int]],
    stage: Stage,
    seeds: int,
    keep: Callable[[Policy], object] | None,
) -> list[Runs]:
    ledger = search.ledger
    known = {_key(entry): entry.outcome for entry in ledger.of(RERUNS)}
    orders = [
        [search.order(*candidate, stage, turn) for turn in range(seeds)] for candidate in candidates
    ]
    if keep:
        orders[0][0] = replace(orders[0][0], wants_policy=True)
    due = [
        order for own in orders for order in own if order.wants_policy or _key(order) not in known
    ]
    doing = "Scoring the winner and the defaults" if keep else "Running the finalists again"
    search.progress(f"{doing} on fresh seeds…")
    for done, (order, outcome) in enumerate(search.carry_out(due), start=1):
        if keep and outcome.policy:
            keep(outcome.policy)
        if (key := _key(order)) not in known:
            known[key] = replace(outcome, policy=None)
            ledger.add(search.entry(RERUNS, len(known) - 1, order, known[key]), {}, {})
        search.progress(f"{doing}: {done} of {len(due)} runs")
    floor = search.baselines.random.mean
    return [Runs([known[_key(order)] for order in own], floor) for own in orders]


def _key(run: Order | Entry) -> str:
    return json.dumps([run.settings, run.steps, run.seed], sort_keys=True)
