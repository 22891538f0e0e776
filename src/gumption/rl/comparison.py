"""`gumption compare`: several contenders, several seeds each."""

import itertools
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from gumption.core.errors import GumptionError, InputError, StorageError
from gumption.core.files import safe_name, write_whole, writing
from gumption.core.jobs import Jobs, WorkerLost, job_pool
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least
from gumption.core.text import Progress
from gumption.rl import algorithms
from gumption.rl.comparison_report import Comparison, write_comparison_report
from gumption.rl.courses import syllabus
from gumption.rl.episodes import workers_for
from gumption.rl.goal import Budget, set_goal
from gumption.rl.plan import Plan, command_for
from gumption.rl.sources import EnvSource, own_modules
from gumption.rl.standings import Standing, Trial, differences, ranked
from gumption.rl.task import Task, open_task
from gumption.rl.training import train

MAX_CONTENDERS = 24


class _Job(NamedTuple):
    name: str
    plan: Plan
    out: Path


def compare(
    env: EnvSource,
    algo: str | Sequence[str] | None = None,
    seeds: int = 5,
    *,
    vary: Mapping[str, Sequence[object]] | None = None,
    seed: int = 0,
    steps: int | None = None,
    episodes: int | None = None,
    seconds: float | None = None,
    until: float | None = None,
    settings: Mapping[str, object] | None = None,
    env_args: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress = lambda line: None,
) -> Comparison:
    """Train each algorithm, with each combination of the settings in `vary`, on `seeds` seeds.

    The other options are those of `train`, for each run. Runs that stop at a target are
    compared on the steps that they took, and others on their final scores. `cluster` is the
    address of a Dask scheduler to send the runs to.
    """
    check_at_least(seeds=(seeds, 2), workers=(workers, 1))
    budget = Budget(steps, seconds, until, episodes)
    shared = Plan(env, env_args or {}, None, seed, budget, settings or {})
    task = open_task(env, env_args)
    goal = set_goal(shared.budget, task.reward_threshold)
    # Named, the target stops a tabular learner too.
    until = goal.target if goal.stop_at_target else None
    asked = replace(shared, budget=replace(budget, until=until))
    contenders = _contenders(task, asked, algo, vary or {})
    count = workers or workers_for(env)
    helpers = count if count > 1 else 0
    with job_pool(helpers, cluster, modules=own_modules(env), progress=progress) as pool:
        run = RunFolder.create(out, "compare", task.name, seed, shared.describe())
        jobs = [
            _Job(name, replace(plan, seed=turn), run.path / _folder(place, name, turn))
            for turn in range(seed, seed + seeds)
            for place, (name, plan) in enumerate(contenders.items(), start=1)
        ]
        try:
            trials, interrupted = _run_all(jobs, pool, progress, remote=cluster is not None)
        except GumptionError as error:
            with suppress(StorageError):  # The first fault is the one to report.
                run.finish({"status": "failed", "error": str(error)})
            error.add_note(f"The runs that finished are in {run.path}.")
            raise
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
        target=until,
        measure=measure,
        standings=standings,
        differences=differences(standings, measure),
        run=run.path,
    )
    run.write_table("runs", Trial._fields[:-3], [trial[:-3] for trial in trials])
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
    asked = algo.split(",") if isinstance(algo, str) else algo
    asked = asked or algorithms.fitting(task.codec.layout)[:1]
    names = dict.fromkeys(algorithms.choose(name, task.codec) for name in asked)
    contenders = {}
    for name, *values in itertools.product(names, *vary.values()):
        varied = dict(zip(vary, values, strict=True))
        plan = replace(shared, algo=str(name), changes={**shared.changes, **varied})
        syllabus(task, str(name), plan.changes, plan.budget)
        contenders[" ".join([str(name), *(f"{k}={v}" for k, v in varied.items())])] = plan
        if len(contenders) > MAX_CONTENDERS:
            raise InputError(f"One report can compare {MAX_CONTENDERS} contenders. Vary less.")
    if not contenders:
        raise InputError("Each setting in vary needs at least one value.")
    return contenders


def _folder(place: int, name: str, seed: int) -> str:
    return f"{place}-{safe_name(name)}-seed-{seed}"


def _run_all(
    jobs: Sequence[_Job], pool: Jobs, progress: Progress, *, remote: bool
) -> tuple[list[Trial], bool]:
    """The runs that finished, in the order of `jobs`, and whether Ctrl-C stopped the rest."""
    finished: dict[Path, Trial] = {}
    progress(f"Training {len(jobs)} runs…")
    with suppress(KeyboardInterrupt):  # What finished is still worth a report.
        for job, outcome in pool.run(_run_elsewhere if remote else _run, jobs):
            if isinstance(outcome, WorkerLost):
                raise GumptionError(f"{job.name} failed. {outcome} Try again with --workers 1.")
            for name, content in (outcome.files or {}).items():
                with writing(job.out):
                    job.out.mkdir(exist_ok=True)
                write_whole(job.out / Path(name).name, content)
            finished[job.out] = outcome._replace(run=job.out, files=None)
            progress(f"{len(finished)} of {len(jobs)} runs finished…")
    return [finished[job.out] for job in jobs if job.out in finished], len(finished) < len(jobs)


def _run_elsewhere(job: _Job) -> Trial:
    """With no shared disk, the run's files travel back with it. The checkpoint is too large."""
    with tempfile.TemporaryDirectory() as scratch:
        trial = _run(job._replace(out=Path(scratch)))
        run = RunFolder.open(Path(scratch))
        run.finish({**(run.record.result or {}), "run": str(job.out)})
        files = (file for file in run.path.glob("[!.]*") if file.stem != "checkpoint")
        return trial._replace(files={file.name: file.read_bytes() for file in files})


def _run(job: _Job) -> Trial:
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
    solved = result.status in ("solved", "converged") and result.solved
    curve = [(check.steps, check.mean) for check in result.history.checks]
    effort = result.episodes, result.steps, result.train_seconds
    return Trial(name, plan.seed, result.conduct.value, solved, *effort, out, curve)
