"""Deterministic policy gradients: TD3 (Fujimoto 2018), and DDPG (Lillicrap 2016).

DDPG is TD3 without the twin critic, the delayed actor and the noise on target actions.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from gumption.core.settings import NonNegative
from gumption.nets.layers import Array
from gumption.nets.network import Inputs, Network
from gumption.nets.optimiser import Moments, descend, initial_moments
from gumption.rl.agent import Policy
from gumption.rl.algorithms.critics import Critics, CriticSettings, alternate, new_critics
from gumption.rl.algorithms.interface import Feedback, Situation
from gumption.rl.collector import Choice, plain_choice
from gumption.rl.layout import Layout
from gumption.rl.replay import Sample

_NOISE_CLIP = 2.5  # In standard deviations.


@dataclass(frozen=True, kw_only=True)
class Settings(CriticSettings):
    action_noise: NonNegative = 0.4
    target_noise: NonNegative = 0.1
    saturation_cost: NonNegative = 0.005


class Actor(NamedTuple):
    online: Network
    target: Network
    moments: Moments


State = tuple[Actor, Critics]


def defaults(name: str, layout: Layout) -> Settings:
    td3 = Settings(
        learning_rate=4e-3, gamma=0.995, huber_delta=0.15, updates=64, recency=2.5, n_step=8
    )
    return td3 if name == "td3" else replace(td3, twin=False, actor_every=1, target_noise=0.0)


def initial_state(settings: Settings, layout: Layout, random: np.random.Generator) -> State:
    network = settings.network(layout, layout.dimensions, random)
    return Actor(network, network, initial_moments(network)), new_critics(settings, layout, random)


def act(settings: Settings, layout: Layout, situation: Situation) -> Choice:
    noise = layout.noise((len(situation.outputs),), situation.random)
    spread = settings.action_noise * settings.decay(situation.steps) ** 0.5
    return plain_choice(np.clip(np.tanh(situation.outputs) + spread * noise, -1, 1))


def update(
    settings: Settings, layout: Layout, state: State, batch: Sample, steps: Array
) -> tuple[State, Feedback]:
    step = settings.step_at(steps)

    def next_move(actor: Actor, inputs: Inputs, noise: Array) -> tuple[Array, Array]:
        blur = settings.target_noise * jnp.clip(noise, -_NOISE_CLIP, _NOISE_CLIP)
        return jnp.clip(jnp.tanh(actor.target(inputs)) + blur, -1, 1), 0.0

    def improve(
        actor: Actor, critics: Critics, inputs: Inputs, noise: Array
    ) -> tuple[Actor, dict[str, Array]]:
        def loss(network: Network) -> Array:
            outputs = network(inputs)
            # Far out on tanh's flat ends, no gradient would lead back.
            cost = settings.saturation_cost * (outputs**2).mean()
            return cost - critics.value(inputs, jnp.tanh(outputs)).mean()

        value, gradient = jax.value_and_grad(loss)(actor.online)
        online, moments = descend(actor.online, gradient, actor.moments, step)
        share = 1 - (1 - settings.tau) ** settings.actor_every
        return Actor(online, actor.target.blend(online, share), moments), {"actor_loss": value}

    return alternate(settings, state, batch, step, next_move, improve)


def networks(state: State) -> tuple[Network, ...]:
    actor, critics = state
    return actor.online, critics.online[0]


def greedy(settings: Settings, layout: Layout, networks: tuple[Network, ...]) -> Policy:
    actor, critic = networks
    return Policy(actor, critic, "state_and_action", squash=True)
