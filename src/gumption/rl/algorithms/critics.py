"""What SAC and TD3 share: critics of a state and an action, learning ahead of the actor."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from gumption.core.errors import InputError
from gumption.core.settings import Count
from gumption.nets.layers import Array
from gumption.nets.network import Inputs, Network
from gumption.nets.optimiser import Moments, Step, descend, initial_moments
from gumption.rl.algorithms.interface import Feedback
from gumption.rl.layout import Layout
from gumption.rl.replay import Sample
from gumption.rl.settings import ReplaySettings


@dataclass(frozen=True, kw_only=True)
class CriticSettings(ReplaySettings):
    twin: bool = True
    actor_every: Count = 4

    def __post_init__(self) -> None:
        if self.updates % self.actor_every:
            raise InputError(f"updates must be a multiple of actor_every ({self.actor_every})")


class Critics(NamedTuple):
    online: tuple[Network, ...]
    target: tuple[Network, ...]
    moments: Moments

    def value(self, inputs: Inputs, action: Array) -> Array:
        return sum(_values(self.online, inputs, action)) / len(self.online)


def new_critics(settings: CriticSettings, layout: Layout, random: np.random.Generator) -> Critics:
    count = 1 + settings.twin
    online = tuple(settings.network(layout, 1, random, layout.dimensions) for _ in range(count))
    return Critics(online, online, initial_moments(online))


def cautious_target(reward: Array, discount: Array, values: list[Array], bonus: Array) -> Array:
    """The lowest of the critics' values for the next step, plus any bonus for it."""
    return reward + discount * (reduce(jnp.minimum, values) + bonus)


def alternate[Actor](
    settings: CriticSettings,
    state: tuple[Actor, Critics],
    batch: Sample,
    step: Step,
    next_move: Callable[[Actor, Inputs, Array], tuple[Array, Array]],
    improve: Callable[[Actor, Critics, Inputs, Array], tuple[Actor, dict[str, Array]]],
) -> tuple[tuple[Actor, Critics], Feedback]:
    """Update the critics on every minibatch, and `improve` the actor on every `actor_every`.

    `next_move` gives an action and its bonus. Both functions take inputs and noise last.
    """

    def learn(
        state: tuple[Actor, Critics], group: Sample
    ) -> tuple[tuple[Actor, Critics], Feedback]:
        actor, critics = state

        def criticise(critics: Critics, one: Sample) -> tuple[Critics, tuple[Array, Array]]:
            move = next_move(actor, one.transitions.next_observation.inputs, one.noise)
            return _learn(settings, critics, one, *move, step)

        critics, (critic_loss, errors) = jax.lax.scan(criticise, critics, group)
        inputs = jax.tree.map(lambda part: part[0], group.transitions.observation.inputs)
        actor, measures = improve(actor, critics, inputs, group.noise[-1])
        return (actor, critics), Feedback({"critic_loss": critic_loss, **measures}, errors)

    groups = jax.tree.map(lambda x: x.reshape(-1, settings.actor_every, *x.shape[1:]), batch)
    state, feedback = jax.lax.scan(learn, state, groups)
    return state, feedback._replace(errors=feedback.errors.reshape(batch.weight.shape))


def _values(critics: tuple[Network, ...], inputs: Inputs, action: Array) -> list[Array]:
    return [critic(inputs, action)[:, 0] for critic in critics]


def _learn(
    settings: CriticSettings,
    critics: Critics,
    batch: Sample,
    next_action: Array,
    bonus: Array,
    step: Step,
) -> tuple[Critics, tuple[Array, Array]]:
    now, action, reward, discount, following = batch.transitions
    next_values = _values(critics.target, following.inputs, next_action)
    wanted = cautious_target(reward, discount, next_values, bonus)

    def loss(online: tuple[Network, ...]) -> tuple[Array, Array]:
        errors = [value - wanted for value in _values(online, now.inputs, action)]
        losses = sum(optax.huber_loss(error, delta=settings.huber_delta) for error in errors)
        return (batch.weight * losses).mean(), errors[0]

    outcome, gradient = jax.value_and_grad(loss, has_aux=True)(critics.online)
    online, moments = descend(critics.online, gradient, critics.moments, step)
    pairs = zip(critics.target, online, strict=True)
    target = tuple(old.blend(new, settings.tau) for old, new in pairs)
    return Critics(online, target, moments), outcome
