"""What a search is asked to do: from a user's options, or from a stored run."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from gumption.core.errors import InputError, unknown_name
from gumption.core.run_folder import RECORD_FILE, RunFolder
from gumption.core.settings import check_at_least, check_seconds, read_toml, validated
from gumption.optimize import ALGORITHMS
from gumption.rl.algorithms import TABULAR
from gumption.rl.defaults import settings_for
from gumption.rl.plan import Plan
from gumption.rl.task import Task
from gumption.rl.tuning.space import STEPS, default_space, default_steps, parse_space

OPTIMIZERS = (*ALGORITHMS, "tpe")
DEFAULT_TRIALS = 60
FEWEST_SEEDS = 2


@dataclass(frozen=True, kw_only=True)
class TuningPlan:
    algo: str
    optimizers: list[str]
    space: dict[str, Any]
    is_default_space: bool
    fixed: dict[str, Any]
    steps: int
    trials: int | None
    """For each optimiser."""
    seconds: float | None
    horizon: int
    batch: int
    finalists: int
    seeds: int

    def __post_init__(self) -> None:
        least = {"steps": 1, "trials": 1, "batch": 1, "finalists": 1, "seeds": FEWEST_SEEDS}
        check_at_least(**{name: (getattr(self, name), n) for name, n in least.items()})
        check_seconds(self.seconds)
        for name in self.optimizers:
            if name not in OPTIMIZERS:
                raise unknown_name("optimiser", name, OPTIMIZERS)


def new_plan(
    task: Task,
    shared: Plan,
    optimizer: str | Sequence[str],
    space: str | Path | Mapping[str, Any] | None,
    sizes: dict[str, Any],
) -> TuningPlan:
    if (algo := str(shared.algo)) in TABULAR:
        raise InputError(f"tune is for deep agents. For {algo}, use compare with --vary.")
    defaults = settings_for(task, algo, shared.changes)
    names = [name.lower().replace("-", "_") for name in shared.changes]
    if space is None:
        table = {name: gene for name, gene in default_space(defaults).items() if name not in names}
    else:
        table = dict(space if isinstance(space, Mapping) else read_toml(space))
    parsed = parse_space(
        table, defaults, str(space) if isinstance(space, str | Path) else "The space"
    )
    if twice := {*names, *sizes.keys() & {STEPS}} & {*parsed.genes, *parsed.fixed}:
        raise InputError(f"{min(twice)} is both in the space and given as an option. Drop one.")
    fixed = {name: getattr(defaults, name) for name in names} | dict(parsed.fixed)
    steps = fixed.pop(STEPS, default_steps(task, defaults))
    described = parsed.describe()
    if budgets := described.get(STEPS):
        steps = max(budgets) if isinstance(budgets, list) else budgets["high"]
    if sizes["trials"] is None and sizes["seconds"] is None:
        sizes["trials"] = DEFAULT_TRIALS
    asked = optimizer.split(",") if isinstance(optimizer, str) else optimizer
    return TuningPlan(
        algo=algo,
        optimizers=list(dict.fromkeys(name.strip().lower() for name in asked)),
        space={name: described[name] for name in parsed.genes},
        is_default_space=space is None,
        fixed=fixed,
        horizon=sizes["trials"] or DEFAULT_TRIALS,
        **{"steps": steps, "batch": 10, "finalists": 4, "seeds": 6} | sizes,
    )


def reopen(folder: Path, trials: int | None, seconds: float | None) -> tuple[RunFolder, TuningPlan]:
    run = RunFolder.open(folder)
    if run.record.command != "tune":
        raise InputError(f"{folder} is a run of {run.record.command}, not of tune.")
    plan = validated(
        TuningPlan, run.record.settings.get("search"), f"{folder / RECORD_FILE} is damaged"
    )
    if trials is not None or seconds is not None:
        plan = replace(plan, trials=trials, seconds=seconds)
    elif (run.record.result or {}).get("status") == "finished":
        raise InputError(f"{folder} has finished. To search further, give --trials or --seconds.")
    return run.with_settings({"seconds": plan.seconds, "search": asdict(plan)}), plan
