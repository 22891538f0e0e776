"""An environment as the engine sees it: its facts, and copies that are checked at every step."""

import math
import traceback
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from gumption.core.errors import GumptionError, InputError
from gumption.rl.sources import Builder, Env, EnvSource, builder
from gumption.rl.spaces import Floats, Space, check_supported, observation_encoder

EPISODE_CAP = 1000
"""The least cap on an episode's steps, for an environment that declares no time limit."""
_PROBE_STEPS = 10_000


class EnvironmentFault(GumptionError):  # noqa: N818 - EnvironmentError is a built-in.
    """The user's environment raised, or returned something that cannot be learned from."""


class Step(NamedTuple):
    observation: Floats
    reward: float
    terminated: bool
    truncated: bool


class CheckedEnv:
    """One copy of an environment. Observations come out flat, and faults come out as messages."""

    def __init__(self, name: str, env: Env) -> None:
        self._name, self._env = name, env
        self._encode = observation_encoder(env.observation_space)
        self._zeros = np.zeros(gym.spaces.flatdim(env.observation_space), np.float32)

    def reset(self, seed: int | None = None) -> Floats:
        try:
            observation, _ = self._env.reset(seed=seed)
            return self._vector(observation)
        except Exception as error:
            raise _fault(self._name, "reset()", error) from error

    def step(self, action: Any) -> Step:
        try:
            observation, reward, terminated, truncated, _ = self._env.step(action)
            reward = reward.item() if isinstance(reward, np.ndarray) else float(reward)
            if not abs(reward) < 1e30:
                raise ValueError(f"the reward is {reward}; NaN and infinity cannot be learned from")
            return Step(self._vector(observation), reward, bool(terminated), bool(truncated))
        except Exception as error:
            raise _fault(self._name, "step()", error) from error

    def render(self) -> Any:
        try:
            return self._env.render()
        except Exception as error:
            raise _fault(self._name, "render()", error) from error

    def close(self) -> None:
        self._env.close()

    def _vector(self, observation: Any) -> Floats:
        vector = self._encode(observation)
        # The product is NaN if any entry is NaN or infinite, and is the quickest way to ask.
        if math.isnan(np.vdot(vector, self._zeros)):
            raise ValueError(f"the observation holds NaN or infinity: {observation!r:.200}")
        return vector


@dataclass(frozen=True)
class Task:
    name: str
    build: Builder
    observation_space: Space
    action_space: Space
    episode_limit: int
    capped: bool
    """Whether `episode_limit` is ours, because the environment has none."""
    reward_threshold: float | None
    metadata: Mapping[str, Any]

    @property
    def can_draw(self) -> bool:
        return "rgb_array" in self.metadata.get("render_modes", ())

    def make(self, render_mode: str | None = None) -> CheckedEnv:
        env = _build(self.name, self.build, render_mode)
        if self.capped:
            env = gym.wrappers.TimeLimit(env, self.episode_limit)
        return CheckedEnv(self.name, env)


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
        check_supported(env.observation_space, env.action_space)
        limit = _declared_limit(env)
        threshold = spec.reward_threshold if spec else None
        return Task(
            name=name,
            build=build,
            observation_space=env.observation_space,
            action_space=env.action_space,
            episode_limit=limit or _cap(CheckedEnv(name, env), env.action_space),
            capped=limit is None,
            reward_threshold=None if threshold is None else float(threshold),
            metadata=dict(env.metadata),
        )


def _declared_limit(env: Env) -> int | None:
    limits = []
    while isinstance(env, gym.Wrapper):
        if isinstance(env, gym.wrappers.TimeLimit):
            limits.append(env._max_episode_steps)
        env = env.env
    return min(limits, default=None)


def _cap(env: CheckedEnv, actions: Space) -> int:
    """Play one random episode, so that the cap spares an environment that keeps its own time."""
    env.reset(seed=0)
    actions.seed(0)
    for length in range(1, _PROBE_STEPS + 1):
        step = env.step(actions.sample())
        if step.terminated or step.truncated:
            return max(EPISODE_CAP, length if step.truncated else 2 * length)
    return EPISODE_CAP


def _build(name: str, build: Builder, render_mode: str | None) -> Env:
    try:
        return build(render_mode)
    except GumptionError:
        raise
    except Exception as error:
        raise _fault(name, "its constructor", error) from error


def _fault(name: str, during: str, error: Exception) -> EnvironmentFault:
    """Name the line of the user's own code where there is one, since no traceback is shown."""
    libraries = tuple(str(Path(file).parent) for file in (gym.__file__, np.__file__, __file__))
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(libraries)]
    place = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
    cause = str(error).partition(" was raised from the environment creator")[0]
    return EnvironmentFault(f"{name} failed in {during}{place}. {type(error).__name__}: {cause}")
