"""The order of a study's jobs, and how a budget in time is shared among them."""

import math
import operator
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from gumption.core.errors import GumptionError
from gumption.core.jobs import Jobs, WorkerLost
from gumption.core.text import Progress
from gumption.study import stages
from gumption.study.dataset import Dataset
from gumption.study.models.contest import Contest
from gumption.study.models.families import EVERY_ROW, Family

Work = dict[str, Callable[[], Any]]

_ENDING_SECONDS, _ENDING_SHARE = 2.0, 0.12  # Of a budget, kept for the winner and the report.
_CELLS_A_SECOND = 150_000  # That the winner can learn from, at a cautious guess.
_FEWEST_FINAL_ROWS = 10_000
_FITS_IN_AN_AUDIT = 6


@dataclass
class Schedule:
    jobs: Jobs
    end: float
    """By `time.time`, which processes share. Infinite with no budget."""
    is_audited: bool
    progress: Progress
    was_interrupted = False

    def with_contests(
        self, work: Work, contest: Contest, entrants: Sequence[Family], sample: Dataset
    ) -> Work:
        """Dearest first, so that the lanes end together. Against the clock, likeliest first."""
        compete = partial(partial, stages.compete, contest, sample)
        if self.end == math.inf:
            dearest = sorted(entrants, key=lambda family: -family.cost)
            return {each.name: compete(each, None, math.inf) for each in dearest} | work
        left = max(0, self.end - time.time())
        left -= (_ENDING_SECONDS + _ENDING_SHARE * left) * (1 + self.is_audited)
        share = max(0.01, left) * self.jobs.lanes / sum(each.cost for each in entrants)
        deadlines = [math.inf, *[time.time() + left] * len(entrants)]  # One model is needed.
        pairs = zip(entrants, deadlines, strict=False)
        return work | {each.name: compete(each, share * each.cost, last) for each, last in pairs}

    def final_rows(self, columns: int) -> int:
        fits = _FITS_IN_AN_AUDIT if self.is_audited else 1
        affordable = (self.end - time.time()) * _CELLS_A_SECOND / columns / fits
        return int(np.clip(affordable, _FEWEST_FINAL_ROWS, EVERY_ROW))

    def carry_out(self, work: Mapping[str, Callable[[], Any]]) -> dict[str, Any]:
        """Ctrl-C keeps what has finished."""
        names, done = {id(job): name for name, job in work.items()}, {}
        with suppress(KeyboardInterrupt):
            for job, outcome in self.jobs.run(operator.call, work.values()):
                if isinstance(outcome, WorkerLost):
                    raise GumptionError(f"{names[id(job)]} failed. {outcome} Try --workers 1.")
                done[names[id(job)]] = outcome
                self.progress(f"{len(done)} of {len(work)}: {names[id(job)]}")
        self.was_interrupted |= len(done) < len(work)
        return done
