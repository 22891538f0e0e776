"""A score, and whether it was earned by playing or by camping.

A balanced pole also stands still until the time limit, so a habit alone proves nothing. It is
flagged if the agent does no better than play without thought, or as well with its controls held.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from gumption.core.statistics import Score, certain, mean_score, readable
from gumption.core.workers import Workers
from gumption.nets.layers import Array
from gumption.rl.agent import Decide, Policy
from gumption.rl.baselines import Baselines, where_allowed
from gumption.rl.codec import Codec
from gumption.rl.envs import Steps
from gumption.rl.episodes import Episode, in_groups, play, play_together, returns_of
from gumption.rl.tabular.table import Table
from gumption.rl.task import Task

FLAGS = {
    "repeats": "repeats one action",
    "stays": "stays in one place",
    "waits": "only waits for the time limit",
    "no_better": "is not clearly better than random play or a constant action",
}

_NEARLY_ALWAYS = 0.9
_STILL = 0.1  # Late movement, as a share of all the movement seen.
_SHORTEST_STAY = 10
_HELD_EPISODES = 10
_TREMOR = 0.05  # Enough to topple a balance, and too little to leave a corner.
_MOST_COORDINATES = 32


class Habits(NamedTuple):
    """Of one episode."""

    episode: Episode
    actions: Counter[tuple[float, ...]]
    place: Array
    spread: Array
    late_spread: Array
    """The observation's mean, its variance, and its variance in the latter half."""
    late_reward: float
    timed_out: bool


class Exact(NamedTuple):
    """Mean returns worked out from the environment's rules."""

    value: float
    best: float

    @property
    def gap(self) -> float:
        return max(0.0, round(self.best - self.value, 12))

    def __str__(self) -> str:
        gap = readable(float(f"{self.gap:.2g}"))
        short = f"{gap} short of the best possible, {readable(self.best)}"
        return (
            f"exactly {readable(self.value)}, {short if self.gap > 1e-9 else 'the best possible'}"
        )


@dataclass(frozen=True)
class Conduct:
    score: Score
    baselines: Baselines
    flags: tuple[str, ...]
    exact: Exact | None = None

    @property
    def value(self) -> float:
        """The best estimate of the mean return."""
        return self.exact.value if self.exact else self.score.mean

    def to_json(self) -> dict[str, Any]:
        scores = self.baselines.to_json()
        found = {"score": asdict(self.score), "baselines": scores, "flags": list(self.flags)}
        exact = self.exact
        return found | {"exact": exact._asdict() | {"gap": exact.gap}} if exact else found

    def __str__(self) -> str:
        return f"{self.baselines} {warning(self.flags)}".strip()


class Judged:
    """A result that has a `conduct`."""

    conduct: Conduct

    @property
    def score(self) -> Score:
        return self.conduct.score

    @property
    def flags(self) -> tuple[str, ...]:
        return self.conduct.flags


def warning(flags: Sequence[str]) -> str:
    return f"Flagged: the agent {', and '.join(FLAGS[flag] for flag in flags)}." if flags else ""


def observe(task: Task, policy: Policy, seeds: Sequence[int], workers: Workers) -> list[Habits]:
    return in_groups(partial(_observe_together, task, policy), seeds, workers)


def judge(
    task: Task, policy: Policy, seen: Sequence[Habits], baselines: Baselines, workers: Workers
) -> Conduct:
    episodes = [habits.episode for habits in seen]
    score = sampled = mean_score(returns_of(episodes))
    exact = None
    if isinstance(policy, Policy) and isinstance(policy.actor, Table):
        from gumption.rl.tabular.exact import exact_baselines, value_of
        from gumption.rl.tabular.models import model_of

        if model := model_of(task):
            exact = Exact(value_of(model, policy), model.best)
            score, baselines = certain(exact.value), exact_baselines(model, baselines)
    flags = [name for name, shows in _SYMPTOMS.items() if shows(seen)]
    if not (score.clearly_above(baselines.random) and score.clearly_above(baselines.constant)):
        flags.append("no_better")
    elif task.reward_threshold is not None and score.mean >= task.reward_threshold:
        flags = []
    elif flags and not _as_good_held(task, policy, episodes, baselines, workers):
        # Hovering takes skill, but it puts off an ending and earns nothing meanwhile.
        stalls = baselines.can_end and sum(habits.late_reward for habits in seen) <= 0
        flags = ["waits"] if stalls and "waits" in flags else []
    return Conduct(sampled, baselines, tuple(flags), exact)


