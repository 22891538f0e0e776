"""Policy gradients: REINFORCE (Williams 1992), A2C (Mnih 2016) and PPO (Schulman 2017).

They are one algorithm. REINFORCE waits for whole episodes, A2C bootstraps from its critic, and
PPO also reuses each rollout, with a clip on how far the policy moves.
"""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import jax.numpy as jnp
import numpy as np
import optax

from gumption.core.errors import InputError
from gumption.core.settings import NonNegative, Positive
from gumption.nets.layers import Array
from gumption.nets.network import Network
from gumption.rl.agent import Policy
from gumption.rl.algorithms.choosing import temptation
from gumption.rl.algorithms.interface import Feedback, Situation
from gumption.rl.algorithms.traces import Trainee, lambda_returns, run_epochs, trainee
from gumption.rl.collector import Choice
from gumption.rl.distributions import Categorical, Gaussian, categorical, gaussian, gaussian_means
from gumption.rl.experience import Lesson
from gumption.rl.layout import Layout, Percept
from gumption.rl.settings import RolloutSettings

_LARGEST_RATIO = 3.0


@dataclass(frozen=True, kw_only=True)
class Settings(RolloutSettings):
    baseline: bool = True
    critic: Literal["v", "q"] = "v"
    critic_speed: Positive = 8.0
    clip: Positive = 0.2
    entropy_bonus: NonNegative = 0.01

    def __post_init__(self) -> None:
        if not (self.baseline or self.whole_episodes):
            raise InputError("baseline=false needs whole_episodes, as in reinforce")


class State(NamedTuple):
    actor: Trainee
    critic: Trainee | None


class _Rows(NamedTuple):
    percept: Percept
    action: Array
    log_probability: Array
    advantage: Array


def defaults(name: str, layout: Layout) -> Settings:
    ppo = Settings(
        learning_rate=1e-3,
        half_life=100_000.0,
        weight_decay=0.01,
        gamma=0.995,
        trace_decay=0.85,
        epochs=4,
        train_every=256,
    )
    if name == "ppo":
        return replace(ppo, epochs=2, train_every=512, critic_speed=1.0) if layout.picture else ppo
    once = replace(ppo, epochs=1, train_every=128)
    if name == "a2c":
        short = replace(once, batch_size=32, trace_decay=0.6)
        return replace(short, learning_rate=6e-4, gamma=0.997, entropy_bonus=0.03)
    return replace(
        once,
        whole_episodes=True,
        envs=8,
        trace_decay=1.0,
        batch_size=128,
        learning_rate=1.5e-3,
        gamma=0.99,
        entropy_bonus=0.001,
        critic_speed=3.0,
    )


def clipped_objective(ratio: Array, advantage: Array, clip: Array) -> Array:
    """No credit for moving an action's probability by more than `clip`, but full blame."""
    return jnp.minimum(ratio * advantage, jnp.clip(ratio, 1 - clip, 1 + clip) * advantage)


def initial_state(settings: Settings, layout: Layout, random: np.random.Generator) -> State:
    actor = settings.network(layout, layout.actions + layout.dimensions, random)
    extra = layout.actions if settings.critic == "q" else 0
    critic = trainee(settings.network(layout, 1, random, extra)) if settings.baseline else None
    return State(trainee(actor), critic)


def act(settings: Settings, layout: Layout, situation: Situation) -> Choice:
    policy, count = _policy(layout, situation.outputs, situation.allowed), len(situation.outputs)
    action = policy.sample(layout.noise((count,), situation.random))
    return Choice(action, np.zeros(count, bool), policy.log_probability(action))


