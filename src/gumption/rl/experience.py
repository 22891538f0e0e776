"""What happens to rollouts before the learner sees them. There are three ways.

Off-policy algorithms replay them. On-policy ones use each once, either as it comes or when its
episodes have ended.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np

from gumption.nets.layers import Array
from gumption.rl.collector import Rollout, joined
from gumption.rl.layout import Layout
from gumption.rl.replay import Priorities, Replay, Sample
from gumption.rl.settings import ReplaySettings, RolloutSettings, SharedSettings
from gumption.rl.transitions import Transitions, n_step_transitions, to_the_end


class Lesson(NamedTuple):
    """Fresh steps, in one flat run."""

    transitions: Transitions
    log_probability: Array
    """Under the policy that acted, which is a round older than the one that learns."""
    continues: Array
    """By time and environment: whether the next step belongs to the same episode."""
    order: Array
    """The steps of each minibatch in turn."""
    noise: Array


Batch = Sample | Lesson


class Experience(Protocol):
    starts_at_random: bool
    """Whether actions are random until learning begins."""
    scouts: float
    """The share of the environments that may leave the policy to explore."""

    def add(self, rollout: Rollout, oldest: int) -> None:
        """`oldest` is the first observation that the log still holds."""

    def draw(self, steps: int, random: np.random.Generator) -> Batch | None:
        """The next batch, or None if it is too early."""

    def learned(self, batch: Any, errors: Array) -> None: ...


def experience_for(settings: SharedSettings, layout: Layout) -> Experience:
    if isinstance(settings, ReplaySettings):
        return Replayed(settings, layout)
    assert isinstance(settings, RolloutSettings)
    return (WholeEpisodes if settings.whole_episodes else Fresh)(settings, layout)


def log_capacity(settings: SharedSettings, episode_limit: int) -> int:
    """Observations to hold. A step makes two if it ends an episode."""
    ticks = 2 * settings.ticks + settings.span + 2
    if isinstance(settings, ReplaySettings):
        return settings.buffer_size + 2 * settings.envs * (ticks + settings.n_step)
    assert isinstance(settings, RolloutSettings)
    return 2 * settings.envs * (ticks + 2 * episode_limit * settings.whole_episodes)


class Replayed:
    STATE = ("_replay",)
    starts_at_random = True

    def __init__(self, settings: ReplaySettings, layout: Layout) -> None:
        self._settings, self._layout = settings, layout
        self.scouts = settings.scouts
        size, priorities = settings.buffer_size, None
        if settings.prioritised:
            priorities = Priorities(size, settings.priority_exponent, settings.priority_correction)
        self._replay = Replay(size, settings.n_step, settings.gamma, priorities)

    def add(self, rollout: Rollout, oldest: int) -> None:
        self._replay.add(rollout)
        envs = self._settings.envs
        history = 2 * envs * (self._settings.span - 1)
        self._replay.forget(oldest + history, among=2 * (rollout.reward.size + envs))

    def draw(self, steps: int, random: np.random.Generator) -> Batch | None:
        settings = self._settings
        if steps < settings.warmup or not self._replay:
            return None
        shape = settings.updates, settings.batch_size
        sample = self._replay.sample(shape, random, settings.recency * settings.decay(steps))
        noise = None if self._layout.choices else self._layout.noise(shape, random)
        return sample._replace(noise=noise)

    def learned(self, batch: Sample, errors: Array) -> None:
        if self._replay.priorities:
            self._replay.priorities.update(batch.ids, errors)


class Fresh:
    """Each rollout is drawn in the round that added it, so a checkpoint needs none."""

    STATE = ()
    starts_at_random, scouts = False, 0.0

    def __init__(self, settings: RolloutSettings, layout: Layout) -> None:
        self._settings, self._layout = settings, layout
        self._latest: Rollout | None = None

    def add(self, rollout: Rollout, oldest: int) -> None:
        self._latest = rollout

    def draw(self, steps: int, random: np.random.Generator) -> Batch | None:
        assert self._latest is not None
        rollout = self._latest
        transitions = n_step_transitions(rollout, 1, self._settings.gamma)
        order = minibatches(self._settings, rollout.reward.size, random)
        noise = self._layout.noise((rollout.reward.size,), random)
        return Lesson(transitions, rollout.log_probability.ravel(), ~rollout.ended, order, noise)

    def learned(self, batch: Lesson, errors: Array) -> None:
        """Nothing is kept."""


class WholeEpisodes:
    """Steps wait for their episode's end, and so carry its real return."""

    STATE = ("_unfinished", "_ready")
    starts_at_random, scouts = False, 0.0

    def __init__(self, settings: RolloutSettings, layout: Layout) -> None:
        self._settings, self._layout = settings, layout
        self._unfinished: list[list[Rollout]] = [[] for _ in range(settings.envs)]
        self._ready: list[Array] = []

    def add(self, rollout: Rollout, oldest: int) -> None:
        finished = [self._ready] if self._ready else []
        for env, pieces in enumerate(self._unfinished):
            cuts = np.flatnonzero(rollout.ended[:, env]) + 1
            for start, stop in zip([0, *cuts], [*cuts, None], strict=True):
                pieces.append(Rollout._make(part[start:stop, env] for part in rollout))
                if stop is not None:
                    episode = joined(pieces)
                    steps = to_the_end(episode, self._settings.gamma)
                    finished.append([*steps, episode.log_probability])
                    pieces.clear()
        self._ready = [np.concatenate(column) for column in zip(*finished, strict=True)]
        if self._ready:
            held = self._ready[0] >= oldest + 2 * self._settings.envs * self._settings.span
            self._ready = [part[held | (oldest < 0)] for part in self._ready]

    def draw(self, steps: int, random: np.random.Generator) -> Batch | None:
        size = self._settings.ticks * self._settings.envs
        if not self._ready or len(self._ready[0]) < size:
            return None
        shuffled = random.permutation(len(self._ready[0]))
        *transitions, log_probability = (part[shuffled[:size]] for part in self._ready)
        self._ready = [part[shuffled[size:]] for part in self._ready]
        order, noise = (
            minibatches(self._settings, size, random),
            self._layout.noise((size,), random),
        )
        continues = np.zeros((1, size), bool)
        return Lesson(Transitions(*transitions), log_probability, continues, order, noise)

    def learned(self, batch: Lesson, errors: Array) -> None:
        """Nothing is kept."""


def minibatches(settings: RolloutSettings, count: int, random: np.random.Generator) -> Array:
    """Each epoch is a shuffle. Steps too few to fill a last minibatch sit that epoch out."""
    size = min(settings.batch_size, count)
    shuffles = [random.permutation(count)[: count // size * size] for _ in range(settings.epochs)]
    return np.concatenate(shuffles).reshape(-1, size)