def _repeats(seen: Sequence[Habits]) -> bool:
    actions: Counter[tuple[float, ...]] = Counter()
    for habits in seen:
        actions.update(habits.actions)
    return max(actions.values()) >= _NEARLY_ALWAYS * actions.total()


def _stays(seen: Sequence[Habits]) -> bool:
    if np.median([habits.episode.length for habits in seen]) < _SHORTEST_STAY:
        return False
    places, spreads, late = np.array([(h.place, h.spread, h.late_spread) for h in seen]).swapaxes(
        0, 1
    )
    overall = places.var(axis=0) + spreads.mean(axis=0)
    moving = overall > 1e-12 * places.mean(axis=0) ** 2
    shares = late[:, moving] / overall[moving]
    return not moving.any() or bool(np.median(shares.mean(axis=1)) < _STILL**2)


def _waits(seen: Sequence[Habits]) -> bool:
    return sum(habits.timed_out for habits in seen) >= _NEARLY_ALWAYS * len(seen)


_SYMPTOMS = {"repeats": _repeats, "stays": _stays, "waits": _waits}


@dataclass(frozen=True)
class _HeldPlay:
    """The policy for `steps` steps, and from then on its last action."""

    policy: Policy
    steps: int

    def start(self, codec: Codec, seeds: Sequence[int]) -> Decide:
        layout, random, clock = codec.layout, np.random.default_rng(seeds), count()
        own = self.policy.start(codec, seeds)
        last: dict[int, Array] = {}

        def decide(rows: Array, playing: Array) -> Array:
            if next(clock) < self.steps:
                last.update(zip(playing, actions := own(rows, playing), strict=True))
                return actions
            held = np.array([last[episode] for episode in playing])
            if layout.choices:
                return where_allowed(layout, held, rows)
            return held + _TREMOR * layout.noise((len(held),), random)

        return decide


def _as_good_held(
    task: Task, policy: Policy, episodes: Sequence[Episode], baselines: Baselines, workers: Workers
) -> bool:
    """Whether the latter half of an episode goes nearly as well with no decisions at all."""
    episodes = episodes[:_HELD_EPISODES]
    halfway = int(np.median([episode.length for episode in episodes])) // 2
    if 2 * halfway < _SHORTEST_STAY:
        return False
    held = play(task, _HeldPlay(policy, halfway), [episode.seed for episode in episodes], workers)
    own = returns_of(episodes).mean()
    return bool(own - returns_of(held).mean() <= 0.1 * abs(own - baselines.random.mean))


def _observe_together(task: Task, policy: Policy, seeds: Sequence[int]) -> list[Habits]:
    layout = task.codec.layout
    width = layout.feature_columns.stop
    # A wide observation is followed along a few random directions.
    shape = width * (width > _MOST_COORDINATES), _MOST_COORDINATES
    directions = np.random.default_rng(0).standard_normal(shape, np.float32)
    log = []

    def note(which: list[int], actions: Array, step: Steps) -> None:
        places = step.rows[:, :width]
        places = places @ directions if len(directions) else places
        log.append((which, actions, places, step.reward, step.terminated))

    episodes = play_together(task, policy, seeds, on_step=note)
    owners, *columns = map(np.concatenate, zip(*log, strict=True))
    if not layout.choices:
        columns[0] = np.round(5 * columns[0].clip(-1, 1))
    return [
        _habits(episode, *(column[owners == index] for column in columns))
        for index, episode in enumerate(episodes)
    ]


def _habits(episode: Episode, actions: Array, places: Array, rewards: Array, over: Array) -> Habits:
    late, places = slice(episode.length // 2, None), places.astype(float)
    return Habits(
        episode,
        Counter(map(tuple, actions.tolist())),
        places.mean(axis=0),
        places.var(axis=0),
        places[late].var(axis=0),
        float(rewards[late].sum()),
        timed_out=not over[-1],
    )
