"""The environment that a run names, and its agent, opened again."""

import sys
from collections.abc import Mapping
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from gumption.core.errors import InputError
from gumption.core.run_folder import RECORD_FILE, RunFolder
from gumption.core.settings import parse_assignments, validated
from gumption.rl.agent import Agent
from gumption.rl.agent_file import load
from gumption.rl.sources import EnvSource, module_search_path
from gumption.rl.task import Task, open_task


def describe_environment(source: EnvSource, env_args: Mapping[str, Any]) -> dict[str, Any]:
    """What `reopen` needs. `env` is None where text cannot stand for the environment."""
    assignments = [f"{key}={value!r}" for key, value in env_args.items()]
    parsed = parse_assignments(assignments, "env_args")
    survives = all(repr(parsed[key]) == repr(value) for key, value in env_args.items())
    return {
        "env": source if isinstance(source, str) and survives else None,
        "env_args": assignments,
    }


def reopen(
    run: str | Path, env: EnvSource | None, env_args: Mapping[str, Any] | None
) -> tuple[Agent, Task, EnvSource]:
    """A run's agent with `env`, or else with the environment that it was trained on."""
    agent = load(run)
    arguments = dict(env_args or {})
    if env is None:
        env, stored_arguments = stored_environment(Path(run))
        arguments = stored_arguments | arguments
    task = open_task(env, arguments)
    check_fit(agent, task)
    return agent, task.with_masks(agent.codec.layout.masked), env


def check_fit(agent: Agent, task: Task) -> None:
    """The bounds of observations may differ, as they do when an environment's arguments change."""
    own, other = agent.codec, task.with_masks(agent.codec.layout.masked).codec
    if own.layout != other.layout or own.action_space != other.action_space:
        raise InputError(
            f"The agent maps {own.observation_space} to {own.action_space}, but {task.name} "
            f"has {other.observation_space} and {other.action_space}."
        )


def stored_environment(run: Path) -> tuple[str, dict[str, Any]]:
    folder = run.parent if run.is_file() else run
    settings = RunFolder.open(folder).record.settings
    damaged = f"{folder / RECORD_FILE} is damaged"
    if settings.get("env") is None:
        raise InputError(
            f"{folder} does not name its environment, which was made in Python. "
            "Give it again, as an id or with env= in Python."
        )
    env_id = validated(str, settings["env"], damaged)
    if not _may_import(env_id.rpartition(":")[0].strip().removesuffix(".py"), folder):
        raise InputError(
            f"{folder} names {env_id!r}, which a run may not import on its own. "
            "If you trust it, name it yourself (evaluate and watch take --env)."
        )
    assignments = validated(list[str], settings.get("env_args"), damaged)
    return env_id, parse_assignments(assignments, damaged)


def _may_import(module: str, run: Path) -> bool:
    """A run can name a module of the user's or an installed one, but cannot bring its own code."""
    parts = module.split(".") if module else []
    if "__main__" in parts or (parts and parts[0] in sys.stdlib_module_names):
        return False
    places = module_search_path()
    for part in parts:
        found = PathFinder.find_spec(part, places)
        if found is None:
            break
        places = list(found.submodule_search_locations or ())
        files = [found.origin, *places] if found.origin else places
        if any(Path(file).resolve().is_relative_to(run.resolve()) for file in files):
            return False
    return True
