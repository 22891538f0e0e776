"""Round after round, keeping a new driver only if its clean lap is faster."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gumption.core.errors import unknown_name
from gumption.racing.driver import Driver
from gumption.racing.learning.methods import Coach
from gumption.racing.learning.trials import PROVING, QUALIFYING, Trial, time_trial
from gumption.racing.results import Round, seconds
from gumption.racing.tracks.outlines import generated
from gumption.racing.venue import Venue

METHODS = {"best-laps": (Coach.best_laps, 1), "ppo": (Coach.ppo, 18), "ga": (Coach.ga, 1)}
"""Each with its weight in the budget. They take their turns in the order given."""

_PRACTICE_SEEDS = 10**12  # Far from the tracks that users ask for, which so stay unseen.
_MOST_AWAY = 32
_TORCS_VARIETY = 0.04


class Standing(NamedTuple):
    """The best driver so far, after the latest round."""

    driver: Driver
    trial: Trial
    latest: Round


def method_names(algo: str | None, extra_tracks: int) -> list[str]:
    """Trims are fitted to one track, so a driver for many learns by PPO alone."""
    usual = "ppo" if extra_tracks else ",".join(METHODS)
    names = [name.strip().lower().replace("_", "-") for name in (algo or usual).split(",")]
    for name in names:
        if name not in METHODS:
            raise unknown_name("method", name, METHODS)
    return names


def standings(
    driver: Driver,
    venue: Venue,
    methods: Sequence[str],
    extra_tracks: int,
    seed: int,
    spent: Callable[[int], float],
) -> Iterator[Standing]:
    """The first is of `driver` as it came. `spent` gives the budget's share after some rounds."""
    count = extra_tracks and extra_tracks + min(extra_tracks, _MOST_AWAY)
    extra = [generated(_PRACTICE_SEEDS + number) for number in range(count)]
    practice, away = [venue.track, *extra[:extra_tracks]], extra[extra_tracks:]
    coach = Coach(venue, practice, _TORCS_VARIETY * venue.torcs, np.random.default_rng(seed))
    ends = np.cumsum([0, *(METHODS[name][1] for name in methods)])
    best = time_trial(driver, venue, away, PROVING)
    yield Standing(driver, best, _round("start", best, kept=True))
    for done in itertools.count():
        if (place := ends[-1] * spent(done)) >= ends[-1]:
            return
        turn = int(np.searchsorted(ends, place, "right")) - 1
        age = (place - ends[turn]) / (ends[turn + 1] - ends[turn])
        candidate = METHODS[methods[turn]][0](coach, driver, float(age))
        trial = time_trial(candidate, venue, away, QUALIFYING)
        if trial.beats(best):
            trial = time_trial(candidate, venue, away, PROVING)
        if kept := trial.beats(best):
            driver, best = candidate, trial
        yield Standing(driver, best, _round(methods[turn], trial, kept=kept))


def _round(method: str, trial: Trial, *, kept: bool) -> Round:
    return Round(method, seconds(trial.lap), trial.failures, kept)
