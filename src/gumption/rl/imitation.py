"""Behaviour cloning: a network that does what it was shown.

A clone's small errors carry it to states that no demonstration visited, where its errors grow.
The mend is to label those states too. Give an `expert` who can (DAgger; Ross 2011), or add
displaced states with corrected actions to the demonstrations.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from gumption.core.errors import InputError
from gumption.core.settings import check_at_least
from gumption.core.text import Progress
from gumption.nets.design import Design
from gumption.nets.fitting import Loss, Schedule, fit
from gumption.nets.layers import Array
from gumption.nets.network import InputShape, initialise
from gumption.rl.agent import Agent, Policy
from gumption.rl.codec import Codec
from gumption.rl.layout import Window
from gumption.rl.normaliser import UNCHANGED, ObservationStatistics
from gumption.rl.sources import EnvSource
from gumption.rl.task import Task, open_task

DESIGN, SCHEDULE = Design(), Schedule(epochs=60)


def clone(
    env: EnvSource,
    observations: Sequence[Any],
    actions: Sequence[Any],
    *,
    expert: Callable[[Any], Any] | None = None,
    rounds: int = 5,
    env_args: Mapping[str, Any] | None = None,
    design: Design = DESIGN,
    schedule: Schedule = SCHEDULE,
    seed: int = 0,
    progress: Progress = lambda line: None,
) -> Agent:
    """An agent for `env` that takes each of `actions` on seeing the matching observation.

    With an `expert`, a function from observation to action, the clone then plays `rounds` times
    for as many steps as it was shown, and also learns what the expert would have done.
    """
    check_at_least(rounds=(rounds, 0), seed=(seed, 0))
    if not 0 < len(observations) == len(actions):
        raise InputError("A demonstration needs an action for each observation, and at least one.")
    task = open_task(env, env_args).with_masks(False)
    codec, random = task.codec, np.random.default_rng(seed)
    rows, targets = _encoded(codec, observations, actions)
    policy = imitate(codec, rows, targets, blank_policy(codec, rows, design, seed), schedule, seed)
    for done in range(rounds if expert else 0):
        assert expert
        progress(f"round {done + 1} of {rounds} with the expert")
        visited = _visited(task, Agent(codec, policy), len(actions), random)
        more_rows, more_targets = _encoded(codec, visited, list(map(expert, visited)))
        rows, targets = np.concatenate([rows, more_rows]), np.concatenate([targets, more_targets])
        policy = imitate(codec, rows, targets, policy, schedule, seed)
    return Agent(codec, policy)


def blank_policy(codec: Codec, rows: Array, design: Design, seed: int) -> Policy:
    """An untrained one, whose inputs are scaled to suit these encoded observations."""
    if design.memory:
        raise InputError("A clone acts on one observation at a time, and cannot have memory.")
    layout, normaliser = codec.layout, UNCHANGED
    if layout.features:
        statistics = ObservationStatistics(codec.measured)
        statistics.add(rows[:, layout.feature_columns])
        normaliser = statistics.normaliser()
    shape, random = InputShape(layout.features, layout.picture), np.random.default_rng(seed)
    return Policy(initialise(design, shape, layout.actions, random), normaliser=normaliser)


def imitate(
    codec: Codec,
    rows: Array,
    actions: Array,
    start: Policy,
    schedule: Schedule,
    seed: int,
) -> Policy:
    """`start`, fitted to encoded observations and actions."""
    layout = codec.layout
    inputs = layout.perceive(Window(rows[:, None], None, None), start.normaliser).inputs
    loss: Loss = "cross_entropy" if len(layout.choices) == 1 else "squared_error"
    targets = actions[:, 0] if loss == "cross_entropy" else layout.for_critic(actions)
    fitted = fit(start.network, inputs, targets, loss, schedule, seed)
    return replace(start, actor=fitted.network)


def _encoded(
    codec: Codec, observations: Sequence[Any], actions: Sequence[Any]
) -> tuple[Array, Array]:
    try:
        return codec.encode(list(observations), ()), codec.encode_actions(actions)
    except (ValueError, TypeError, LookupError) as error:
        raise InputError(f"The demonstration does not fit the environment: {error}.") from None


def _visited(task: Task, agent: Agent, steps: int, random: np.random.Generator) -> list[Any]:
    visited: list[Any] = []
    with task.copy() as env:
        while len(visited) < steps:
            observation, ended = env.reset(seed=int(random.integers(2**31)))[0], False
            while not ended and len(visited) < steps:
                visited.append(deepcopy(observation))
                observation, _, terminated, truncated, _ = env.step(agent.act(observation))
                ended = terminated or truncated
    return visited
