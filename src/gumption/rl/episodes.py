"""Whole episodes with no learning, for validation, scoring and watching."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gumption.core.workers import Workers, default_count
from gumption.rl.agent import Decide
from gumption.rl.codec import Codec
from gumption.rl.envs import Envs, Steps
from gumption.rl.sources import EnvSource, is_built_in
from gumption.rl.task import Task

SCORING_EPISODES = 100
_GROUP = 25


class Player(Protocol):
    """A policy, or a stand-in for one."""

    def start(self, codec: Codec, seeds: Sequence[int]) -> Decide: ...


class Episode(NamedTuple):
    seed: int
    total_reward: float
    length: int


def returns_of(episodes: Sequence[Episode]) -> NDArray[np.float64]:
    return np.array([episode.total_reward for episode in episodes])


def workers_for(source: EnvSource) -> int:
    """A helper imports modules afresh, so it could miss what a program has changed in its own."""
    return default_count() if is_built_in(source) else 1


def play(task: Task, player: Player, seeds: Sequence[int], workers: Workers) -> list[Episode]:
    """One episode for each seed, so that short episodes count no more than long ones."""
    return in_groups(partial(play_together, task, player), seeds, workers)


def in_groups[Outcome](
    job: Callable[[Sequence[int]], list[Outcome]], seeds: Sequence[int], workers: Workers
) -> list[Outcome]:
    # Matrix products round differently by batch size, so groups never depend on the workers.
    count = 2 * -(-len(seeds) // (2 * _GROUP))
    groups = [group.tolist() for group in np.array_split(seeds, count) if len(group)]
    return list(chain.from_iterable(workers.map(job, groups)))


def play_together(
    task: Task,
    player: Player,
    seeds: Sequence[int],
    on_frame: Callable[[Envs, int], object] | None = None,
    on_step: Callable[[list[int], NDArray[Any], Steps], object] | None = None,
) -> list[Episode]:
    """Play side by side.

    `on_frame` gets environments that can draw, and the step count. `on_step` gets the episodes
    that are under way, their actions and what came of them.
    """
    totals, lengths, time = np.zeros(len(seeds)), np.zeros(len(seeds), int), 0
    playing, decide = np.arange(len(seeds)), player.start(task.codec, seeds)
    with closing(task.make(len(seeds), "rgb_array" if on_frame else None)) as envs:
        rows = envs.reset(playing.tolist(), seeds)
        while which := playing.tolist():
            actions = decide(rows, playing)
            step = envs.step(which, actions)
            rows, time = step.rows, time + 1
            totals[playing] += step.reward
            if on_frame:
                on_frame(envs, time)
            if on_step:
                on_step(which, actions, step)
            if step.ended.any():
                lengths[playing[step.ended]] = time
                playing, rows = playing[~step.ended], rows[~step.ended]
    return list(map(Episode, seeds, totals.tolist(), lengths.tolist(), strict=True))
