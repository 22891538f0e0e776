"""What is particular to the Arcade Learning Environment."""

from gymnasium.envs.registration import EnvSpec

from gumption.core.errors import import_extra


def register(name: str) -> None:
    """Make Atari's ids known, if `name` looks like one of them."""
    if not (name.upper().startswith("ALE/") or "NoFrameskip" in name):
        return
    ale_py = import_extra("ale_py", "atari", name)
    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)


def is_atari(spec: EnvSpec | None) -> bool:
    return spec is not None and str(spec.entry_point).startswith("ale_py.")


def game_limit(spec: EnvSpec | None) -> int | None:
    """The emulator keeps its own time, in frames. Any shorter cap would cut games off."""
    if spec is None or not is_atari(spec):
        return None
    frames, skip = spec.kwargs.get("max_num_frames_per_episode"), spec.kwargs.get("frameskip")
    return (frames or 108_000) // (skip if isinstance(skip, int) else 2)
