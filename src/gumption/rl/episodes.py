"""Whole episodes under the greedy policy, for validation, scoring and watching."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from gumption.core.workers import Workers, default_count
from gumption.rl.agent import Agent
from gumption.rl.sources import EnvSource, is_built_in
from gumption.rl.task import CheckedEnv, Task

SCORING_EPISODES = 100
_GROUP = 10


class Episode(NamedTuple):
    seed: int
    total_reward: float
    length: int


def workers_for(source: EnvSource) -> int:
    """A helper imports modules afresh, so it could miss what a program has changed in its own."""
    return default_count() if is_built_in(source) else 1


def play(task: Task, agent: Agent, seeds: Sequence[int], workers: Workers) -> list[Episode]:
    """One episode for each seed, so that short episodes count no more than long ones."""
    # Matrix products round differently by batch size, so groups never depend on the workers.
    count = 2 * -(-len(seeds) // (2 * _GROUP))
    groups = [group.tolist() for group in np.array_split(seeds, count) if len(group)]
    return list(chain.from_iterable(workers.map(partial(play_together, task, agent), groups)))


def play_together(
    task: Task,
    agent: Agent,
    seeds: Sequence[int],
    on_frame: Callable[[CheckedEnv, int], object] | None = None,
) -> list[Episode]:
    """Play side by side. `on_frame` gets an environment that can draw, and its step count."""
    with ExitStack() as stack:
        render_mode = "rgb_array" if on_frame else None
        envs = [stack.enter_context(closing(task.make(render_mode))) for _ in seeds]
        playing = {index: envs[index].reset(seed) for index, seed in enumerate(seeds)}
        totals, lengths = [0.0] * len(seeds), [0] * len(seeds)
        while playing:
            actions = agent.act_on_vectors(np.array(list(playing.values())))
            for index, action in zip(list(playing), actions, strict=True):
                playing[index], reward, terminated, truncated = envs[index].step(action)
                totals[index] += reward
                lengths[index] += 1
                if on_frame:
                    on_frame(envs[index], lengths[index])
                if terminated or truncated:
                    del playing[index]
    return list(map(Episode, seeds, totals, lengths))
