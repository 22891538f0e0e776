"""Priorities from a learned policy. It acts on NumPy alone."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gumption.core.errors import InputError
from gumption.rescue.triage.env import Triage, observations
from gumption.rescue.triage.people import SENSORS, Floats
from gumption.rl.agent import Agent
from gumption.rl.agent_file import AGENT_FILE, load

DISCLAIMER = (
    "These priorities are advice and are not clinically validated: the policy was trained on "
    "simulated people only, and it does not recognise injuries in pictures."
)

_SHIPPED = Path(__file__).with_name(AGENT_FILE)
_ROWS_AT_ONCE = 4096
_RED_LINES = {"breathing": (6, np.inf), "skin_temperature": (-np.inf, 40)}
"""Beyond these, among usual readings, the policy has learned to blame the sensor. We must not."""
_LEAST, _MOST = np.array([_RED_LINES.get(name, (-np.inf, np.inf)) for name in SENSORS]).T


def priorities(readings: ArrayLike, agent: Agent | None = None) -> NDArray[np.int64]:
    """From 1, the most urgent, to 5. The last axis is of `SENSORS`, and NaN is a dead sensor."""
    values = np.asarray(readings, float)
    if values.shape[-1:] != (len(SENSORS),):
        raise InputError(f"Readings need a column for each of {', '.join(SENSORS)}.")
    agent = agent or load_policy()
    rows = observations(values.reshape(-1, len(SENSORS)))
    actions = np.zeros(len(rows), np.int64)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        past = agent.policy.blank(agent.codec, len(some))
        chosen, _ = agent.policy.decide(agent.codec.layout, some, past)
        actions[start : start + len(some)] = chosen[:, 0]
    return 1 + actions.reshape(values.shape[:-1])


def advised(readings: Floats, agent: Agent) -> NDArray[np.int64]:
    """For real people: the policy's priorities, or 1 past a red line or with no readings."""
    is_grave = past_red_lines(readings).any(axis=-1) | np.isnan(readings).all(axis=-1)
    return np.where(is_grave, 1, priorities(readings, agent))


def past_red_lines(readings: Floats) -> NDArray[np.bool_]:
    return np.asarray((readings < _LEAST) | (readings > _MOST))


def load_policy(run: str | Path | None = None) -> Agent:
    """The shipped one, or that of a run of `gumption train gumption/Triage-v0`."""
    agent, env = _shipped() if run is None else load(run), Triage()
    if (agent.observation_space, agent.action_space) != (env.observation_space, env.action_space):
        raise InputError(f"{run} was not trained on gumption/Triage-v0.")
    return agent


@cache
def _shipped() -> Agent:
    return load(_SHIPPED)
