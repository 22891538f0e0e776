"""Soft actor-critic, with twin critics and a learned temperature (Haarnoja 2018)."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from gumption.core.settings import NonNegative, Positive
from gumption.nets.layers import Array
from gumption.nets.network import Inputs, Network
from gumption.nets.optimiser import Moments, descend, initial_moments
from gumption.rl.agent import Policy
from gumption.rl.algorithms.critics import Critics, CriticSettings, alternate, new_critics
from gumption.rl.algorithms.interface import Feedback, Situation
from gumption.rl.collector import Choice, plain_choice
from gumption.rl.distributions import Gaussian, gaussian, gaussian_means
from gumption.rl.layout import Layout
from gumption.rl.replay import Sample


@dataclass(frozen=True, kw_only=True)
class Settings(CriticSettings):
    temperature: Positive = 0.03
    temperature_rate: NonNegative = 0.012
    entropy_start: float = 0.0
    entropy_end: float = -2.0


class Actor(NamedTuple):
    network: Network
    moments: Moments
    log_temperature: Array


State = tuple[Actor, Critics]


def defaults(name: str, layout: Layout) -> Settings:
    settings = Settings(learning_rate=6e-3, gamma=0.995, huber_delta=0.15, updates=64, recency=2.5)
    return replace(settings, entropy_start=-1.0, entropy_end=-3.0) if layout.is_large else settings


def squashed(policy: Gaussian, noise: Array) -> tuple[Array, Array]:
    """tanh of a Gaussian sample, and its log density."""
    action = jnp.tanh(policy.sample(noise))
    stretch = jnp.log(1 - action**2 + 1e-6).sum(axis=1)
    return action, policy.log_probability_of_noise(noise) - stretch


def initial_state(settings: Settings, layout: Layout, random: np.random.Generator) -> State:
    network = settings.network(layout, 2 * layout.dimensions, random)
    actor = Actor(network, initial_moments(network), np.log(np.float32(settings.temperature)))
    return actor, new_critics(settings, layout, random)


def act(settings: Settings, layout: Layout, situation: Situation) -> Choice:
    noise = layout.noise((len(situation.outputs),), situation.random)
    return plain_choice(np.tanh(gaussian(situation.outputs).sample(noise)))


def update(
    settings: Settings, layout: Layout, state: State, batch: Sample, steps: Array
) -> tuple[State, Feedback]:
    step, start, end = settings.step_at(steps), settings.entropy_start, settings.entropy_end
    wanted_entropy = end + (start - end) * settings.decay(steps)

    def next_move(actor: Actor, inputs: Inputs, noise: Array) -> tuple[Array, Array]:
        action, log_density = squashed(gaussian(actor.network(inputs)), noise)
        return action, -jnp.exp(actor.log_temperature) * log_density

    def improve(
        actor: Actor, critics: Critics, inputs: Inputs, noise: Array
    ) -> tuple[Actor, dict[str, Array]]:
        temperature = jnp.exp(actor.log_temperature)

        def loss(network: Network) -> tuple[Array, Array]:
            action, log_density = squashed(gaussian(network(inputs)), noise)
            objective = critics.value(inputs, action) - temperature * log_density
            return -objective.mean(), -log_density.mean() / layout.dimensions

        (value, entropy), gradient = jax.value_and_grad(loss, has_aux=True)(actor.network)
        network, moments = descend(actor.network, gradient, actor.moments, step)
        warming = settings.temperature_rate * jnp.clip(wanted_entropy - entropy, -1, 1)
        measures = {"actor_loss": value, "entropy": entropy, "temperature": temperature}
        return Actor(network, moments, actor.log_temperature + warming), measures

    return alternate(settings, state, batch, step, next_move, improve)


def networks(state: State) -> tuple[Network, ...]:
    actor, critics = state
    return actor.network, critics.online[0]


def greedy(settings: Settings, layout: Layout, networks: tuple[Network, ...]) -> Policy:
    actor, critic = networks
    return Policy(actor.map_head(gaussian_means), critic, "state_and_action", squash=True)
