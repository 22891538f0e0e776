"""Deep Q-learning, with double targets and a dueling head (Mnih 2015; van Hasselt, Wang 2016)."""

from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
import optax
from annotated_types import Interval

from gumption.core.settings import Count, Fraction, Natural, NonNegative, Positive
from gumption.nets.mlp import MLP, Array, Layer, blend, forward, initialise, scale_output
from gumption.nets.optimiser import Moments, Step, descend, initial_moments
from gumption.rl.algorithms.interface import (
    Batch,
    Feedback,
    Networks,
    Share,
    SharedSettings,
    TaskSize,
)
from gumption.rl.collector import Choice
from gumption.rl.spaces import Floats


@dataclass(frozen=True, kw_only=True)
class Settings(SharedSettings):
    learning_rate: Positive = 5e-3
    huber_delta: Positive = 0.2
    tau: Share = 0.1
    updates: Count = 128
    recency: NonNegative = 3.0

    double: bool = True
    dueling: bool = True
    action_gap: Annotated[float, Interval(ge=0, lt=1)] = 0.6
    target_every: Natural = 0
    epsilon_start: Fraction = 1.0
    epsilon_end: Fraction = 0.1
    epsilon_steps: Positive = 5000.0

    def scaled_to(self, size: TaskSize) -> Self:
        settings = super().scaled_to(size)
        if size.measurements:
            return settings
        # Little carries over between categories: each must be tried, and then remembered.
        exploring = max(self.epsilon_steps, 20.0 * size.flags * size.actions)
        rate = self.learning_rate / 3
        return replace(settings, epsilon_steps=exploring, learning_rate=rate, recency=0.0, n_step=2)


class State(NamedTuple):
    online: MLP
    target: MLP
    moments: Moments
    copied_at: Array
    """The step at which the target was last a copy of the online network."""


def dueling(outputs: Array) -> Array:
    """A state value, then each action's advantage, become each action's value."""
    value, advantages = outputs[..., :1], outputs[..., 1:]
    return value + advantages - advantages.mean(axis=-1, keepdims=True)


def double_q_target(reward: Array, discount: Array, chooser: Array, valuer: Array) -> Array:
    """One network picks the next action and another values it."""
    chosen = jax.nn.one_hot(chooser.argmax(axis=1), chooser.shape[1])
    return reward + discount * (valuer * chosen).sum(axis=1)


def regret(q_values: Array, taken: Array) -> Array:
    """How far the action taken (one-hot) falls short of the best, up to one.

    Taking a share of it off the target widens the gaps between actions, so that errors in the
    values less often change the choice (advantage learning; Bellemare 2016).
    """
    return jnp.minimum(q_values.max(axis=1) - (q_values * taken).sum(axis=1), 1)


def epsilon(settings: Settings, steps: int) -> float:
    remaining = max(0.0, 1 - steps / settings.epsilon_steps)
    linear = settings.epsilon_end + remaining * (settings.epsilon_start - settings.epsilon_end)
    return float(linear * settings.decay(steps))


def initial_state(
    settings: Settings, inputs: int, actions: int, random: np.random.Generator
) -> State:
    network = initialise([inputs, *settings.hidden, actions + settings.dueling], random)
    return State(network, network, initial_moments(network), np.int32(0))


def act(
    settings: Settings, actor: MLP, inputs: Floats, steps: int, random: np.random.Generator
) -> Choice:
    # A dueling head's state value shifts all actions alike.
    scores = forward(actor, inputs)[:, int(settings.dueling) :]
    best = scores.argmax(axis=1)
    dice, pick = random.random((2, len(inputs)))
    action = np.where(dice < epsilon(settings, steps), (pick * scores.shape[1]).astype(int), best)
    return Choice(action, action != best)


def update(settings: Settings, state: State, batch: Batch, steps: Array) -> tuple[State, Feedback]:
    if settings.target_every:
        due = steps // settings.target_every > state.copied_at // settings.target_every
        target = jax.tree.map(lambda *both: jnp.where(due, *both), state.online, state.target)
        state = state._replace(target=target, copied_at=jnp.where(due, steps, state.copied_at))
    step = settings.step_at(steps)
    return jax.lax.scan(lambda state, one: _learn(settings, state, one, step), state, batch)


def networks(state: State) -> Networks:
    return Networks(state.online)


def greedy(settings: Settings, networks: Networks, value_unit: float) -> Networks:
    return Networks(scale_output(_q_network(settings, networks.actor), value_unit))


def _q_network(settings: Settings, layers: MLP) -> MLP:
    """The dueling sum is linear, so it folds into the last layer."""
    return (*layers[:-1], Layer(*map(dueling, layers[-1]))) if settings.dueling else layers


def _learn(settings: Settings, state: State, batch: Batch, step: Step) -> tuple[State, Feedback]:
    observation, action, reward, discount, next_observation = batch.transitions

    def q_values(layers: MLP, inputs: Array) -> Array:
        return forward(_q_network(settings, layers), inputs)

    valuer = q_values(state.target, next_observation)
    chooser = q_values(state.online, next_observation) if settings.double else valuer
    taken = jax.nn.one_hot(action, valuer.shape[1])
    wanted = double_q_target(reward, discount, chooser, valuer)
    wanted -= settings.action_gap * regret(q_values(state.target, observation), taken)

    def loss(online: MLP) -> tuple[Array, Array]:
        errors = (q_values(online, observation) * taken).sum(axis=1) - wanted
        return (batch.weight * optax.huber_loss(errors, delta=settings.huber_delta)).mean(), errors

    (value, errors), gradient = jax.value_and_grad(loss, has_aux=True)(state.online)
    online, moments = descend(state.online, gradient, state.moments, step)
    target = state.target if settings.target_every else blend(state.target, online, settings.tau)
    return State(online, target, moments, state.copied_at), Feedback(errors, {"q_loss": value})
