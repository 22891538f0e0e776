"""What is known of an environment beyond what playing it shows."""

from contextlib import closing
from functools import lru_cache
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from gumption.core.errors import InputError
from gumption.rl.blackjack.env import Blackjack
from gumption.rl.blackjack.exact import blackjack_model
from gumption.rl.mdps.mdp import Mdp
from gumption.rl.mdps.model import Model, fully_observed
from gumption.rl.mdps.reading import from_gymnasium
from gumption.rl.task import Task

_HARMLESS = (gym.wrappers.TimeLimit, gym.wrappers.OrderEnforcing, gym.wrappers.PassiveEnvChecker)
_LONGEST_HORIZON = 20_000


@lru_cache(maxsize=1)
def model_of(task: Task) -> Model | None:
    """Only where the rules are surely the whole truth: a wrapper or a subclass may add to them."""
    env: Any
    with closing(task.copy()) as env:
        while type(env) in _HARMLESS:
            env = env.env
        if type(env) is Blackjack and task.episode_limit >= blackjack_model().horizon:
            return blackjack_model()
        is_plain = type(env) in (FrozenLakeEnv, CliffWalkingEnv, TaxiEnv)
        is_plain &= not getattr(env, "fickle_passenger", False)
        if not is_plain or task.episode_limit > _LONGEST_HORIZON:
            return None
        return fully_observed(
            _transitions(task, env), env.initial_state_distrib, task.episode_limit
        )


def mdp_of(task: Task) -> Mdp:
    """For a planner: the environment's own `P`, whatever is wrapped around it."""
    if model := model_of(task):
        return model.as_observed()
    with closing(task.copy()) as env:
        spaces = task.codec.observation_space, task.codec.action_space
        if not (
            hasattr(env.unwrapped, "P") and all(type(s) is gym.spaces.Discrete for s in spaces)
        ):
            raise InputError(
                f"Planning needs Discrete spaces and a transition table P, as FrozenLake has. "
                f"{task.name} has none, so learn it: --algo q-learning."
            )
        return _transitions(task, env.unwrapped)


def _transitions(task: Task, env: Any) -> Mdp:
    spaces: Any = task.codec.observation_space, task.codec.action_space
    states, actions = (range(space.start, space.start + space.n) for space in spaces)
    mdp = from_gymnasium(env.P, f"{task.name}'s P", states, actions)
    if task.codec.layout.masked and isinstance(env, TaxiEnv):
        return mdp.allowing(np.array([env.action_mask(state) for state in states], bool))
    return mdp
