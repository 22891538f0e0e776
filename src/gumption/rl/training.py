"""`gumption train`: from options to a result, a run folder and a report."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from gumption.core import figures
from gumption.core.clock import Stopwatch
from gumption.core.errors import InputError, import_extra
from gumption.core.interrupts import deferred_interrupt
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least
from gumption.core.workers import Workers
from gumption.rl import algorithms
from gumption.rl.config import Config, read_config
from gumption.rl.courses import syllabus
from gumption.rl.episodes import workers_for
from gumption.rl.goal import Budget
from gumption.rl.monitoring import Progress
from gumption.rl.plan import Plan, command_for
from gumption.rl.report import write_training_report
from gumption.rl.result import TrainResult
from gumption.rl.sitting import Listeners, Sitting
from gumption.rl.sources import EnvSource
from gumption.rl.task import Task, open_task


def train(
    env: EnvSource | None = None,
    algo: str | None = None,
    seed: int | None = None,
    steps: int | None = None,
    *,
    episodes: int | None = None,
    seconds: float | None = None,
    until: float | None = None,
    settings: Mapping[str, object] | None = None,
    env_args: Mapping[str, Any] | None = None,
    config: str | Path | None = None,
    resume: str | Path | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    report: bool = True,
    tensorboard: bool = False,
    callback: Callable[[Progress], object] | None = None,
    progress: Callable[[str], object] = lambda line: None,
    announce: Callable[[str], object] = lambda line: None,
    started: float | None = None,
    **more_settings: object,
) -> TrainResult:
    """Train an agent on a Gymnasium id, an environment, or a function that makes one.

    Training stops at the score `until` or when a budget (`steps`, `episodes`, `seconds`) ends.
    With none of these it stops at the environment's reward threshold, or when it stops improving.
    `seed` is 0 unless given. Settings go in `settings` or as keywords, such as `gamma=0.9`.
    `config` is a TOML file of options and settings, which those given here override.
    `resume` names a run to go on with, which then needs no `env` if it was given by id.

    After each round, `callback` gets the run's `Progress` and can return True to stop, and
    `progress` gets the same as a line. `announce` gets the choices made. `started` is the
    `time.perf_counter` reading from which time counts, by default that of this call.
    """
    clock = Stopwatch(started)
    check_at_least(workers=(workers, 1))
    budget, changes = Budget(steps, seconds, until, episodes), {**(settings or {}), **more_settings}
    if resume is not None:
        if algo or seed is not None or changes or env_args or out or config:
            raise InputError("--resume keeps the run's own settings. Only its budget can change.")
        earlier = RunFolder.open(Path(resume))
        plan = Plan.of_run(earlier, env, budget)
    else:
        earlier, filed = None, Config() if config is None else read_config(config)
        if env is None and (env := filed.own_environment()) is None:
            raise InputError("Name an environment, such as LunarLander-v3, or a run to --resume.")
        plan = Plan(
            env,
            {**filed.arguments_for(env), **(env_args or {})},
            algo or filed.algo,
            filed.seed if seed is None else seed,
            filed.budget if budget == Budget() else budget,
            filed.settings | changes,
        )
    if tensorboard:
        import_extra("tensorboardX", "tensorboard", "--tensorboard")
    task = open_task(plan.env, plan.env_args)
    name = algorithms.choose(plan.algo, task.codec)

    with ExitStack() as stack:
        # Helpers start first, to load on the spare cores while this process imports JAX.
        count = 1 if name in algorithms.TABULAR else workers or workers_for(plan.env)
        pool = stack.enter_context(Workers(count))
        pool.warm(partial(_warm_up, task))
        if report:
            pool.warm(figures.preload, first_only=True)
        interrupted = stack.enter_context(deferred_interrupt())
        if name in algorithms.TABULAR:
            from gumption.core.kernels import announcing_compilation  # Deep runs load no Numba.

            stack.enter_context(announcing_compilation(progress))
        chosen = syllabus(task, name, plan.changes, plan.budget)
        if earlier:
            run = earlier.with_settings(vars(plan.budget))
        else:
            described = replace(plan, algo=name).describe() | {"agent": asdict(chosen.settings)}
            run = RunFolder.create(out, "train", task.name, plan.seed, described)
        stack.enter_context(run.locked())
        announce(_intention(task, name, chose=plan.algo is None))
        listeners = Listeners(progress, announce, callback, tensorboard, interrupted)
        sitting = Sitting(run, chosen, clock, pool, listeners)
        run, result = sitting.train(resuming=earlier is not None)
        if not report:
            return result
        progress("Writing the report…")
        command = command_for(run, "train", {"algo": name})
        page = write_training_report(run, chosen.task, result, command, pool)
        return replace(result, report=page)


def _warm_up(task: Task) -> None:
    task.make(1).close()


def _intention(task: Task, algo: str, *, chose: bool) -> str:
    sees = " and it shows pictures" if task.codec.layout.picture else ""
    reason = f", chosen because its actions are {task.codec.action_space}{sees}" if chose else ""
    intention = f"Training {task.name} with {algo}{reason}."
    if task.capped:
        intention += (
            f" It declares no time limit, so episodes are cut at {task.episode_limit:,} steps"
            " (--env-arg max_episode_steps=N changes that)."
        )
    return intention
