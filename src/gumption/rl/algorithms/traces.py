"""What on-policy algorithms share: λ-returns, and epochs of minibatches."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from gumption.nets.layers import Array
from gumption.nets.network import Network
from gumption.nets.optimiser import Moments, Step, descend, initial_moments
from gumption.rl.experience import Lesson


class Trainee(NamedTuple):
    network: Network
    moments: Moments


def trainee(network: Network) -> Trainee:
    return Trainee(network, initial_moments(network))


def lambda_returns(lesson: Lesson, next_values: Array, trace_decay: Array) -> Array:
    """Each step's reward, plus a blend of the next value and the next step's own return.

    Less the step's value, this is the generalised advantage estimate (Schulman 2016).
    """

    def back(later: Array, step: tuple[Array, ...]) -> tuple[Array, Array]:
        reward, discount, value, continues = step
        total = reward + discount * (value + trace_decay * continues * (later - value))
        return total, total

    flat = lesson.transitions.reward, lesson.transitions.discount, next_values
    reward, discount, values = (jnp.reshape(part, lesson.continues.shape) for part in flat)
    steps = reward, discount, values, lesson.continues
    return jax.lax.scan(back, values[-1], steps, reverse=True)[1].ravel()


def run_epochs(
    learner: Trainee, loss: Callable[[Network, Any], Array], rows: Any, order: Array, step: Step
) -> tuple[Trainee, Array]:
    """Descend `loss` on each minibatch of `rows` in turn. Also gives each one's loss."""

    def learn(learner: Trainee, chosen: Array) -> tuple[Trainee, Array]:
        minibatch = jax.tree.map(lambda part: part[chosen], rows)
        value, gradient = jax.value_and_grad(loss)(learner.network, minibatch)
        return Trainee(*descend(learner.network, gradient, learner.moments, step)), value

    return jax.lax.scan(learn, learner, order)
