"""An algorithm's settings for a task: its defaults, scaled to the spaces, then the user's own."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from gumption.core.errors import InputError
from gumption.core.settings import override
from gumption.rl.algorithms.interface import Algorithm, SharedSettings, TaskSize
from gumption.rl.spaces import action_size, measured_features, observation_size
from gumption.rl.task import Task

_DEFAULT_REPLAY_BYTES = 256e6


def settings_for(task: Task, algorithm: Algorithm, changes: Mapping[str, object]) -> SharedSettings:
    inputs, actions = observation_size(task.observation_space), action_size(task.action_space)
    transition_bytes = 4 * (2 * inputs + actions + 4)
    settings: SharedSettings = algorithm.Settings()
    fitting = int(_DEFAULT_REPLAY_BYTES / transition_bytes)
    settings = replace(settings, buffer_size=min(settings.buffer_size, fitting))
    measurements = int(measured_features(task.observation_space).sum())
    settings = settings.scaled_to(TaskSize(measurements, inputs - measurements, actions))
    settings = override(settings, changes, "setting")

    widths = [inputs + actions, *settings.hidden]
    needs = {
        "buffer_size": settings.buffer_size * transition_bytes,
        "updates and batch_size": 3 * settings.updates * settings.batch_size * transition_bytes,
        "batch_size and hidden": 64 * settings.batch_size * sum(widths),
        "hidden": 64 * sum(above * below for above, below in pairwise(widths)),
        "train_every": settings.train_every * (4 * transition_bytes + 16 * settings.n_step + 400),
    }
    if (gigabytes := sum(needs.values()) / 1e9) > settings.memory_limit_gb:
        raise InputError(
            f"These settings need about {gigabytes:,.1f} GB of memory, and the limit is "
            f"{settings.memory_limit_gb:g}. Lower {max(needs, key=needs.__getitem__)}, "
            "or raise memory_limit_gb."
        )
    return settings
