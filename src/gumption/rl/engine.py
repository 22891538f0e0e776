"""One round of training: step the environments while the learner works on earlier experience.

Actions always come from the weights of the round before, however the two threads happen to
run, so the overlap costs no repeatability.
"""

import numpy as np

from gumption.nets.mlp import blend
from gumption.rl.agent import Agent
from gumption.rl.algorithms.interface import Algorithm, Batch, Networks, SharedSettings
from gumption.rl.collector import Choice, Collector
from gumption.rl.learner import Learner
from gumption.rl.normaliser import Normaliser, ObservationStatistics, RewardStatistics
from gumption.rl.replay import Priorities, Replay, Sample
from gumption.rl.scouts import Scouts
from gumption.rl.seeds import EpisodeSeeds, Purpose, generator
from gumption.rl.spaces import Floats, action_size, measured_features
from gumption.rl.task import Task

_AVERAGED_SHARE = 1 / 16  # The agent's weights are an average over this much of the run.


class Engine:
    def __init__(self, task: Task, algorithm: Algorithm, settings: SharedSettings, seed: int):
        self._task, self._algorithm, self._settings = task, algorithm, settings
        self._random = generator(seed, Purpose.LEARNING)
        measured = measured_features(task.observation_space)
        inputs, actions = len(measured), action_size(task.action_space)
        state = algorithm.initial_state(settings, inputs, actions, self._random)
        self.learner = Learner(algorithm, settings, state)
        self._averaged = self.learner.networks
        self._replay = _replay(settings)
        self._sample: Sample | None = None
        self._scouts = Scouts(
            task, settings.envs, int(settings.scouts * settings.envs), self._random
        )
        self._observations = ObservationStatistics(measured)
        self._rewards = RewardStatistics(settings.envs, settings.gamma)
        self._normaliser = Normaliser(np.zeros(inputs, np.float32), np.ones(inputs, np.float32))
        self._reward_scale = 1.0
        self.measures: list[dict[str, float]] = []
        self.collector = Collector(task, EpisodeSeeds(seed, Purpose.TRAINING).take(settings.envs))

    @property
    def learning(self) -> bool:
        """Whether the warm-up is over."""
        return self._sample is not None

    def advance(self, most_steps: float) -> None:
        """Run one round. The learner is idle again when this returns."""
        settings, sample = self._settings, self._sample
        if sample:
            self._begin_learning(sample)
        ticks = -int(-min(settings.train_every, most_steps) // settings.envs)
        self._collect(ticks)
        if self.collector.steps >= settings.warmup and len(self._replay):
            shape = settings.updates, settings.batch_size
            recency = settings.recency * settings.decay(self.collector.steps)
            self._sample = self._replay.sample(shape, self._random, recency)
        if sample:
            self._finish_learning(sample)

    def agent(self) -> Agent:
        networks = self._algorithm.greedy(self._settings, self._averaged, 1 / self._reward_scale)
        task = self._task
        return Agent(task.observation_space, task.action_space, self._normaliser, *networks)

    def _begin_learning(self, sample: Sample) -> None:
        if self._settings.normalise:
            self._normaliser = self._observations.normaliser()
            self._reward_scale = self._rewards.scale()
        action = sample.transitions.action
        noise_shape = action.shape if action.dtype.kind == "f" else (len(action), 0)
        noise = self._random.standard_normal(noise_shape, np.float32)
        batch = Batch(sample.transitions, sample.weight, noise)
        self.learner.begin(batch, self._normaliser, self._reward_scale, self.collector.steps)

    def _collect(self, ticks: int) -> None:
        self._scouts.review(self.collector.episodes)
        rollout = self.collector.collect(self._act, ticks)
        self._replay.add(rollout)
        self._observations.add(rollout.observation)
        self._rewards.add(rollout)

    def _act(self, observations: Floats) -> Choice:
        if not self.measures:
            count = len(observations)
            return Choice(self._scouts.random_actions(count), np.zeros(count, bool))
        inputs, actor = self._normaliser.apply(observations), self.learner.networks.actor
        steps = self.collector.steps
        choice = self._algorithm.act(self._settings, actor, inputs, steps, self._random)
        return self._scouts.take_over(choice)

    def _finish_learning(self, sample: Sample) -> None:
        feedback = self.learner.finish()
        if self._replay.priorities:
            self._replay.priorities.update(sample.slots, feedback.errors)
        figures = {name: float(value) for name, value in feedback.measures.items()}
        self.measures.append({"steps": self.collector.steps, **figures})
        share = 1 / max(1, _AVERAGED_SHARE * len(self.measures))
        pairs = zip(self._averaged, self.learner.networks, strict=True)
        self._averaged = Networks(*(blend(old, new, share) for old, new in pairs))


def _replay(settings: SharedSettings) -> Replay:
    size = settings.buffer_size
    priorities = None
    if settings.prioritised:
        priorities = Priorities(size, settings.priority_exponent, settings.priority_correction)
    return Replay(size, settings.n_step, settings.gamma, priorities)
