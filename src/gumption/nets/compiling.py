"""Compile once per machine, not once per run."""

from contextlib import suppress
from typing import Any

import jax

from gumption.core.files import cache_folder


def device_for(*, pictures: bool) -> Any:
    """Convolutions go to an accelerator if JAX has one. Small networks would not repay the trip."""
    return jax.devices(None if pictures else "cpu")[0]


def use_persistent_cache() -> None:
    """A cache that the program has already chosen is kept."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        with suppress(OSError):
            cache_folder().mkdir(parents=True, exist_ok=True)
            jax.config.update("jax_compilation_cache_dir", str(cache_folder()))
            jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)
