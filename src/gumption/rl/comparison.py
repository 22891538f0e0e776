"""`gumption compare`: several contenders, several seeds each."""

import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gumption.core.errors import GumptionError, InputError
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least
from gumption.core.workers import Workers
from gumption.rl import algorithms
from gumption.rl.comparison_report import Comparison, write_comparison_report
from gumption.rl.episodes import workers_for
from gumption.rl.goal import Budget, set_goal
from gumption.rl.plan import Plan, command_for
from gumption.rl.sources import EnvSource
from gumption.rl.standings import Standing, Trial, differences, ranked
from gumption.rl.task import Task, open_task
from gumption.rl.training import train

MAX_CONTENDERS = 24


def compare(
    env: EnvSource,
    algo: str | Sequence[str] | None = None,
    seeds: int = 5,
    *,
    vary: Mapping[str, Sequence[object]] | None = None,
    seed: int = 0,
    steps: int | None = None,
    seconds: float | None = None,
    until: float | None = None,
    settings: Mapping[str, object] | None = None,
    env_args: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    progress: Callable[[str], object] = lambda line: None,
) -> Comparison:
    """Train each algorithm, with each combination of the settings in `vary`, on `seeds` seeds.

    The other options are those of `train`, for each run. Runs that stop at a target are
    compared on the steps that they took, and others on their final scores.
    """
    check_at_least(seeds=(seeds, 2), workers=(workers, 1))
    shared = Plan(env, env_args or {}, None, seed, Budget(steps, seconds, until), settings or {})
    task = open_task(env, env_args)
    goal = set_goal(shared.budget, task.reward_threshold)
    contenders = _contenders(task, shared, algo, vary or {})
    run = RunFolder.create(out, "compare", task.name, seed, shared.describe())
    jobs = [
        (name, replace(plan, seed=seed + turn), run.path / _folder(place, name, seed + turn))
        for turn in range(seeds)
        for place, (name, plan) in enumerate(contenders.items(), start=1)
    ]
    trials, interrupted = _run_all(jobs, workers or workers_for(env), progress)
    standings = [Standing(name, [t for t in trials if t.contender == name]) for name in contenders]
    standings = [standing for standing in standings if len(standing.trials) >= 2]
    if not standings:
        run.finish({"status": "interrupted"})
        raise GumptionError(f"Stopped too early to compare. The finished runs are in {run.path}.")
    measure = "steps" if goal.stop_at_target and any(t.solved for t in trials) else "score"
    standings = ranked(standings, measure)
    result = Comparison(
        env=task.name,
        status="interrupted" if interrupted else "finished",
        target=goal.target if goal.stop_at_target else None,
        measure=measure,
        standings=standings,
        differences=differences(standings, measure),
        run=run.path,
    )
    run.write_table("runs", Trial._fields[:-2], [trial[:-2] for trial in trials])
    run = run.finish(result.to_json())
    varied = [f"{key}={','.join(map(repr, values))}" for key, values in (vary or {}).items()]
    names = ",".join(dict.fromkeys(str(plan.algo) for plan in contenders.values()))
    command = command_for(run, "compare", {"algo": names, "vary": varied or None, "seeds": seeds})
    write_comparison_report(run, result, command)
    return result


def _contenders(
    task: Task, shared: Plan, algo: str | Sequence[str] | None, vary: Mapping[str, Sequence[object]]
) -> dict[str, Plan]:
    """Every contender's settings are checked before any of them runs."""
    from gumption.rl.defaults import settings_for

    asked = algo.split(",") if isinstance(algo, str) else algo
    asked = asked or algorithms.fitting(task.codec.layout)[:1]
    names = dict.fromkeys(algorithms.choose(name, task.codec) for name in asked)
    contenders = {}
    for name, *values in itertools.product(names, *vary.values()):
        varied = dict(zip(vary, values, strict=True))
        plan = replace(shared, algo=str(name), changes={**shared.changes, **varied})
        settings_for(task, str(name), plan.changes)
        contenders[" ".join([str(name), *(f"{k}={v}" for k, v in varied.items())])] = plan
        if len(contenders) > MAX_CONTENDERS:
            raise InputError(f"One report can compare {MAX_CONTENDERS} contenders. Vary less.")
    if not contenders:
        raise InputError("Each setting in vary needs at least one value.")
    return contenders


def _folder(place: int, name: str, seed: int) -> str:
    return re.sub(r"[^\w.]+", "-", f"{place}-{name[:60]}-seed-{seed}")


def _run_all(
    jobs: Sequence[tuple[str, Plan, Path]], workers: int, progress: Callable[[str], object]
) -> tuple[list[Trial], bool]:
    """The runs that finished, in the order of `jobs`, and whether Ctrl-C stopped the rest."""
    finished: dict[Path, Trial] = {}

    def note(trial: Trial) -> None:
        finished[trial.run] = trial
        progress(f"{len(finished)} of {len(jobs)} runs finished…")

    progress(f"Training {len(jobs)} runs…")
    try:
        with Workers(min(workers, len(jobs))) as pool:
            pool.map(_trial, jobs, note)
    except KeyboardInterrupt:
        pass  # What finished is still worth a report.
    return [finished[out] for *_, out in jobs if out in finished], len(finished) < len(jobs)


def _trial(job: tuple[str, Plan, Path]) -> Trial:
    name, plan, out = job
    result = train(
        plan.env,
        plan.algo,
        plan.seed,
        **vars(plan.budget),
        settings=plan.changes,
        env_args=plan.env_args,
        out=out,
        workers=1,
        report=False,
    )
    if result.status == "interrupted":
        raise KeyboardInterrupt
    solved = result.status == "solved" and result.solved
    curve = [(check.steps, check.mean) for check in result.history.checks]
    effort = result.episodes, result.steps, result.train_seconds
    return Trial(name, plan.seed, result.score.mean, solved, *effort, out, curve)
