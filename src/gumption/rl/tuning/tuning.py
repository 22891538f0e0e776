"""`gumption tune`: from options to a winner, a run folder and a report."""

import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from gumption.core.clock import Stopwatch
from gumption.core.errors import GumptionError, InputError
from gumption.core.jobs import job_pool
from gumption.core.kernels import announcing_compilation
from gumption.core.run_folder import RECORD_FILE, RunFolder
from gumption.core.settings import check_at_least, write_toml
from gumption.core.text import Progress
from gumption.core.workers import Workers, core_count
from gumption.rl import agent_file, algorithms
from gumption.rl.agent import Agent, Policy
from gumption.rl.baselines import measure_baselines
from gumption.rl.config import Config, write_config
from gumption.rl.defaults import settings_for
from gumption.rl.goal import Budget
from gumption.rl.plan import Plan, command_for
from gumption.rl.sources import EnvSource, is_built_in, own_modules
from gumption.rl.stored import stored_environment
from gumption.rl.task import open_task
from gumption.rl.tuning.finals import hold_finals, leaders
from gumption.rl.tuning.ledger import Ledger
from gumption.rl.tuning.pace import Pace
from gumption.rl.tuning.plan import new_plan, reopen
from gumption.rl.tuning.report import write_trials, write_tuning_report
from gumption.rl.tuning.result import BEST_FILE, TuneResult
from gumption.rl.tuning.search import Search
from gumption.rl.tuning.space import STEPS, parse_space

SPACE_FILE = "space.toml"


def tune(
    env: EnvSource | None = None,
    algo: str | None = None,
    optimizer: str | Sequence[str] | None = None,
    trials: int | None = None,
    *,
    seconds: float | None = None,
    steps: int | None = None,
    space: str | Path | Mapping[str, Any] | None = None,
    settings: Mapping[str, object] | None = None,
    env_args: Mapping[str, Any] | None = None,
    batch: int | None = None,
    finalists: int | None = None,
    seeds: int | None = None,
    seed: int | None = None,
    resume: str | Path | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress = lambda line: None,
    started: float | None = None,
) -> TuneResult:
    """Search for the settings that score best after `steps` steps, and test them on fresh seeds.

    Each optimiser (by default "ga") gets `trials` trials, `batch` at a time. `seconds` bounds the
    whole job. `space` is a TOML file or the same as a dict, and `settings` are held fixed. The
    best `finalists` are run again, and the winner meets the defaults on `seeds` further seeds.
    """
    clock = Stopwatch(started)
    check_at_least(workers=(workers, 1))
    sizes = {"steps": steps, "batch": batch, "finalists": finalists, "seeds": seeds}
    given = {name: size for name, size in sizes.items() if size is not None}
    if resume is not None:
        if given or seed is not None or any((algo, optimizer, space, settings, env_args, out)):
            raise InputError(
                "--resume keeps the search as it was. Only --trials and --seconds change."
            )
        run, plan = reopen(Path(resume), trials, seconds)
        env, env_args = (env, {}) if env is not None else stored_environment(Path(resume))
        task = open_task(env, env_args)
    elif env is None:
        raise InputError("Name an environment, such as LunarLander-v3, or a run to --resume.")
    else:
        task = open_task(env, env_args)
        name = algorithms.choose(algo, task.codec)
        shared = Plan(env, env_args or {}, name, seed or 0, Budget(), settings or {})
        plan = new_plan(
            task, shared, optimizer or "ga", space, {"trials": trials, "seconds": seconds, **given}
        )

    helpers = workers or (core_count() if is_built_in(env) else 0)
    with ExitStack() as stack:
        jobs = stack.enter_context(
            job_pool(helpers, cluster, modules=own_modules(env), progress=progress)
        )
        if resume is None:
            described = shared.describe() | {"steps": plan.steps, "seconds": seconds}
            run = RunFolder.create(
                out, "tune", task.name, shared.seed, described | {"search": asdict(plan)}
            )
        stack.enter_context(run.locked())
        stack.enter_context(announcing_compilation(progress))
        ledger = stack.enter_context(closing(Ledger(run.path)))
        run = run.finish(None)
        clock.wall += max((entry.clock for entry in ledger.entries), default=0)
        defaults = settings_for(task, plan.algo, plan.fixed)
        progress("Starting the workers…")
        search = Search(
            plan=plan,
            seed=run.record.seed,
            task=task,
            space=parse_space(plan.space, defaults, str(run.path / RECORD_FILE)),
            defaults=asdict(defaults),
            baselines=measure_baselines(task, run.record.seed, Workers(1)),
            ledger=ledger,
            jobs=jobs,
            pace=Pace(plan, clock, ledger.entries),
            progress=progress,
        )
        result = _conclude(run, search)
        progress("Writing the report…")
        _write(run, search, result, env_args or {})
        run.finish(result.to_json())  # Last, so that a run that fails to write can be resumed.
    return result


def _conclude(run: RunFolder, search: Search) -> TuneResult:
    task, finals = search.task, None

    def keep(policy: Policy) -> None:
        masked = task.codec.layout.masked and search.defaults["masks"]
        agent_file.save(Agent(task.with_masks(masked).codec, policy), run.path)

    try:
        with suppress(KeyboardInterrupt):
            search.run()
            if leaders(search.trials()):
                finals = hold_finals(search, keep)
        if not leaders(search.trials()):
            errors = [entry.outcome.error for entry in search.trials()]
            cause = (
                f"The last error: {errors[-1]}" if errors else "Allow more time, or fewer --steps."
            )
            raise GumptionError(f"No trial was completed. {cause}")
    except GumptionError as error:
        error.add_note(f"Finished trials are kept. To go on: gumption tune --resume {run.path}")
        raise
    winner = finals.finalists[0].trial if finals else leaders(search.trials())[0]
    usual = json.loads(json.dumps(search.defaults))  # As a trial's settings are stored.
    return TuneResult(
        env=task.name,
        algo=search.plan.algo,
        status="finished" if finals else "interrupted",
        winner=winner,
        winner_is_default=all(usual[name] == value for name, value in winner.settings.items()),
        finals=finals,
        history=search.trials(),
        baselines=search.baselines,
        seconds=search.pace.clock.wall,
        run=run.path,
    )


def _write(run: RunFolder, search: Search, result: TuneResult, env_args: Mapping[str, Any]) -> None:
    plan, winner = search.plan, result.winner
    env = run.record.settings["env"]
    config = Config(env, plan.algo, steps=winner.steps, settings=winner.settings)
    write_config(
        run.path / BEST_FILE,
        replace(config, env_args=dict(env_args) if env else {}),
        result.verdict,
    )
    write_trials(run, search)
    options = {"algo": plan.algo, "optimizer": ",".join(plan.optimizers), "trials": plan.trials}
    options |= {"batch": plan.batch, "finalists": plan.finalists, "seeds": plan.seeds}
    if not plan.is_default_space:
        given = {assignment.partition("=")[0] for assignment in run.record.settings["changes"]}
        held = {name: [value] for name, value in plan.fixed.items() if name not in given}
        write_toml(run.path / SPACE_FILE, plan.space | held, "The space that was searched.")
        options["space"] = str(run.path / SPACE_FILE)
    shown = run.with_settings({"steps": None}) if STEPS in plan.space else run
    write_tuning_report(run, search, result, command_for(shown, "tune", options))
