"""An agent on disk, as arrays and JSON, and the environment that its run names."""

import json
import sys
import zlib
from collections.abc import Mapping
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from gumption.core.errors import InputError
from gumption.core.files import write_whole
from gumption.core.run_folder import FORMAT, RECORD_FILE, RunFolder, check_format
from gumption.core.settings import parse_assignments, validated
from gumption.nets.mlp import MLP, Layer
from gumption.rl import spaces
from gumption.rl.agent import Agent
from gumption.rl.normaliser import Normaliser
from gumption.rl.sources import EnvSource, module_search_path
from gumption.rl.task import Task, open_task

AGENT_FILE = "agent.safetensors"


def save(agent: Agent, folder: Path) -> None:
    arrays = {f"normaliser.{name}": array for name, array in agent.normaliser._asdict().items()}
    for network, layers in (("actor", agent.actor), ("critic", agent.critic)):
        for depth, layer in enumerate(layers):
            arrays |= {f"{network}.{depth}.{name}": part for name, part in layer._asdict().items()}
    arrays = {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}
    described = json.dumps(
        [spaces.describe(agent.observation_space), spaces.describe(agent.action_space)]
    )
    header = {"format": str(FORMAT), "spaces": described, "crc32": _checksum(arrays, described)}
    write_whole(folder / AGENT_FILE, safetensors.numpy.save(arrays, header))


def load(run: str | Path) -> Agent:
    """The agent of a run folder, or of an `agent.safetensors` file on its own."""
    path = Path(run)
    file = path if path.is_file() else path / AGENT_FILE
    if not file.is_file():
        raise InputError(f"There is no agent at {file}. `gumption runs` lists past runs.")
    try:
        with safetensors.safe_open(file, "numpy") as stored:
            header = stored.metadata() or {}
            check_format(int(header["format"]), file)
            arrays = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
        if header["crc32"] != _checksum(arrays, header["spaces"]):
            raise ValueError("its checksum does not match")
        observation_space, action_space = map(spaces.rebuild, json.loads(header["spaces"]))
        normaliser = Normaliser(*(arrays[f"normaliser.{name}"] for name in Normaliser._fields))
        actor, critic = _layers(arrays, "actor"), _layers(arrays, "critic")
    except InputError:
        raise
    except (safetensors.SafetensorError, OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file} is damaged, or is not a Gumption agent: {error}.") from None
    return Agent(observation_space, action_space, normaliser, actor, critic)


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
        env, stored_arguments = _stored_environment(Path(run))
        arguments = stored_arguments | arguments
    task = open_task(env, arguments)
    same_inputs = spaces.observation_size(task.observation_space) == len(agent.normaliser.centre)
    if not same_inputs or task.action_space != agent.action_space:
        raise InputError(
            f"The agent maps {agent.observation_space} to {agent.action_space}, but {task.name} "
            f"has {task.observation_space} and {task.action_space}."
        )
    return agent, task, env


def _stored_environment(run: Path) -> tuple[str, dict[str, Any]]:
    folder = run.parent if run.is_file() else run
    settings = RunFolder.open(folder).record.settings
    damaged = f"{folder / RECORD_FILE} is damaged"
    if settings.get("env") is None:
        raise InputError(
            f"{folder} does not name its environment, which was made in Python. "
            "Give it again with --env, or with env= in Python."
        )
    env_id = validated(str, settings["env"], damaged)
    if not _may_import(env_id.rpartition(":")[0].strip().removesuffix(".py"), folder):
        raise InputError(
            f"{folder} names {env_id!r}, which a run may not import on its own. "
            "If you trust it, give it with --env."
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


def _layers(arrays: Mapping[str, Any], network: str) -> MLP:
    count = sum(name.startswith(f"{network}.") for name in arrays) // len(Layer._fields)
    return tuple(
        Layer(*(arrays[f"{network}.{depth}.{name}"] for name in Layer._fields))
        for depth in range(count)
    )


def _checksum(arrays: Mapping[str, Any], described: str) -> str:
    content = b"".join(name.encode() + arrays[name].tobytes() for name in sorted(arrays))
    return str(zlib.crc32(described.encode() + content))
