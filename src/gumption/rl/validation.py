"""Greedy episodes during training: they pick the best policy, and say when to stop."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gumption.core.statistics import repeat_error
from gumption.rl.agent import Policy
from gumption.rl.episodes import SCORING_EPISODES, Episode, returns_of
from gumption.rl.seeds import EpisodeSeeds

_MARGIN = 2.5  # Standard errors by which a policy must clear the target.
_PROOF_SIZES = (60, 100)
_PROMISE = {20: 0.5, 40: 0.7, 60: 0.8}  # The share of the margin that earns more episodes.
_SHORTLIST = 3
_FIRST_CHECK = 2000
_LEAST_PATIENCE = 30_000
_SHORTEST_PLAY_OFF = 4  # Episodes. A policy with no rival needs them only for its curve.
_LONGEST_PLAY_OFF = 200_000  # Steps.


class Check(NamedTuple):
    steps: int
    seconds: float
    mean: float
    episodes: int


class Candidate(NamedTuple):
    mean: float
    steps: int
    policy: Policy


class Validator:
    """With a target, checks are frequent and give up early. Without, they share their seeds.

    Fresh seeds keep a target honest however often it is tried. Shared seeds take the luck of
    the start out of a comparison between policies.
    """

    STATE = (
        *("checks", "next_check", "_cleared", "_seeds", "_shortlist", "_last_gain", "_length"),
        *("_attempts", "_recent"),
    )

    def __init__(
        self,
        play: Callable[[Policy, Sequence[int]], list[Episode]],
        seeds: EpisodeSeeds,
        episode_limit: int,
        target: float | None,
    ) -> None:
        self.checks: list[Check] = []
        self._cleared: float | None = None
        self.next_check = _FIRST_CHECK
        self._play, self._seeds, self._target = play, seeds, target
        self._limit = episode_limit
        self._shared_seeds = seeds.take(int(np.clip(10_000 // episode_limit, 6, 50)))
        self._shortlist: list[Candidate] = []
        self._last_gain = Check(0, 0.0, -np.inf, 0)
        self._length = 1.0
        self._attempts = 1
        self._recent: list[float] = []

    @property
    def solved(self) -> bool:
        """A run that is resumed with another target, or with none, has more to do."""
        return self._target is not None and self._cleared == self._target

    @property
    def best(self) -> Policy:
        return self._shortlist[0].policy

    def try_out(self, policy: Policy, steps: int) -> list[Episode]:
        if self._target is None:
            return self._play(policy, self._shared_seeds)
        return self._try_target(policy, self._target, steps)

    def check(self, policy: Policy, steps: int, seconds: float) -> None:
        episodes = self.try_out(policy, steps)
        self._length = float(np.mean([episode.length for episode in episodes]))
        check = Check(steps, seconds, float(returns_of(episodes).mean()), len(episodes))
        self.checks.append(check)
        candidate = Candidate(check.mean, steps, policy)
        rivals = [] if self.solved else self._shortlist
        self._shortlist = sorted([candidate, *rivals], key=_rank)[:_SHORTLIST]
        self._note_gain(check)
        if self._target is None:
            # Once under way, validation takes an eighth as many steps as training, or fewer.
            gap = max(steps / 20, min(steps, 8 * self._length * len(episodes)))
        else:
            # A check that played much waits longer, which bounds validation's share of the time.
            played = self._length * len(episodes)
            gap = max(steps / 7, 2 * self._length, min(played / 2, steps / 3))
        self.next_check = steps + round(gap)

    def stalled(self, steps: int) -> bool:
        """Whether the latter half of training has brought no real gain."""
        patience = max(_LEAST_PATIENCE, 50 * self._limit)
        if len({check.mean for check in self.checks}) == 1:
            patience *= 4  # Nothing has made any difference yet, as when rewards are rare.
        return steps - self._last_gain.steps >= max(patience, self._last_gain.steps)

    def play_off(self, latest: Policy, steps: int, seconds: float) -> None:
        """The shortlist was picked partly by luck, so it and `latest` meet on fresh seeds."""
        rivals = [rival for rival in self._shortlist if rival.steps < steps]
        entrants = [(steps, latest), *((rival.steps, rival.policy) for rival in rivals)]
        # Good policies differ in rare failures, so a long run affords many episodes to see them.
        as_long_as_training = steps / (len(entrants) * self._length)
        affordable = min(steps / 4, _LONGEST_PLAY_OFF) / (len(entrants) * self._length)
        count = max(np.clip(as_long_as_training, _SHORTEST_PLAY_OFF, 40), min(affordable, 250))
        seeds = self._seeds.take(round(count) if rivals else _SHORTEST_PLAY_OFF)
        results = [
            Candidate(float(returns_of(self._play(policy, seeds)).mean()), age, policy)
            for age, policy in entrants
        ]
        if is_unchecked(self.checks, steps):
            self.checks.append(Check(steps, seconds, results[0].mean, len(seeds)))
        self._shortlist = sorted(results, key=_rank)

    def _try_target(self, policy: Policy, target: float, steps: int) -> list[Episode]:
        """Play more only while the target looks within reach."""
        first = int(np.clip(max(2000, steps // 25) // self._limit, 2, 10))
        # Each near miss was another chance to pass by luck, so it raises the bar a little.
        margin = math.sqrt(_MARGIN**2 + math.log(self._attempts))
        episodes: list[Episode] = []
        for size in (first, first + 4, 20, 40, *_PROOF_SIZES):
            played = self._play(policy, self._seeds.take(size - len(episodes)))
            episodes += played
            self._recent = [*self._recent, *returns_of(played).tolist()][-SCORING_EPISODES:]
            returns = returns_of(episodes)
            # A short sample can miss rare disasters, and then looks both good and steady.
            # So it must pass with the worst recent episode counted in.
            doubted = np.append(returns, min(self._recent))
            if size in _PROOF_SIZES and _clears(doubted, target, margin):
                self._cleared = target
            if self.solved or not _clears(returns, target, margin * _PROMISE.get(size, 0)):
                break
        self._attempts += len(episodes) >= _PROOF_SIZES[0]
        return episodes

    def _note_gain(self, check: Check) -> None:
        climbed = check.mean - min(earlier.mean for earlier in self.checks)
        if check.mean - self._last_gain.mean > 0.01 * climbed:
            self._last_gain = check


def is_unchecked(checks: Sequence[Check], steps: int) -> bool:
    """Whether training has gone on since the last check."""
    return not checks or checks[-1].steps < steps


def _clears(returns: np.ndarray, target: float, errors: float) -> bool:
    return bool(returns.mean() - target >= errors * repeat_error(returns, SCORING_EPISODES))


def _rank(candidate: Candidate) -> tuple[float, int]:
    """Best first. Of two that score the same, the later has learned more."""
    return -candidate.mean, -candidate.steps
