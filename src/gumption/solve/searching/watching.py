"""How a search under way shows its progress and is stopped."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from threading import Event
from typing import Any, NamedTuple, TypeVar

import numpy as np

from gumption.core.clock import Stopwatch
from gumption.core.kernels import Array, method

Found = TypeVar("Found")

_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Watch:
    """For a search in Python, which can ask for itself."""

    name: str
    seconds: float | None
    interrupted: Event
    progress: Callable[[str], object]
    clock: Stopwatch

    def must_stop(self, generated: int) -> bool:
        self.progress(f"{self.name}: {generated:,} states in {self.clock.wall:.0f} s")
        return self.interrupted.is_set() or self.clock.wall >= (self.seconds or math.inf)

    def over(self, search: Callable[["Relay"], Found]) -> Found:
        """A kernel hears no signals, so it runs on a thread while this one keeps the watch."""
        relay = new_relay()
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(search, relay)
            try:
                while wait([running], _POLL_SECONDS).not_done:
                    relay.stop[0] = self.must_stop(int(relay.generated[0]))
            finally:
                relay.stop[0] = True
        return running.result()


class Relay(NamedTuple):
    generated: Array
    stop: Array

    def must_stop(self, generated: int) -> bool:
        self.generated[0] = generated
        return bool(self.stop[0])


def new_relay() -> Relay:
    return Relay(np.zeros(1, np.int64), np.zeros(1, np.bool_))


@method
def must_stop(watch: Any, generated: int) -> bool:
    return bool(watch.must_stop(generated))
