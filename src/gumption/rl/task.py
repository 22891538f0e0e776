"""The facts of an environment, found by looking at one copy, and the means to make more."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, Self

import gymnasium as gym
import numpy as np

from gumption.core.errors import GumptionError, InputError
from gumption.rl import atari
from gumption.rl.codec import Codec
from gumption.rl.distributions import random_actions
from gumption.rl.envs import MASK_KEY, Envs, fault
from gumption.rl.sources import Builder, Env, EnvSource, builder

EPISODE_CAP = 1000
"""The least cap on an episode's steps, for an environment that declares no time limit."""
_PROBE_STEPS = 10_000


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    build: Builder
    codec: Codec
    episode_limit: int
    capped: bool
    """Whether `episode_limit` is ours, because the environment has none."""
    has_lives: bool
    reward_threshold: float | None
    metadata: Mapping[str, Any]

    @property
    def can_draw(self) -> bool:
        return "rgb_array" in self.metadata.get("render_modes", ())

    def make(self, count: int, render_mode: str | None = None) -> Envs:
        return Envs(self.name, self.codec, [self.copy(render_mode) for _ in range(count)])

    def copy(self, render_mode: str | None = None) -> Env:
        env = _build(self.name, self.build, render_mode)
        return gym.wrappers.TimeLimit(env, self.episode_limit) if self.capped else env

    def with_masks(self, masked: bool) -> Self:
        spaces = self.codec.observation_space, self.codec.action_space
        return replace(self, codec=Codec(*spaces, masked=masked))


def open_task(source: EnvSource, env_args: Mapping[str, Any] | None = None) -> Task:
    build = builder(source, env_args or {})
    given = source if isinstance(source, str) else "The environment"
    with closing(_build(given, build, None)) as env:
        if callable(source):
            with closing(_build(given, build, None)) as second:
                if second.unwrapped is env.unwrapped:
                    raise InputError("The factory must make a new environment each time.")
        spec = env.unwrapped.spec
        name = spec.id if spec else type(env.unwrapped).__name__
        if not (hasattr(env, "observation_space") and hasattr(env, "action_space")):
            raise InputError(f"{name} must set observation_space and action_space.")
        codec = Codec(env.observation_space, env.action_space, masked=_gives_masks(name, env))
        limit = _declared_limit(env) or atari.game_limit(spec)
        threshold = spec.reward_threshold if spec else None
        return Task(
            name=name,
            build=build,
            codec=codec,
            episode_limit=limit or _cap(Envs(name, codec, [env]), codec),
            capped=limit is None,
            has_lives=atari.is_atari(spec),
            reward_threshold=None if threshold is None else float(threshold),
            metadata=dict(env.metadata),
        )


def _gives_masks(name: str, env: Env) -> bool:
    try:
        _, info = env.reset(seed=0)
        return MASK_KEY in info
    except Exception as error:
        raise fault(name, "reset()", error) from error


def _declared_limit(env: Env) -> int | None:
    limits = []
    while isinstance(env, gym.Wrapper):
        if isinstance(env, gym.wrappers.TimeLimit):
            limits.append(env._max_episode_steps)
        env = env.env
    return min(limits, default=None)


def _cap(envs: Envs, codec: Codec) -> int:
    """Play one random episode, so that the cap spares an environment that keeps its own time."""
    layout, random = codec.layout, np.random.default_rng(0)
    rows = envs.reset([0], [0])
    for length in range(1, _PROBE_STEPS + 1):
        step = envs.step([0], random_actions(layout, 1, layout.allowed(rows), random))
        if step.ended[0]:
            return max(EPISODE_CAP, 2 * length if step.terminated[0] else length)
        rows = step.rows
    return EPISODE_CAP


def _build(name: str, build: Builder, render_mode: str | None) -> Env:
    try:
        return build(render_mode)
    except GumptionError:
        raise
    except Exception as error:
        raise fault(name, "its constructor", error) from error
