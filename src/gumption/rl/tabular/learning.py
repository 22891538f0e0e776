"""Monte Carlo control, SARSA and Q-learning (Sutton and Barto 2018), which differ in one target.

They run compiled on a built-in world, and on any other the loop over episodes runs as Python.
"""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np

from gumption.core.draws import below, stream, uniform
from gumption.core.kernels import Array, helper, kernel, method
from gumption.rl.tabular.settings import LEARNERS, LearnerSettings

Q_LEARNING, SARSA, MONTE_CARLO = range(len(LEARNERS))

_CELL = np.dtype(
    [("value", np.float64), ("visits", np.int64), ("met_in", np.int64), ("allowed", np.bool_)],
    align=True,
)
_STEP = np.dtype(
    [("state", np.int32), ("action", np.int32), ("reward", np.float64), ("counts", np.bool_)],
    align=True,
)
_RULES = np.dtype(
    [
        *(
            (name, np.float64)
            for name in ("first_epsilon", "fading", "gamma", "rate", "forgetting")
        ),
        *((name, np.int64) for name in ("target", "limit")),
        *((name, np.bool_) for name in ("over_k", "first_visit", "exploring_starts")),
        *((name, np.float64) for name in ("epsilon", "horizon")),  # Of the current episode.
    ],
    align=True,
)
_LONGEST_EPISODE = 10_000_000


class World(Protocol):
    def begin(self, episode: int, anywhere: bool, random: Array) -> int:
        """The first state. With `anywhere`, any that the world can start in."""

    def step(self, state: int, action: int, random: Array) -> tuple[int, float, bool, bool]:
        """The next state, the reward, and whether it terminated or was cut off."""


@method
def begin(world: World, episode: int, anywhere: bool, random: Array) -> int:
    return world.begin(episode, anywhere, random)


@method
def step(world: World, state: int, action: int, random: Array) -> tuple[int, float, bool, bool]:
    return world.step(state, action, random)


class Learner(NamedTuple):
    cells: Array
    """By state and action."""
    rules: Array
    trail: Array
    """The episode so far."""
    random: Array


class Tally(NamedTuple):
    episodes: int
    steps: int
    """Those two count from the start, and the rest cover one call."""
    total_reward: float = 0.0
    wins: int = 0
    losses: int = 0


def new_learner(
    algo: str, settings: LearnerSettings, shape: tuple[int, int], episode_limit: int, seed: int
) -> Learner:
    cells = np.zeros(shape, _CELL)
    cells["value"], cells["allowed"] = settings.initial_value, True
    first, fading, over_k = settings.schedule()
    target, limit = LEARNERS.index(algo), min(episode_limit, _LONGEST_EPISODE)
    rates = settings.gamma, settings.learning_rate or 0, settings.forgetting or 0
    switches = over_k, settings.first_visit, settings.exploring_starts
    rules = (first, fading, *rates, target, limit, *switches, first, 1)
    return Learner(
        cells, np.array([rules], _RULES), np.zeros(limit + 1, _STEP), stream(seed, target)
    )


@kernel
def practise(world: World, learner: Learner, before: Tally, episodes: int, steps: int) -> Tally:
    """Play whole episodes, until either count is reached."""
    episode, spent, total, wins, losses = before.episodes, before.steps, 0.0, 0, 0
    anywhere, limit = learner.rules[0]["exploring_starts"], learner.rules[0]["limit"]
    while episode < episodes and spent < steps:
        episode += 1
        state = begin(world, episode, anywhere, learner.random)
        action, earned, time = _first_action(learner, episode, spent, state), 0.0, 0
        while action >= 0:
            state, reward, over, cut = step(world, state, action, learner.random)
            earned, time = earned + reward, time + 1
            action = _react(learner, episode, time, state, reward, over, cut or time >= limit)
        spent, total = spent + time, total + earned
        wins, losses = wins + (earned > 0), losses + (earned < 0)
    return Tally(episode, spent, total, wins, losses)


@kernel
def _first_action(learner: Learner, episode: int, steps: int, state: int) -> int:
    rules = learner.rules[0]
    rules.epsilon = rules.first_epsilon / (episode if rules.over_k else 1)
    if rules.fading < math.inf:
        rules.epsilon *= math.exp(-episode / rules.fading)
    rules.horizon = rules.forgetting or (steps + 1) / episode
    action = _choose(learner, state, 1.0 if rules.exploring_starts else rules.epsilon)
    _note(learner, episode, 0, state, action)
    return action


@kernel
def _react(
    learner: Learner, episode: int, time: int, state: int, reward: float, over: bool, cut: bool
) -> int:
    """Learn from a step. Gives the next action, or -1 at the end."""
    rules, last = learner.rules[0], learner.trail[time - 1]
    last.reward = reward
    if rules.target == Q_LEARNING:
        _update(learner, last, reward + (0.0 if over else rules.gamma * _best(learner, state)))
    action = -1 if over else _choose(learner, state, rules.epsilon)
    ahead = 0.0 if over else learner.cells[state, action].value  # A time limit is not the end.
    if rules.target == SARSA:
        _update(learner, last, reward + rules.gamma * ahead)
    if not (over or cut):
        _note(learner, episode, time, state, action)
        return action
    if rules.target == MONTE_CARLO:
        for past in range(time - 1, -1, -1):
            ahead = learner.trail[past].reward + rules.gamma * ahead
            if learner.trail[past].counts:
                _update(learner, learner.trail[past], ahead)
    return -1


@helper
def _note(learner: Learner, episode: int, time: int, state: int, action: int) -> None:
    cell, entry = learner.cells[state, action], learner.trail[time]
    entry.state, entry.action = state, action
    entry.counts = cell.met_in != episode or not learner.rules[0].first_visit
    cell.met_in = episode


@helper
def _update(learner: Learner, entry: Any, target: float) -> None:
    """With no fixed rate, visit n moves by H / (H + n - 1) (Jin 2018). H = 1 is a plain mean.

    Early targets rest on bad values, and take longer to wash out the longer episodes are.
    """
    cell, rules = learner.cells[entry.state, entry.action], learner.rules[0]
    rate = rules.rate or rules.horizon / (rules.horizon + cell.visits)
    cell.value += rate * (target - cell.value)
    cell.visits += 1


@helper
def _best(learner: Learner, state: int) -> float:
    best = -math.inf
    for cell in learner.cells[state]:
        if cell.allowed:
            best = max(best, cell.value)
    return best


@helper
def _choose(learner: Learner, state: int, epsilon: float) -> int:
    """ε-greedy among the allowed actions, with ties broken at random."""
    floor = -math.inf if uniform(learner.random) < epsilon else _best(learner, state)
    chosen = ties = 0
    for action, cell in enumerate(learner.cells[state]):
        if cell.allowed and cell.value >= floor:
            ties += 1
            if ties == 1 or below(learner.random, ties) == 0:
                chosen = action
    return chosen
