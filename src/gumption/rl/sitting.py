"""One sitting of a run, its first or a resumed one: train, score, and record in the run folder."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from threading import Event

from gumption.core.clock import Stopwatch
from gumption.core.errors import GumptionError, InputError, StorageError
from gumption.core.run_folder import RunFolder
from gumption.core.workers import Workers
from gumption.rl import agent_file
from gumption.rl.agent import Agent, Policy
from gumption.rl.algorithms import import_algorithm
from gumption.rl.baselines import measure_baselines
from gumption.rl.checkpoints import CHECKPOINT_FILE, Checkpoints
from gumption.rl.collector import TrainingEpisode
from gumption.rl.conduct import judge, observe
from gumption.rl.engine import Engine
from gumption.rl.episodes import SCORING_EPISODES, Episode, play
from gumption.rl.goal import Goal, Status
from gumption.rl.loop import Hooks, learn
from gumption.rl.monitoring import History, Progress, TensorBoard
from gumption.rl.result import TrainResult
from gumption.rl.seeds import EpisodeSeeds, Purpose
from gumption.rl.settings import SharedSettings
from gumption.rl.stored import check_fit
from gumption.rl.task import Task
from gumption.rl.validation import Check, Validator


@dataclass(frozen=True)
class Listeners:
    progress: Callable[[str], object]
    announce: Callable[[str], object]
    callback: Callable[[Progress], object] | None
    tensorboard: bool
    interrupted: Event


@dataclass(frozen=True)
class Sitting:
    run: RunFolder
    task: Task
    algo: str
    settings: SharedSettings
    goal: Goal
    clock: Stopwatch
    workers: Workers
    listeners: Listeners

    def train(self, *, resuming: bool) -> tuple[RunFolder, TrainResult]:
        task, seed = self.task, self.run.record.seed
        play_episodes = partial(play, task, workers=self.workers)
        target = self.goal.target if self.goal.stop_at_target else None
        seeds = EpisodeSeeds(seed, Purpose.VALIDATION)
        validator = Validator(play_episodes, seeds, task.episode_limit, target)
        with self._failure_noted(harmless=InputError if resuming else ()):
            engine = Engine(task, import_algorithm(self.algo), self.settings, seed)
            with closing(engine.collector):
                state = Checkpoints(self.run.path, engine, validator, self.clock)
                if resuming:
                    self._resume(state)
                history = History(engine.collector.episodes, validator.checks, engine.measures)
                status = self._learn(state, history)
            train_seconds = self.clock.counted
            self.listeners.progress(f"Scoring on {SCORING_EPISODES} fresh episodes…")
            fresh = EpisodeSeeds(seed, Purpose.SCORING).take(SCORING_EPISODES)
            seen = observe(task, validator.best, fresh, self.workers)
            final = [habits.episode for habits in seen]
            baselines = measure_baselines(task, seed, self.workers)
            result = TrainResult(
                env=task.name,
                algo=self.algo,
                status=status,
                target=self.goal.target,
                conduct=judge(task, validator.best, seen, baselines, self.workers),
                steps=engine.collector.steps,
                train_seconds=train_seconds,
                run=self.run.path,
                report=None,
                agent=Agent(task.codec, validator.best),
                history=history,
                final_episodes=final,
            )
            self.run.write_table("scores", Episode._fields, final)
            return self.run.finish(result.to_json()), result

    def _resume(self, state: Checkpoints) -> None:
        if (self.run.path / agent_file.AGENT_FILE).exists():
            check_fit(agent_file.load(self.run.path), self.task)
        has_scored = "score" in (self.run.record.result or {})
        if has_scored and not (self.run.path / CHECKPOINT_FILE).exists():
            raise InputError(
                f"{self.run.path} has no {CHECKPOINT_FILE}, and starting again would replace its "
                "agent. Train a new run instead."
            )
        self.listeners.announce(state.restore())
        self.run.finish(None)

    def _learn(self, state: Checkpoints, history: History) -> Status:
        listeners = self.listeners
        with ExitStack() as stack:
            # The history is worth as much after a failure as after a success.
            stack.callback(self._write_history, history)
            board = None
            if listeners.tensorboard:
                steps = state.engine.collector.steps
                board = stack.enter_context(closing(TensorBoard(self.run.path, steps)))

            def tell(progress: Progress) -> None:
                listeners.progress(str(progress))
                if board:
                    board(progress)
                if listeners.callback and listeners.callback(progress):
                    listeners.interrupted.set()

            hooks = Hooks(listeners.interrupted, tell, self._keep, listeners.progress)
            return learn(state, self.goal, hooks)

    def _keep(self, policy: Policy) -> None:
        agent_file.save(Agent(self.task.codec, policy), self.run.path)

    def _write_history(self, history: History) -> None:
        self.run.write_table("episodes", TrainingEpisode._fields, history.episodes)
        self.run.write_table("validation", Check._fields, history.checks)
        if history.measures:
            rows = [list(measures.values()) for measures in history.measures]
            self.run.write_table("losses", list(history.measures[0]), rows)

    @contextmanager
    def _failure_noted(self, harmless: type[Exception] | tuple[()]) -> Iterator[None]:
        """A refusal to resume is `harmless`: it leaves the run's record as it was."""
        try:
            yield
        except harmless:
            raise
        except GumptionError as error:
            with suppress(StorageError):  # The first fault is the one to report.
                self.run.finish({"status": "failed", "error": str(error)})
            if (self.run.path / agent_file.AGENT_FILE).exists():
                error.add_note(f"The best agent so far is in {self.run.path}.")
            raise
