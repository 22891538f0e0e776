"""From an id, an environment or a factory to a function that makes independent copies."""

import copy
import importlib.util
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec, find_highest_version, get_env_id, parse_env_id

from gumption.core.errors import InputError, unknown_name
from gumption.rl import atari

Env = gym.Env[Any, Any]
EnvSource = str | Env | Callable[[], Env]
Builder = Callable[[str | None], Env]
"""Takes a render mode."""


def builder(source: EnvSource, env_args: Mapping[str, Any]) -> Builder:
    if isinstance(source, str):
        return partial(_from_spec, find_spec(source), dict(env_args))
    if callable(source):
        return partial(_from_factory, partial(source, **env_args))
    if env_args:
        raise InputError("env_args go with an id or a factory, not with a ready-made environment.")
    if isinstance(source, gym.vector.SyncVectorEnv | gym.vector.AsyncVectorEnv):
        return partial(_from_factory, source.env_fns[0])
    if not isinstance(source, gym.Env):
        raise InputError(
            "Expected a Gymnasium id, one environment, or a function that makes one, "
            f"but was given {type(source).__name__}."
        )
    return partial(_from_factory, partial(_copy, source))


def find_spec(env_id: str) -> EnvSpec:
    """Look up `Name-v1`, `Name` (the newest version) or `module:Name-v1`."""
    module, _, name = env_id.strip().rpartition(":")
    if module:
        _import(module.removesuffix(".py"))
    atari.register(name)
    if name in gym.registry:
        return gym.registry[name]
    try:
        namespace, stem, version = parse_env_id(name)
        newest = get_env_id(namespace, stem, find_highest_version(namespace, stem))
        if version is None and newest in gym.registry:
            return gym.registry[newest]
    except gym.error.Error:
        pass  # A malformed id gets the same suggestions as an unknown one.
    raise unknown_name("environment", name, gym.registry)


def is_built_in(source: object) -> bool:
    """Whether this is the id of one of Gymnasium's own environments, an Atari game or ours."""
    makers = ("gymnasium.", "ale_py.", "gumption.")
    return isinstance(source, str) and str(find_spec(source).entry_point).startswith(makers)


def own_modules(source: object) -> list[Path]:
    """The file that an id such as `my_module:MyEnv-v0` names, if it is in the current folder."""
    module = source.rpartition(":")[0].strip() if isinstance(source, str) else ""
    file = Path(f"{module.removesuffix('.py')}.py")
    return [file] if module and file.is_file() else []


def module_search_path() -> list[str]:
    """Python's own path, then the current folder, which so cannot shadow a library."""
    return list(dict.fromkeys([*sys.path, str(Path.cwd())]))


def _import(module: str) -> None:
    sys.path[:] = module_search_path()
    try:
        importlib.import_module(module)
    except Exception as error:
        raise InputError(
            f"Could not import {module!r}, which must be installed or in the current folder. "
            f"{type(error).__name__}: {error}"
        ) from error


def _from_spec(spec: EnvSpec, env_args: dict[str, Any], render_mode: str | None) -> Env:
    atari.register(spec.id)
    arguments = {"disable_env_checker": True, **env_args}
    if render_mode or "render_mode" in {**spec.kwargs, **env_args}:
        arguments["render_mode"] = render_mode
    if ".box2d." in str(spec.entry_point) and not importlib.util.find_spec("Box2D"):
        raise InputError(
            f"{spec.id} needs Box2D, which has no wheel for Python 3.15 yet. Use Python 3.14, or "
            'install SWIG and a C++ compiler, and run: pip install "gymnasium[box2d]"'
        )
    return gym.make(spec, **arguments)


def _from_factory(factory: Callable[[], Env], render_mode: str | None) -> Env:
    env = factory()
    if not isinstance(env, gym.Env):
        raise InputError(f"The factory must return a gymnasium.Env, not {type(env).__name__}.")
    env.unwrapped.render_mode = render_mode
    return env


def _copy(original: Env) -> Env:
    try:
        env = copy.deepcopy(original)
    except Exception as error:
        raise InputError(
            f"Training needs several copies of the environment, which cannot be copied ({error}). "
            "Pass a function that makes one."
        ) from error
    if isinstance(original.unwrapped, gym.utils.EzPickle):
        # These are copied by calling their constructor again, which loses later changes.
        for name, value in vars(original.unwrapped).items():
            if isinstance(value, int | float | str):
                setattr(env.unwrapped, name, value)
    return env
