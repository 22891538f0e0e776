"""One round of training: step the environments while the learner works on earlier experience.

Actions always come from the weights of the round before, however the two threads happen to
run, so the overlap costs no repeatability.
"""

import math
from dataclasses import replace
from typing import Any

from gumption.nets.design import Design
from gumption.nets.layers import Layer
from gumption.nets.network import Network
from gumption.nets.recurrent import state_size
from gumption.rl.agent import Policy
from gumption.rl.algorithms.interface import Algorithm, Situation
from gumption.rl.collector import Choice, Collector, Rollout, TrainingEpisode, plain_choice
from gumption.rl.distributions import random_actions
from gumption.rl.experience import Batch, Lesson, experience_for, log_capacity
from gumption.rl.layout import Window
from gumption.rl.learner import Learner
from gumption.rl.normaliser import UNCHANGED, Normaliser, ObservationStatistics, RewardStatistics
from gumption.rl.replay import Sample
from gumption.rl.rings import Ids, ObservationLog
from gumption.rl.scouts import Scouts
from gumption.rl.seeds import EpisodeSeeds, Purpose, generator
from gumption.rl.settings import SharedSettings
from gumption.rl.task import Task
from gumption.rl.transitions import Transitions
from gumption.rl.validation import Candidate, Check

RECORDS = (
    *(Candidate, Check, Design, Layer, Lesson, Network, Normaliser, Policy, Rollout, Sample),
    *(TrainingEpisode, Transitions, Window),
)

_AVERAGED_SHARE = 1 / 16  # The agent's weights are an average over this much of the run.


class Engine:
    STATE = (
        *("collector", "learner", "measures", "_random", "_log", "_experience", "batch"),
        *("_averaged", "_scouts", "_observations", "_rewards", "_normaliser", "_reward_scale"),
    )
    converged = False

    def __init__(self, task: Task, algorithm: Algorithm, settings: SharedSettings, seed: int):
        self._layout, self._algorithm, self._settings = task.codec.layout, algorithm, settings
        self.round_steps = settings.ticks * settings.envs
        self.measures: list[dict[str, float]] = []
        self._random = generator(seed, Purpose.LEARNING)
        self.learner = Learner(algorithm, settings, self._layout, self._random)
        self._averaged = self.learner.networks
        memory_size = state_size(settings.memory, settings.memory_size)
        self._log = ObservationLog(log_capacity(settings, task.episode_limit), memory_size)
        self._experience = experience_for(settings, self._layout)
        self.batch: Batch | None = None
        self._scouts = Scouts(task, int(self._experience.scouts * settings.envs), self._random)
        self._observations = ObservationStatistics(task.codec.measured)
        self._rewards = RewardStatistics(settings.envs, settings.gamma)
        self._normaliser, self._reward_scale = UNCHANGED, 1.0
        seeds = EpisodeSeeds(seed, Purpose.TRAINING)
        self.collector = Collector(task, self._log, settings.envs, seeds)

    @property
    def steps(self) -> int:
        return self.collector.steps

    @property
    def episodes(self) -> list[TrainingEpisode]:
        return self.collector.episodes

    @property
    def episode_count(self) -> int:
        return len(self.episodes)

    @property
    def about_to_compile(self) -> bool:
        return self.batch is not None and not self.measures

    def advance(self, most_steps: float, most_episodes: float = math.inf) -> None:
        """Run one round, in which any number of episodes may end. The learner is then idle."""
        batch = self.batch
        if batch:
            self._begin_learning(batch)
        steps = min(self.round_steps, most_steps)
        self._collect(ticks=-int(-steps // self._settings.envs))
        self.batch = self._draw()
        if batch:
            self._finish_learning(batch)

    def policy(self) -> Policy:
        policy = self._algorithm.greedy(self._settings, self._layout, self._averaged)
        frames, unit = self._settings.frames, 1 / self._reward_scale
        return replace(policy, frames=frames, normaliser=self._normaliser, value_unit=unit)

    def catch_up(self) -> bool:
        return self.collector.catch_up()

    def close(self) -> None:
        self.collector.close()

    def _begin_learning(self, batch: Batch) -> None:
        if self._settings.normalise:
            self._normaliser = self._observations.normaliser()
            self._reward_scale = self._rewards.scale()
        self.learner.begin(batch, self._normaliser, self._reward_scale, self.collector.steps)

    def _collect(self, ticks: int) -> None:
        self._scouts.review(self.collector.episodes)
        rollout = self.collector.collect(self._act, ticks)
        self._experience.add(rollout, self._log.oldest)
        if self._layout.features:
            rows = self._log.rows(rollout.observation)
            self._observations.add(rows[..., self._layout.feature_columns])
        self._rewards.add(rollout.reward, rollout.ended)

    def _act(self, observations: Ids) -> tuple[Choice, Any]:
        settings, layout, actor = self._settings, self._layout, self.learner.networks[0]
        window = self._log.window(observations, settings.frames)
        inputs, allowed = layout.perceive(window, self._normaliser)
        if self._experience.starts_at_random and not self.measures:
            return plain_choice(random_actions(layout, settings.envs, allowed, self._random)), None
        features, memory = actor.perceive(inputs)
        situation = Situation(actor.conclude(features), allowed, self.collector.steps, self._random)
        choice = self._algorithm.act(settings, layout, situation)
        return self._scouts.take_over(choice, allowed), memory

    def _draw(self) -> Batch | None:
        batch = self._experience.draw(self.collector.steps, self._random)
        if batch is None:
            return None
        stored, span = batch.transitions, self._settings.span
        transitions = stored._replace(
            observation=self._log.window(stored.observation, span),
            next_observation=self._log.window(stored.next_observation, span),
        )
        return batch._replace(transitions=transitions)

    def _finish_learning(self, batch: Batch) -> None:
        feedback = self.learner.finish()
        self._experience.learned(batch, feedback.errors)
        figures = {name: float(value) for name, value in feedback.measures.items()}
        self.measures.append({"steps": self.collector.steps, **figures})
        share = 1 / max(1, _AVERAGED_SHARE * len(self.measures))
        pairs = zip(self._averaged, self.learner.networks, strict=True)
        self._averaged = tuple(old.blend(new, share) for old, new in pairs)
