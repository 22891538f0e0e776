"""`gumption train`: from options to a result, a run folder and a report."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from gumption.core import figures
from gumption.core.clock import Stopwatch
from gumption.core.errors import GumptionError, StorageError
from gumption.core.interrupts import deferred_interrupt
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least
from gumption.core.statistics import mean_score
from gumption.core.workers import Workers
from gumption.rl import algorithms, stored
from gumption.rl.collector import TrainingEpisode
from gumption.rl.defaults import settings_for
from gumption.rl.episodes import SCORING_EPISODES, Episode, play, workers_for
from gumption.rl.goal import set_goal
from gumption.rl.report import write_training_report
from gumption.rl.result import History, TrainResult
from gumption.rl.seeds import EpisodeSeeds, Purpose
from gumption.rl.sources import EnvSource
from gumption.rl.task import Task, open_task
from gumption.rl.validation import Check, Validator


def train(
    env: EnvSource,
    algo: str | None = None,
    seed: int = 0,
    steps: int | None = None,
    *,
    seconds: float | None = None,
    until: float | None = None,
    settings: Mapping[str, object] | None = None,
    env_args: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    report: bool = True,
    progress: Callable[[str], object] = lambda line: None,
    announce: Callable[[str], object] = lambda line: None,
    started: float | None = None,
    **more_settings: object,
) -> TrainResult:
    """Train an agent on a Gymnasium id, an environment, or a function that makes one.

    Training stops at the score `until` or when a budget (`steps`, `seconds`) ends. With none
    of these it stops at the environment's reward threshold, or else when it stops improving.
    Settings go in `settings` or as keywords, such as `gamma=0.9`. `progress` gets a line after
    each round and `announce` gets the choices made. `started` is the `time.perf_counter`
    reading from which time counts, by default that of this call.
    """
    clock = Stopwatch(started)
    check_at_least(seed=(seed, 0), workers=(workers, 1))
    task = open_task(env, env_args)
    goal = set_goal(steps, seconds, until, task.reward_threshold)
    name = algorithms.choose(algo, task.action_space)
    changes = {**(settings or {}), **more_settings}

    with Workers(workers or workers_for(env)) as pool, deferred_interrupt() as interrupted:
        # Helpers start first, to load on the spare cores while this process imports JAX.
        pool.warm(partial(_warm_up, task))
        if report:
            pool.warm(figures.preload, first_only=True)
        from gumption.rl.engine import Engine
        from gumption.rl.loop import Hooks, learn

        algorithm = algorithms.import_algorithm(name)
        chosen = settings_for(task, algorithm, changes)
        options = {"algo": name, "steps": steps, "seconds": seconds, "until": until}
        described = stored.describe_environment(env, env_args or {}) | options
        run = RunFolder.create(
            Path(out) if out else None,
            "train",
            task.name,
            seed,
            described | {"agent": asdict(chosen)},
        )
        announce(_plan(task, name, chose=algo is None))

        play_episodes = partial(play, task, workers=pool)
        validator = Validator(
            play_episodes,
            EpisodeSeeds(seed, Purpose.VALIDATION),
            task.episode_limit,
            goal.target if goal.stop_at_target else None,
        )
        hooks = Hooks(clock, interrupted, progress, partial(stored.save, folder=run.path))
        with _failure_noted(run):
            engine = Engine(task, algorithm, chosen, seed)
            history = History(engine.collector.episodes, validator.checks, engine.measures)
            with closing(engine.collector), _tables_written(run, history):
                status = learn(engine, validator, goal, hooks)
                train_seconds = clock.counted
            progress(f"Scoring on {SCORING_EPISODES} fresh episodes…")
            seeds = EpisodeSeeds(seed, Purpose.SCORING).take(SCORING_EPISODES)
            final = play_episodes(validator.best, seeds)
            result = TrainResult(
                env=task.name,
                algo=name,
                status=status,
                target=goal.target,
                score=mean_score([episode.total_reward for episode in final]),
                steps=engine.collector.steps,
                train_seconds=train_seconds,
                run=run.path,
                report=None,
                agent=validator.best,
                history=history,
                final_episodes=final,
            )
            run = run.finish(result.to_json())
        run.write_table("scores", Episode._fields, final)
        if not report:
            return result
        progress("Writing the report…")
        command = _command(run, changes)
        return replace(result, report=write_training_report(run, task, result, command, pool))


def _warm_up(task: Task) -> None:
    task.make().close()


def _plan(task: Task, algo: str, *, chose: bool) -> str:
    reason = f", chosen because its actions are {task.action_space}" if chose else ""
    plan = f"Training {task.name} with {algo}{reason}."
    if task.capped:
        plan += (
            f" It declares no time limit, so episodes are cut at {task.episode_limit:,} steps"
            " (--env-arg max_episode_steps=N changes that)."
        )
    return plan


def _command(run: RunFolder, changes: Mapping[str, object]) -> str:
    """The command that repeats the run, or the Python call if no command can."""
    settings = run.record.settings
    options = {name: settings[name] for name in ("algo", "steps", "seconds", "until")}
    given = {name: value for name, value in options.items() if value is not None}
    given["seed"] = run.record.seed
    if settings["env"] is None:
        keywords = ", ".join(f"{name}={value!r}" for name, value in (given | dict(changes)).items())
        return f"gumption.train(env, {keywords})"
    words = ["gumption", "train", settings["env"]]
    words += [f"--{name}={value}" for name, value in given.items()]
    words += [f"--set={name}={value!r}" for name, value in changes.items()]
    words += [f"--env-arg={assignment}" for assignment in settings["env_args"]]
    return shlex.join(words)


@contextmanager
def _failure_noted(run: RunFolder) -> Iterator[None]:
    try:
        yield
    except GumptionError as error:
        with suppress(StorageError):  # The first fault is the one to report.
            run.finish({"status": "failed", "error": str(error)})
        if (run.path / stored.AGENT_FILE).exists():
            error.add_note(f"The best agent so far is in {run.path}.")
        raise


@contextmanager
def _tables_written(run: RunFolder, history: History) -> Iterator[None]:
    """The history is worth as much after a failure as after a success."""
    try:
        yield
    finally:
        run.write_table("episodes", TrainingEpisode._fields, history.episodes)
        run.write_table("validation", Check._fields, history.checks)
        if history.measures:
            rows = [list(measures.values()) for measures in history.measures]
            run.write_table("losses", list(history.measures[0]), rows)
