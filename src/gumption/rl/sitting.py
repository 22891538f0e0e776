"""One sitting of a run, its first or a resumed one: train, score, and record in the run folder."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from threading import Event

from gumption.core.clock import Stopwatch
from gumption.core.errors import GumptionError, InputError, StorageError
from gumption.core.run_folder import RunFolder
from gumption.core.workers import Workers
from gumption.rl import agent_file
from gumption.rl.agent import Agent, Policy
from gumption.rl.algorithms import TABULAR
from gumption.rl.baselines import measure_baselines
from gumption.rl.checkpoints import CHECKPOINT_FILE, Checkpoints
from gumption.rl.collector import TrainingEpisode
from gumption.rl.conduct import judge, observe
from gumption.rl.courses import Syllabus
from gumption.rl.episodes import SCORING_EPISODES, Episode
from gumption.rl.goal import Status
from gumption.rl.loop import Course, Hooks, is_spent, learn
from gumption.rl.monitoring import History, Progress, TensorBoard
from gumption.rl.result import TrainResult
from gumption.rl.seeds import EpisodeSeeds, Purpose
from gumption.rl.stored import check_fit
from gumption.rl.tabular.table import write_values
from gumption.rl.validation import Check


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
    syllabus: Syllabus
    clock: Stopwatch
    workers: Workers
    listeners: Listeners

    def train(self, *, resuming: bool) -> tuple[RunFolder, TrainResult]:
        task, seed = self.syllabus.task, self.run.record.seed
        with self._failure_noted(harmless=InputError if resuming else ()):
            course = self.syllabus.begin(seed, self.clock, self.workers)
            with closing(course.engine):
                checkpoints = Checkpoints(self.run.path, course, course.records)
                if resuming:
                    self._resume(course, checkpoints)
                status = self._learn(course, checkpoints)
            agent = Agent(task.codec, course.validator.best)
            train_seconds = self.clock.counted
            self.listeners.progress(f"Scoring on {SCORING_EPISODES} fresh episodes…")
            fresh = EpisodeSeeds(seed, Purpose.SCORING).take(SCORING_EPISODES)
            seen = observe(task, agent.policy, fresh, self.workers)
            final = [habits.episode for habits in seen]
            baselines = measure_baselines(task, seed, self.workers)
            result = TrainResult(
                env=task.name,
                algo=self.syllabus.algo,
                status=status,
                target=self.syllabus.goal.target,
                conduct=judge(task, agent.policy, seen, baselines, self.workers),
                steps=course.engine.steps,
                train_seconds=train_seconds,
                run=self.run.path,
                report=None,
                agent=agent,
                history=course.history,
                final_episodes=final,
            )
            self.run.write_table("scores", Episode._fields, final)
            if agent.table:
                write_values(self.run, agent.table)
            return self.run.finish(result.to_json()), result

    def _resume(self, course: Course, checkpoints: Checkpoints) -> None:
        if (self.run.path / agent_file.AGENT_FILE).exists():
            check_fit(agent_file.load(self.run.path), self.syllabus.task)
        has_scored = "score" in (self.run.record.result or {})
        if has_scored and not (self.run.path / CHECKPOINT_FILE).exists():
            raise InputError(
                f"{self.run.path} has no {CHECKPOINT_FILE}, and starting again would replace its "
                "agent. Train a new run instead."
            )
        news = "It stopped before its first checkpoint, so it starts again from its seed."
        if checkpoints.restore():
            news = self._catch_up(course)
        self.listeners.announce(news)
        self.run.finish(None)

    def _catch_up(self, course: Course) -> str:
        steps, seconds = course.engine.steps, self.clock.wall
        if is_spent(course, self.syllabus.goal):
            return (
                f"Its {steps:,} steps, {course.engine.episode_count:,} episodes and {seconds:,.0f} "
                "s already fill the budget, which counts from the run's start. Give a larger one "
                "to train further."
            )
        self.listeners.progress("Bringing the environments back to where they were…")
        is_exact = course.engine.catch_up()
        self.clock.wall = seconds  # That can take a minute, which an unbroken run never spends.
        return f"It goes on from step {steps:,}" + (
            "."
            if is_exact
            else ", but not exactly as an unbroken run would: the environment did not "
            "repeat itself from its seed, so unfinished episodes begin again."
        )

    def _learn(self, course: Course, checkpoints: Checkpoints) -> Status:
        listeners = self.listeners
        with ExitStack() as stack:
            # The history is worth as much after a failure as after a success.
            stack.callback(self._write_history, course.history)
            board = None
            if listeners.tensorboard:
                steps = course.engine.steps
                board = stack.enter_context(closing(TensorBoard(self.run.path, steps)))

            def tell(progress: Progress) -> None:
                listeners.progress(str(progress))
                if board:
                    board(progress)
                if listeners.callback and listeners.callback(progress):
                    listeners.interrupted.set()

            hooks = Hooks(listeners.interrupted, tell, self._keep, listeners.progress)
            return learn(course, checkpoints, self.syllabus.goal, hooks)

    def _keep(self, policy: Policy) -> None:
        agent_file.save(Agent(self.syllabus.task.codec, policy), self.run.path)

    def _write_history(self, history: History) -> None:
        is_tabular = self.syllabus.algo in TABULAR
        if not is_tabular:
            self.run.write_table("episodes", TrainingEpisode._fields, history.episodes)
        self.run.write_table("validation", Check._fields, history.checks)
        if history.measures:
            rows = [list(measures.values()) for measures in history.measures]
            self.run.write_table(
                "rounds" if is_tabular else "losses", list(history.measures[0]), rows
            )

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
