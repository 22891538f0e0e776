"""Deep Q-learning, with double targets and a dueling head (Mnih 2015; van Hasselt, Wang 2016)."""

from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from annotated_types import Interval

from gumption.core.settings import Natural
from gumption.nets.layers import Array
from gumption.nets.network import Network
from gumption.nets.optimiser import Moments, Step, descend, initial_moments
from gumption.rl.agent import Policy
from gumption.rl.algorithms.choosing import EpsilonSettings, epsilon_greedy, taken, temptation
from gumption.rl.algorithms.interface import Feedback, Situation
from gumption.rl.collector import Choice
from gumption.rl.layout import Layout, forbid
from gumption.rl.replay import Sample
from gumption.rl.settings import ReplaySettings


@dataclass(frozen=True, kw_only=True)
class Settings(EpsilonSettings, ReplaySettings):
    double: bool = True
    dueling: bool = True
    action_gap: Annotated[float, Interval(ge=0, lt=1)] = 0.6
    target_every: Natural = 0


class State(NamedTuple):
    online: Network
    target: Network
    moments: Moments
    copied_at: Array
    """The step at which the target was last a copy of the online network."""


def defaults(name: str, layout: Layout) -> Settings:
    settings = Settings(learning_rate=5e-3, huber_delta=0.2, updates=128, recency=3.0)
    if layout.picture:
        return replace(
            settings, epsilon_steps=15_000.0, epsilon_end=0.03, action_gap=0.3, huber_delta=1.0
        )
    if layout.measurements:
        return settings
    # Little carries over between categories: each must be tried, and then remembered.
    exploring = max(settings.epsilon_steps, 20.0 * layout.flags * layout.actions)
    return replace(settings, epsilon_steps=exploring, learning_rate=2e-3, recency=0.0, n_step=2)


def dueling(outputs: Array) -> Array:
    """A state value, then each action's advantage, become each action's value."""
    value, advantages = outputs[..., :1], outputs[..., 1:]
    return value + advantages - advantages.mean(axis=-1, keepdims=True)


def double_q_target(reward: Array, discount: Array, chooser: Array, valuer: Array) -> Array:
    """One network picks the next action and another values it."""
    return reward + discount * taken(valuer, chooser.argmax(axis=1, keepdims=True))


def regret(q_values: Array, action: Array) -> Array:
    """How far the action falls short of the best, up to one.

    Taking a share of it off the target widens the gaps between actions, so that errors in the
    values less often change the choice (advantage learning; Bellemare 2016).
    """
    return jnp.minimum(q_values.max(axis=1) - taken(q_values, action), 1)


def initial_state(settings: Settings, layout: Layout, random: np.random.Generator) -> State:
    network = settings.network(layout, layout.actions + settings.dueling, random)
    return State(network, network, initial_moments(network), np.int32(0))


def act(settings: Settings, layout: Layout, situation: Situation) -> Choice:
    # A dueling head's state value shifts all actions alike.
    scores = situation.outputs[:, int(settings.dueling) :]
    return epsilon_greedy(settings, situation._replace(outputs=scores))


def update(
    settings: Settings, layout: Layout, state: State, batch: Sample, steps: Array
) -> tuple[State, Feedback]:
    if settings.target_every:
        due = steps // settings.target_every > state.copied_at // settings.target_every
        target = state.online.map(lambda new, old: jnp.where(due, new, old), state.target)
        state = state._replace(target=target, copied_at=jnp.where(due, steps, state.copied_at))
    step = settings.step_at(steps)
    return jax.lax.scan(lambda state, one: _learn(settings, layout, state, one, step), state, batch)


def networks(state: State) -> tuple[Network, ...]:
    return (state.online,)


def greedy(settings: Settings, layout: Layout, networks: tuple[Network, ...]) -> Policy:
    return Policy(_q_network(settings, networks[0]), values="actions")


def _q_network(settings: Settings, network: Network) -> Network:
    return network.map_head(dueling) if settings.dueling else network


def _learn(
    settings: Settings, layout: Layout, state: State, batch: Sample, step: Step
) -> tuple[State, Feedback]:
    now, action, reward, discount, following = batch.transitions
    target = _q_network(settings, state.target)
    chooser = valuer = target(following.inputs)
    if settings.double:
        chooser = _q_network(settings, state.online)(following.inputs)
    wanted = double_q_target(reward, discount, forbid(chooser, following.allowed), valuer)
    wanted -= settings.action_gap * regret(forbid(target(now.inputs), now.allowed), action)

    def loss(online: Network) -> tuple[Array, Array]:
        q_values = _q_network(settings, online)(now.inputs)
        errors = taken(q_values, action) - wanted
        misfit = (batch.weight * optax.huber_loss(errors, delta=settings.huber_delta)).mean()
        return misfit + 0.1 * temptation(layout, q_values, now.allowed), errors

    (value, errors), gradient = jax.value_and_grad(loss, has_aux=True)(state.online)
    online, moments = descend(state.online, gradient, state.moments, step)
    target = state.target if settings.target_every else state.target.blend(online, settings.tau)
    return State(online, target, moments, state.copied_at), Feedback({"q_loss": value}, errors)
