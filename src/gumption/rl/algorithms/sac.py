"""Soft actor-critic, with twin critics and a learned temperature (Haarnoja 2018)."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from gumption.core.errors import InputError
from gumption.core.settings import Count, Fraction, NonNegative, Positive
from gumption.nets.mlp import MLP, Array, Layer, blend, forward, initialise, scale_output
from gumption.nets.optimiser import Moments, Step, descend, initial_moments
from gumption.rl.algorithms.interface import Batch, Feedback, Networks, Share, SharedSettings
from gumption.rl.collector import Choice
from gumption.rl.spaces import Floats

_LOG_STD_LOW, _LOG_STD_HIGH = -5.0, 2.0


@dataclass(frozen=True, kw_only=True)
class Settings(SharedSettings):
    learning_rate: Positive = 6e-3
    huber_delta: Positive = 0.15
    tau: Share = 0.1
    gamma: Fraction = 0.995
    updates: Count = 64
    recency: NonNegative = 2.5

    actor_every: Count = 4
    temperature: Positive = 0.03
    temperature_rate: NonNegative = 0.012
    entropy_start: float = 0.0
    entropy_end: float = -2.0

    def __post_init__(self) -> None:
        if self.updates % self.actor_every:
            raise InputError(f"updates must be a multiple of actor_every ({self.actor_every})")


class Critics(NamedTuple):
    online: tuple[MLP, ...]
    target: tuple[MLP, ...]
    moments: Moments


class State(NamedTuple):
    actor: MLP
    moments: Moments
    critics: Critics
    log_temperature: Array


def squashed_gaussian(mean: Array, log_std: Array, noise: Array) -> tuple[Array, Array]:
    """tanh of a Gaussian sample, and its log density."""
    action = jnp.tanh(mean + jnp.exp(log_std) * noise)
    log_gaussian = -0.5 * noise**2 - log_std - 0.5 * math.log(2 * math.pi)
    return action, (log_gaussian - jnp.log(1 - action**2 + 1e-6)).sum(axis=-1)


def soft_target(reward: Array, discount: Array, twins: list[Array], bonus: Array) -> Array:
    """The lower of two critics' values for the next step, plus its entropy bonus."""
    return reward + discount * (jnp.minimum(*twins) + bonus)


def initial_state(
    settings: Settings, inputs: int, actions: int, random: np.random.Generator
) -> State:
    actor = initialise([inputs, *settings.hidden, 2 * actions], random)
    twins = tuple(initialise([inputs + actions, *settings.hidden, 1], random) for _ in range(2))
    critics = Critics(twins, twins, initial_moments(twins))
    return State(actor, initial_moments(actor), critics, np.log(np.float32(settings.temperature)))


def act(
    settings: Settings, actor: MLP, inputs: Floats, steps: int, random: np.random.Generator
) -> Choice:
    mean, log_std = _gaussian(actor, inputs)
    noise = random.standard_normal(mean.shape, np.float32)
    return Choice(np.tanh(mean + np.exp(log_std) * noise), np.zeros(len(inputs), bool))


def update(settings: Settings, state: State, batch: Batch, steps: Array) -> tuple[State, Feedback]:
    step = settings.step_at(steps)
    start, end = settings.entropy_start, settings.entropy_end
    wanted = end + (start - end) * settings.decay(steps)

    def learn(state: State, group: Batch) -> tuple[State, Feedback]:
        critics, (errors, critic_loss) = jax.lax.scan(
            lambda critics, one: _learn_critics(settings, state, critics, one, step),
            state.critics,
            group,
        )
        state, measures = _learn_actor(
            settings, state._replace(critics=critics), group, step, wanted
        )
        return state, Feedback(errors, {"critic_loss": critic_loss, **measures})

    groups = jax.tree.map(lambda x: x.reshape(-1, settings.actor_every, *x.shape[1:]), batch)
    return jax.lax.scan(learn, state, groups)


def networks(state: State) -> Networks:
    return Networks(state.actor, state.critics.online[0])


def greedy(settings: Settings, networks: Networks, value_unit: float) -> Networks:
    *body, head = networks.actor
    means = Layer(*(np.split(part, 2, axis=-1)[0].copy() for part in head))
    return Networks((*body, means), scale_output(networks.critic, value_unit))


def _gaussian(actor: MLP, inputs: Array) -> tuple[Array, Array]:
    outputs = forward(actor, inputs)
    actions = outputs.shape[1] // 2
    # The offset starts the spread near 0.6, wide enough to cover the squashed range.
    unit = (outputs.__array_namespace__().tanh(outputs[:, actions:] + 0.3) + 1) / 2
    return outputs[:, :actions], _LOG_STD_LOW + (_LOG_STD_HIGH - _LOG_STD_LOW) * unit


def _values(twins: tuple[MLP, ...], observation: Array, action: Array) -> list[Array]:
    inputs = jnp.concatenate([observation, action], axis=1)
    return [forward(critic, inputs)[:, 0] for critic in twins]


def _learn_critics(
    settings: Settings, state: State, critics: Critics, batch: Batch, step: Step
) -> tuple[Critics, tuple[Array, Array]]:
    observation, action, reward, discount, following = batch.transitions
    next_action, log_density = squashed_gaussian(*_gaussian(state.actor, following), batch.noise)
    bonus = -jnp.exp(state.log_temperature) * log_density
    wanted = soft_target(reward, discount, _values(critics.target, following, next_action), bonus)

    def loss(twins: tuple[MLP, ...]) -> tuple[Array, Array]:
        errors = [value - wanted for value in _values(twins, observation, action)]
        losses = sum(optax.huber_loss(error, delta=settings.huber_delta) for error in errors)
        return (batch.weight * losses).mean(), errors[0]

    (value, errors), gradient = jax.value_and_grad(loss, has_aux=True)(critics.online)
    twins, moments = descend(critics.online, gradient, critics.moments, step)
    target = tuple(blend(*pair, settings.tau) for pair in zip(critics.target, twins, strict=True))
    return Critics(twins, target, moments), (errors, value)


def _learn_actor(
    settings: Settings, state: State, group: Batch, step: Step, wanted_entropy: Array
) -> tuple[State, dict[str, Array]]:
    observation, noise = group.transitions.observation[0], group.noise[-1]
    temperature = jnp.exp(state.log_temperature)

    def loss(actor: MLP) -> tuple[Array, Array]:
        action, log_density = squashed_gaussian(*_gaussian(actor, observation), noise)
        first, second = _values(state.critics.online, observation, action)
        objective = (first + second) / 2 - temperature * log_density
        return -objective.mean(), -log_density.mean() / noise.shape[1]

    (value, entropy), gradient = jax.value_and_grad(loss, has_aux=True)(state.actor)
    actor, moments = descend(state.actor, gradient, state.moments, step)
    shortfall = jnp.clip(wanted_entropy - entropy, -1, 1)
    log_temperature = state.log_temperature + settings.temperature_rate * shortfall
    measures = {"actor_loss": value, "entropy": entropy, "temperature": temperature}
    return State(actor, moments, state.critics, log_temperature), measures
