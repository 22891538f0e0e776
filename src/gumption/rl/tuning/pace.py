"""How a budget in time is shared between the search and the checks that follow it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from gumption.core.clock import Stopwatch
from gumption.rl.tuning.ledger import Entry
from gumption.rl.tuning.plan import FEWEST_SEEDS, TuningPlan

FINALIST_SEEDS = 3
_CHECKING_SHARE = 0.4  # Of a short budget, at most, for the finalists and the final score.


@dataclass(frozen=True)
class Pace:
    """Counts the time left in full-length runs. With no budget in time, everything fits."""

    plan: TuningPlan
    clock: Stopwatch
    entries: Sequence[Entry]

    @property
    def seconds_left(self) -> float:
        return (self.plan.seconds or math.inf) - self.clock.wall

    def allows_a_trial(self, lanes: int) -> bool:
        plan = self.plan
        if not (plan.seconds and self._run_seconds):
            return self.seconds_left > 0
        wanted = plan.finalists * FINALIST_SEEDS + 2 * plan.seeds
        affordable = _CHECKING_SHARE * lanes * plan.seconds / self._run_seconds
        checks = max(2 * FEWEST_SEEDS, min(wanted, affordable))
        return self.seconds_left >= (1 + math.ceil(checks / lanes)) * self._run_seconds

    def checks(self, lanes: int, finalists: int) -> tuple[int, int, int]:
        """How many finalists to run again, on how many seeds, and the seeds for the final score."""
        if not self.plan.seconds:
            return finalists, FINALIST_SEEDS, self.plan.seeds
        runs = lanes * int(self.seconds_left / self._run_seconds)
        seeds = min(self.plan.seeds, max(FEWEST_SEEDS, (runs + 2) // 4))
        finalists = max(1, min(finalists, runs - 2 * seeds))
        return finalists, min(FINALIST_SEEDS, (runs - 2 * seeds) // finalists), seeds

    @property
    def _run_seconds(self) -> float:
        times = [e.outcome.seconds for e in self.entries if e.outcome.state == "complete"]
        return fmean(times[-2 * self.plan.batch :]) if times else 0.0
