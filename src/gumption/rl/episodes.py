"""Whole episodes under the greedy policy, for validation, scoring and watching."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from gumption.core.workers import Workers, default_count
from gumption.rl.agent import Policy
from gumption.rl.envs import Envs
from gumption.rl.layout import Window
from gumption.rl.sources import EnvSource, is_built_in
from gumption.rl.task import Task

SCORING_EPISODES = 100
_GROUP = 25


class Episode(NamedTuple):
    seed: int
    total_reward: float
    length: int


def workers_for(source: EnvSource) -> int:
    """A helper imports modules afresh, so it could miss what a program has changed in its own."""
    return default_count() if is_built_in(source) else 1


def play(task: Task, policy: Policy, seeds: Sequence[int], workers: Workers) -> list[Episode]:
    """One episode for each seed, so that short episodes count no more than long ones."""
    # Matrix products round differently by batch size, so groups never depend on the workers.
    count = 2 * -(-len(seeds) // (2 * _GROUP))
    groups = [group.tolist() for group in np.array_split(seeds, count) if len(group)]
    return list(chain.from_iterable(workers.map(partial(play_together, task, policy), groups)))


def play_together(
    task: Task,
    policy: Policy,
    seeds: Sequence[int],
    on_frame: Callable[[Envs, int], object] | None = None,
) -> list[Episode]:
    """Play side by side. `on_frame` gets environments that can draw, and the step count."""
    totals, lengths, time = np.zeros(len(seeds)), np.zeros(len(seeds), int), 0
    playing, past = np.arange(len(seeds)), policy.blank(task.codec, len(seeds))
    with closing(task.make(len(seeds), "rgb_array" if on_frame else None)) as envs:
        rows = envs.reset(playing.tolist(), seeds)
        while len(playing):
            actions, past = policy.decide(task.codec.layout, rows, past)
            step = envs.step(playing.tolist(), actions)
            rows, time = step.rows, time + 1
            totals[playing] += step.reward
            if on_frame:
                on_frame(envs, time)
            if step.ended.any():
                lengths[playing[step.ended]] = time
                playing, rows = playing[~step.ended], rows[~step.ended]
                past = Window._make(part[~step.ended] for part in past)
    return list(map(Episode, seeds, totals.tolist(), lengths.tolist()))
