"""An algorithm's settings for a task: its defaults, scaled by rules, then the user's own."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from gumption.core.errors import InputError
from gumption.core.settings import override
from gumption.nets.recurrent import state_size
from gumption.rl.algorithms import import_algorithm
from gumption.rl.experience import log_capacity
from gumption.rl.layout import Layout
from gumption.rl.settings import ReplaySettings, SharedSettings
from gumption.rl.task import Task

_DEFAULT_REPLAY_BYTES = 600e6


def settings_for(task: Task, algo: str, changes: Mapping[str, object]) -> SharedSettings:
    layout = task.codec.layout
    settings = _scaled(import_algorithm(algo).defaults(algo, layout), layout)
    # Some defaults follow from other settings, so the user's are applied before and after.
    asked = override(settings, changes, "setting")
    if asked.memory:
        settings = replace(settings, frames=1)
    if isinstance(settings, ReplaySettings):
        fitting = int(_DEFAULT_REPLAY_BYTES / _bytes_per_step(task, asked))
        settings = replace(settings, buffer_size=min(settings.buffer_size, fitting))
    settings = override(settings, changes, "setting")
    if settings.memory and settings.frames > 1:
        raise InputError("memory reads one frame at a time. Set memory or frames, not both.")
    _check_size(task, settings)
    return settings


def _scaled(settings: SharedSettings, layout: Layout) -> SharedSettings:
    if layout.picture:
        settings = replace(
            settings,
            hidden=(128,),
            convolutions=((16, 4, 4), (32, 2, 2), (96, 2, 1)),
            differences=True,
            placed_channels=2,
            gamma=0.975,
            frames=2 if layout.picture[0] == 1 else 1,
            learning_rate=1e-3,
            half_life=500_000.0,
            weight_decay=0.01,
        )
        if isinstance(settings, ReplaySettings):
            return replace(settings, batch_size=32, updates=24, n_step=4, recency=1.0, warmup=4096)
    elif layout.is_large:
        rate = settings.learning_rate / 3
        settings = replace(
            settings,
            hidden=(128, 128),
            learning_rate=rate,
            gamma=0.99,
            half_life=100_000.0,
            huber_delta=1.0,
        )
        if isinstance(settings, ReplaySettings):
            return replace(settings, n_step=3, recency=1.0)
    return settings


def _bytes_per_step(task: Task, settings: SharedSettings) -> int:
    layout = task.codec.layout
    numbers = state_size(settings.memory, settings.memory_size) + layout.dimensions
    return layout.width * task.codec.dtype.itemsize + 4 * numbers + 8 * len(layout.choices) + 40


def _check_size(task: Task, settings: SharedSettings) -> None:
    layout, step = task.codec.layout, _bytes_per_step(task, settings)
    pictures = settings.convolved(layout.picture) if layout.picture else []
    seen = settings.picture_features(pictures[0]) if pictures else 0
    features = settings.frames * layout.features + seen
    widths = [features + layout.actions, *settings.hidden, layout.actions]
    activations = settings.span * (sum(widths) + sum(map(math.prod, pictures)))
    stored = log_capacity(settings, task.episode_limit) * step
    needs = {
        "batch_size or hidden": 16 * settings.batch_size * activations,
        "hidden": 64 * sum(above * below for above, below in pairwise(widths)),
        "train_every": settings.train_every * (4 * settings.span * step + 4 * activations + 400),
    }
    if isinstance(settings, ReplaySettings):
        needs["buffer_size"] = stored
        needs["updates or batch_size"] = (
            6 * settings.updates * settings.batch_size * settings.span * step
        )
    else:
        needs["envs"] = stored
    if (gigabytes := sum(needs.values()) / 1e9) > settings.ram_limit_gb:
        largest = max(needs, key=needs.__getitem__)
        raise InputError(
            f"These settings need about {gigabytes:,.1f} GB of memory, and the limit is "
            f"{settings.ram_limit_gb:g}. Lower {largest} ({needs[largest] / 1e9:,.1f} GB), "
            "or raise ram_limit_gb."
        )