def update(
    settings: Settings, layout: Layout, state: State, batch: Lesson, steps: Array
) -> tuple[State, Feedback]:
    now, action, *_ = batch.transitions
    step = settings.step_at(steps)
    policy = _policy(layout, state.actor.network(now.inputs), now.allowed)
    log_probability = policy.log_probability(action)
    returns, advantage = _assess(settings, layout, state, batch)
    # The policy that acted is a round behind this one.
    lag = _ratio(log_probability, batch.log_probability)

    def actor_loss(actor: Network, rows: _Rows) -> Array:
        outputs = actor(rows.percept.inputs)
        policy = _policy(layout, outputs, rows.percept.allowed)
        ratio = _ratio(policy.log_probability(rows.action), rows.log_probability)
        gain = clipped_objective(ratio, rows.advantage, settings.clip)
        gain += settings.entropy_bonus * settings.decay(steps) * policy.entropy()
        return _straying(layout, outputs, rows.percept.allowed) - gain.mean()

    def critic_loss(critic: Network, rows: tuple[Percept, Array, Array]) -> Array:
        percept, action, wanted = rows
        value = _value(settings, layout, critic, percept, action)
        return optax.huber_loss(value, wanted, delta=settings.huber_delta).mean()

    rows = _Rows(now, action, log_probability, lag * advantage)
    actor, losses = run_epochs(state.actor, actor_loss, rows, batch.order, step)
    measures = {"actor_loss": losses, "entropy": policy.entropy(), "ratio": lag}
    if (critic := state.critic) is not None:
        faster = step._replace(rate=settings.critic_speed * step.rate)
        lessons = now, action, returns
        critic, losses = run_epochs(critic, critic_loss, lessons, batch.order, faster)
        measures["critic_loss"] = losses
    return State(actor, critic), Feedback(measures)


def networks(state: State) -> tuple[Network, ...]:
    return tuple(part.network for part in state if part is not None)


def greedy(settings: Settings, layout: Layout, networks: tuple[Network, ...]) -> Policy:
    actor = networks[0] if layout.choices else networks[0].map_head(gaussian_means)
    if not settings.baseline:
        return Policy(actor)
    return Policy(actor, networks[1], "state" if settings.critic == "v" else "state_and_action")


def _ratio(log_now: Array, log_before: Array) -> Array:
    """Capped, or one action from far out in a Gaussian's tail would swamp all the rest."""
    return jnp.exp(jnp.minimum(log_now - log_before, np.log(_LARGEST_RATIO)))


def _policy(layout: Layout, outputs: Array, allowed: Array) -> Categorical | Gaussian:
    return categorical(layout.by_choice(outputs, allowed)) if layout.choices else gaussian(outputs)


def _straying(layout: Layout, outputs: Array, allowed: Array) -> Array:
    """A loss on outputs that favour actions which the environment would not carry out."""
    if layout.choices:
        return 0.1 * temptation(layout, outputs, allowed)
    return 0.1 * (jnp.maximum(jnp.abs(gaussian(outputs).mean) - 1.1, 0) ** 2).mean()


def _value(
    settings: Settings, layout: Layout, critic: Network, percept: Percept, action: Array
) -> Array:
    extra = layout.for_critic(action) if settings.critic == "q" else None
    return critic(percept.inputs, extra)[:, 0]


def _assess(settings: Settings, layout: Layout, state: State, batch: Lesson) -> tuple[Array, Array]:
    """Each step's return, and its advantage scaled over the whole rollout."""
    now, action, reward, _, following = batch.transitions
    if state.critic is None:
        return reward, reward / (jnp.sqrt((reward**2).mean()) + 1e-6)
    critic = state.critic.network

    def under_policy(percept: Percept) -> Array:
        policy = _policy(layout, state.actor.network(percept.inputs), percept.allowed)
        return _value(settings, layout, critic, percept, policy.sample(batch.noise))

    returns = lambda_returns(batch, under_policy(following), settings.trace_decay)
    earned = _value(settings, layout, critic, now, action) if settings.critic == "q" else returns
    advantage = earned - under_policy(now)
    if len(advantage) > 1:
        advantage -= advantage.mean()
    return returns, advantage / (jnp.sqrt((advantage**2).mean()) + 1e-6)
