"""What a run is asked to do: as given, as stored in `run.json`, and as a command."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from gumption.core.commands import command_line
from gumption.core.errors import InputError
from gumption.core.run_folder import RECORD_FILE, RunFolder
from gumption.core.settings import check_at_least, parse_alternatives, validated
from gumption.rl.goal import Budget
from gumption.rl.sources import EnvSource
from gumption.rl.stored import describe_environment, stored_environment


@dataclass(frozen=True)
class Plan:
    env: EnvSource
    env_args: Mapping[str, Any]
    algo: str | None
    seed: int
    budget: Budget
    changes: Mapping[str, object]
    """The settings that the user gave."""

    def __post_init__(self) -> None:
        check_at_least(seed=(self.seed, 0))

    def describe(self) -> dict[str, Any]:
        described = describe_environment(self.env, self.env_args)
        changes = [f"{name}={value!r}" for name, value in self.changes.items()]
        return described | {"algo": self.algo, **vars(self.budget), "changes": changes}

    @classmethod
    def of_run(cls, run: RunFolder, env: EnvSource | None, budget: Budget) -> Self:
        """The run's own plan. A new `budget` replaces its budget and its target."""
        stored, damaged = run.record.settings, f"{run.path / RECORD_FILE} is damaged"
        if run.record.command != "train":
            raise InputError(f"{run.path} is a run of {run.record.command}, not of train.")
        source, env_args = (env, {}) if env is not None else stored_environment(run.path)
        settings = validated(dict[str, Any], stored.get("agent"), damaged)
        algo = validated(str, stored.get("algo"), damaged)
        plan = cls(
            source, env_args, algo, run.record.seed, validated(Budget, stored, damaged), settings
        )
        return plan if budget == Budget() else replace(plan, budget=budget)


def command_for(run: RunFolder, verb: str, options: Mapping[str, object]) -> str:
    """The command that repeats a run, or the Python call if no command can."""
    settings = run.record.settings
    given: dict[str, Any] = {name: settings.get(name) for name in vars(Budget())}
    given["seed"] = run.record.seed
    given = {name: value for name, value in {**options, **given}.items() if value is not None}
    if settings["env"] is None:
        keywords = [f"{name}={value!r}" for name, value in given.items()] + settings["changes"]
        return f"gumption.{verb}(env, {', '.join(keywords)})"
    given |= {"set": settings["changes"], "env_arg": settings["env_args"]}
    for name in given.keys() & {"vary", "set", "env_arg"}:
        given[name] = list(map(_unquoted, given[name]))
    return command_line(verb, settings["env"], **given)


def _unquoted(assignment: str) -> str:
    """Quotes are ugly once a shell's go round them, and most words read the same without."""
    bare = assignment.replace("'", "")
    is_same = parse_alternatives([bare], "") == parse_alternatives([assignment], "")
    return bare if is_same else assignment
