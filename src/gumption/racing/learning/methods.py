"""Three ways for a driver to learn from its own laps. Each round gives one new driver to try."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gumption.optimize import Real, optimizer
from gumption.racing.driver import CODEC, Driver
from gumption.racing.laps import Lap, flawless
from gumption.racing.learning import trims
from gumption.racing.learning.cloning import DESIGN, clone_driver
from gumption.racing.learning.practice import Practice
from gumption.racing.learning.trials import QUALIFYING
from gumption.racing.simulator.simulation import Simulator
from gumption.racing.tracks.track import Track
from gumption.racing.venue import Venue
from gumption.rl.algorithms.policy_gradient import Settings
from gumption.rl.refining import Refiner

_PPO = Settings(
    hidden=DESIGN.hidden,
    learning_rate=1.5e-3,
    half_life=1000.0,
    weight_decay=0.0,
    gamma=0.97,
    trace_decay=0.95,
    epochs=2,
    envs=256,
    train_every=8192,
    batch_size=512,
    critic_speed=3.0,
    entropy_bonus=0.01,
)
_ROLLOUTS, _SPREAD, _FINAL_DECAY = 40, 0.25, 15
_BOLD, _DELICATE = 0.15, 0.06
_EDGE, _SECONDS_FOR_THE_EDGE = 0.95, 4.0


@dataclass
class Coach:
    """`tracks` are where PPO practises, on cars whose physics differ by `variety`."""

    venue: Venue
    tracks: Sequence[Track]
    variety: float
    random: np.random.Generator
    _ppo: tuple[Refiner, Practice] | None = None

    def best_laps(self, driver: Driver, age: float) -> Driver:
        """Drive with random trims, and clone the quickest clean laps."""
        count = 12 if self.venue.torcs else 64
        knobs = self.random.normal(0, _BOLD, (count, len(trims.KNOBS)))
        tried = sorted(trims.laps_with(driver, self.venue, knobs), key=_cost)[: count // 8 + 1]
        best = [lap.ticks for laps in tried if flawless(laps, QUALIFYING) for lap in laps]
        shown = [(self.venue.track, ticks) for ticks in best]
        return clone_driver(shown, self._seed()) if shown else driver

    def ppo(self, driver: Driver, age: float) -> Driver:
        """It goes on from its own last round, which need not have been kept."""
        if self._ppo is None:
            cars = Simulator(
                self.tracks, _PPO.envs, seed=self._seed(), scatter=True, variety=self.variety
            )
            refiner = Refiner(driver.policy, CODEC.layout, _PPO, _SPREAD, self._seed())
            self._ppo = refiner, Practice(cars, self.tracks)
        refiner, practice = self._ppo
        refiner.practise(practice, _ROLLOUTS, round(_PPO.half_life * _FINAL_DECAY * age**3))
        candidate = Driver(refiner.policy)
        [laps] = Venue(self.tracks[0]).drive(candidate, QUALIFYING, strict=True)
        practice.take_note(is_clean=flawless(laps, QUALIFYING) is not None)
        return candidate

    def ga(self, driver: Driver, age: float) -> Driver:
        """Search the trims for the quickest lap."""
        space = dict.fromkeys(trims.KNOBS, Real(-_DELICATE, _DELICATE))
        search = optimizer("ga", space, self._seed(), population=8 if self.venue.torcs else 32)
        for _ in range(4):
            knobs = search.propose(search.batch)
            search.learn(knobs, list(map(_cost, trims.laps_with(driver, self.venue, knobs))))
        return trims.trimmed(driver, search.best_point)

    def _seed(self) -> int:
        return int(self.random.integers(2**31))


def _cost(laps: list[Lap]) -> float:
    """A lap that grazes the edge would not be clean ten times over."""
    if (best := flawless(laps, QUALIFYING)) is None:
        return np.inf
    widest = max(np.abs(lap.ticks["trackPos"]).max() for lap in laps)
    return float(best.seconds + _SECONDS_FOR_THE_EDGE * max(0, widest - _EDGE))
