"""PPO from a policy that already works, on a world that steps all its copies in one call."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from gumption.nets.layers import Array
from gumption.nets.network import Inputs
from gumption.rl.agent import Policy
from gumption.rl.algorithms import policy_gradient
from gumption.rl.algorithms.policy_gradient import Settings, State
from gumption.rl.algorithms.traces import trainee
from gumption.rl.distributions import gaussian, with_spread
from gumption.rl.experience import Lesson, minibatches
from gumption.rl.layout import Layout, Window
from gumption.rl.learner import Learner
from gumption.rl.transitions import Transitions


class Outcome(NamedTuple):
    rows: Array
    """Where each step led, before any new episode began."""
    reward: Array
    terminated: Array
    ended: Array


class World(Protocol):
    rows: Array
    """What each copy sees now. One whose episode ends begins the next by itself."""

    def step(self, actions: Array) -> Outcome: ...


class Refiner:
    """For a Box of actions. `spread` is that of the first exploration around `policy`."""

    def __init__(
        self, policy: Policy, layout: Layout, settings: Settings, spread: float, seed: int
    ) -> None:
        self._start, self._layout, self._settings = policy, layout, settings
        self._random = np.random.default_rng(seed)
        actor = policy.network.map_head(partial(with_spread, spread=spread))
        critic = policy.critic or settings.network(layout, 1, self._random)
        state = State(trainee(actor), trainee(critic))
        self._learner = Learner(policy_gradient, settings, layout, self._random, state)
        self.steps = 0

    @property
    def policy(self) -> Policy:
        greedy = policy_gradient.greedy(self._settings, self._layout, self._learner.networks)
        return replace(greedy, normaliser=self._start.normaliser)

    def practise(self, world: World, rollouts: int, age: int) -> None:
        """Each is learned while the next is played. `age` sets how far the rates have decayed."""
        lesson = self._rollout(world)
        for remaining in reversed(range(rollouts)):
            self._learner.begin(lesson, self._start.normaliser, 1.0, age)
            if remaining:
                lesson = self._rollout(world)
            self._learner.finish()

    def _rollout(self, world: World) -> Lesson:
        settings, random, actor = self._settings, self._random, self._learner.networks[0]
        steps = []
        for _ in range(settings.train_every // len(world.rows)):
            rows = world.rows
            choices = gaussian(actor(Inputs(self._start.normaliser.apply(rows)[:, None])))
            action = choices.sample(noise := self._layout.noise((len(rows),), random))
            steps.append(
                (rows, action, choices.log_probability_of_noise(noise), *world.step(action))
            )
        rows, action, odds, following, reward, terminated, ended = map(
            np.concatenate, zip(*steps, strict=True)
        )
        self.steps += len(rows)
        now, later = (Window(each[:, None], None, None) for each in (rows, following))
        discount = np.float32(settings.gamma) * ~terminated
        transitions = Transitions(now, action, reward.astype(np.float32), discount, later)
        continues, order = ~ended.reshape(len(steps), -1), minibatches(settings, len(rows), random)
        return Lesson(transitions, odds, continues, order, np.zeros_like(action))
