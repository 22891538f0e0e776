"""Q(λ) over parallel environments (Gallici 2024).

Normalised layers keep it stable with no replay and no target network, so it costs a fraction
of DQN's arithmetic for each step. That is what counts with pictures.
"""

from dataclasses import dataclass, replace

import numpy as np
import optax

from gumption.nets.layers import Array
from gumption.nets.network import Network
from gumption.rl.agent import Policy
from gumption.rl.algorithms.choosing import EpsilonSettings, epsilon_greedy, taken, temptation
from gumption.rl.algorithms.interface import Feedback, Situation
from gumption.rl.algorithms.traces import Trainee, lambda_returns, run_epochs, trainee
from gumption.rl.collector import Choice
from gumption.rl.experience import Lesson
from gumption.rl.layout import Layout, Percept, forbid
from gumption.rl.settings import RolloutSettings


@dataclass(frozen=True, kw_only=True)
class Settings(EpsilonSettings, RolloutSettings):
    pass


def defaults(name: str, layout: Layout) -> Settings:
    settings = Settings(learning_rate=3e-3, trace_decay=0.8, epochs=4, epsilon_steps=10_000.0)
    if not layout.picture:
        return settings
    return replace(settings, epochs=2, train_every=512, epsilon_steps=20_000.0, epsilon_end=0.03)


def initial_state(settings: Settings, layout: Layout, random: np.random.Generator) -> Trainee:
    return trainee(settings.network(layout, layout.actions, random))


def act(settings: Settings, layout: Layout, situation: Situation) -> Choice:
    return epsilon_greedy(settings, situation)


def update(
    settings: Settings, layout: Layout, state: Trainee, batch: Lesson, steps: Array
) -> tuple[Trainee, Feedback]:
    def loss(network: Network, rows: tuple[Percept, Array, Array]) -> Array:
        now, action, wanted = rows
        q_values = network(now.inputs)
        misfit = optax.huber_loss(taken(q_values, action), wanted, delta=settings.huber_delta)
        return misfit.mean() + 0.1 * temptation(layout, q_values, now.allowed)

    now, action, _, _, following = batch.transitions
    best = forbid(state.network(following.inputs), following.allowed).max(axis=1)
    rows = now, action, lambda_returns(batch, best, settings.trace_decay)
    state, losses = run_epochs(state, loss, rows, batch.order, settings.step_at(steps))
    return state, Feedback({"q_loss": losses})


def networks(state: Trainee) -> tuple[Network, ...]:
    return (state.network,)


def greedy(settings: Settings, layout: Layout, networks: tuple[Network, ...]) -> Policy:
    return Policy(networks[0], values="actions")
