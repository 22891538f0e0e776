"""What play without thought scores: random actions, and the best single action held throughout."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from gumption.core.statistics import Score, mean_score, readable
from gumption.core.workers import Workers
from gumption.nets.layers import Array
from gumption.rl.agent import Decide
from gumption.rl.codec import Codec
from gumption.rl.distributions import random_actions
from gumption.rl.episodes import play, returns_of
from gumption.rl.layout import Layout, one_hot
from gumption.rl.seeds import EpisodeSeeds, Purpose
from gumption.rl.task import Task

_EPISODES = 10
_MOST_ACTIONS = 18
_HEATS = ((2, 3), (4, 1))  # Episodes for each action, and how many actions go through.
_LONGEST_HEAT = 2000  # Steps. A held action can keep a game waiting for half an hour.


@dataclass(frozen=True)
class Baselines:
    random: Score
    constant: Score
    action: Any
    """The constant one, as a value in the action space."""
    can_end: bool
    """Whether any of their episodes ended before the time limit."""

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "can_end"}

    def __str__(self) -> str:
        return (
            f"Random play scores {readable(self.random.mean)}, and the best constant action "
            f"({self.action}) scores {readable(self.constant.mean)}."
        )


@dataclass(frozen=True)
class _RandomPlay:
    def start(self, codec: Codec, seeds: Sequence[int]) -> Decide:
        layout, random = codec.layout, np.random.default_rng(seeds)
        return lambda rows, _: random_actions(layout, len(rows), layout.allowed(rows), random)


@dataclass(frozen=True)
class _ConstantPlay:
    by_seed: Mapping[int, Array]

    def start(self, codec: Codec, seeds: Sequence[int]) -> Decide:
        actions = np.array([self.by_seed[seed] for seed in seeds])
        return lambda rows, playing: where_allowed(codec.layout, actions[playing], rows)


def where_allowed(layout: Layout, actions: Array, rows: Array) -> Array:
    """`actions`, with the first allowed one in place of any that a mask forbids."""
    if not layout.masked:
        return actions
    return layout.by_choice(one_hot(actions, layout.choices), layout.allowed(rows)).argmax(axis=2)


def measure_baselines(task: Task, seed: int, workers: Workers) -> Baselines:
    """The constant action is chosen on some episodes and scored on others."""
    seeds, actions = EpisodeSeeds(seed, Purpose.SCORING), _constant_actions(task.codec.layout)
    final = seeds.take(_EPISODES)
    brief = replace(task, capped=True, episode_limit=min(task.episode_limit, _LONGEST_HEAT))
    for episodes, places in _HEATS:
        heat = seeds.take(episodes * len(actions))
        player = _ConstantPlay(dict(zip(heat, actions.repeat(episodes, axis=0), strict=True)))
        results = np.array(play(brief, player, heat, workers)).reshape(len(actions), episodes, -1)
        _, rewards, lengths = results.mean(axis=1).T
        actions = actions[np.lexsort((lengths, -rewards))[:places]]
    players = _RandomPlay(), _ConstantPlay(dict.fromkeys(final, actions[0]))
    random, constant = (play(task, player, final, workers) for player in players)
    return Baselines(
        random=mean_score(returns_of(random)),
        constant=mean_score(returns_of(constant)),
        action=np.asarray(task.codec.decode(actions)[0]).tolist(),
        can_end=any(episode.length < task.episode_limit for episode in random + constant),
    )


def _constant_actions(layout: Layout) -> Array:
    """Each option, or a Box's middle and ends. Of too many, the plainest and a sample."""
    options = [tuple(range(count)) for count in layout.choices] or [(0, -1, 1)] * layout.dimensions
    actions = list(itertools.islice(itertools.product(*options), _MOST_ACTIONS + 1))
    if len(actions) > _MOST_ACTIONS:
        random = np.random.default_rng(0)
        drawn = np.column_stack([random.choice(each, _MOST_ACTIONS - 2) for each in options])
        actions = [actions[0], tuple(each[-1] for each in options), *drawn]
    return np.array(actions, int if layout.choices else np.float32)
