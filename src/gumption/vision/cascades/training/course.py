"""Stage after stage, until there is a reason to stop.

A stage depends only on the `State` before it, the data and the seed, so a run that is resumed ends
as one that never stopped.
"""

import itertools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np

from gumption.vision.boxes import Size
from gumption.vision.cascades.detector import Detector
from gumption.vision.cascades.model import Cascade
from gumption.vision.cascades.training.boosting import Boosted, boost
from gumption.vision.cascades.training.examples import Example, altered
from gumption.vision.cascades.training.features import all_features, integral_table
from gumption.vision.cascades.training.mining import mine, standard_windows
from gumption.vision.cascades.training.settings import Settings
from gumption.vision.cascades.training.splits import Splitter
from gumption.vision.cascades.trials import Loader
from gumption.vision.pictures import Pixels

Status = Literal["finished", "no_negatives", "no_positives", "stalled", "limit", "interrupted"]

MOST_STAGES = 40
FEWEST_PATCHES = 50
_MOST_DRAWS = 5
_USELESS = 0.9
"""A stage that passes more of its backgrounds is not kept."""
_BATCH = 2000


@dataclass(frozen=True)
class StageRecord:
    trees: int
    positives: int
    negatives: int
    hit_rate: float
    false_alarm: float
    """Both are on the stage's own patches."""
    reaching: float
    """The share of newly altered examples that get as far as this stage."""
    false_windows: float
    """The windows of a 640×480 background that do."""
    seconds: float


@dataclass(frozen=True)
class State:
    cascade: Cascade
    survivors: Pixels
    """The last stage's negatives that passed it. They spare the next one half of its mining."""
    records: tuple[StageRecord, ...] = ()

    @classmethod
    def empty(cls, window: Size) -> Self:
        return cls(Cascade(window), np.zeros((0, *window[::-1]), np.uint8))


class StopError(Exception):
    def __init__(self, status: Status, reason: str) -> None:
        self.status, self.reason = status, reason


@dataclass
class Course:
    examples: Sequence[Example]
    backgrounds: Sequence[Loader]
    settings: Settings
    seed: int
    threads: int
    tick: Callable[[str], None]
    """Takes a line of progress. It may raise `StopError`."""
    state: State
    skipped: set[str] = field(default_factory=set)
    """The faults of backgrounds that could not be read."""

    def __post_init__(self) -> None:
        self._features = all_features(self.state.cascade.window)
        self._windows = standard_windows(self.state.cascade.window)

    def add_stage(self, stages: int | None) -> None:
        """Or raise `StopError`. With no number of `stages`, the goal is few false windows."""
        if len(self.state.records) >= (stages or MOST_STAGES):
            if stages:
                raise StopError("finished", f"--stages is {stages}")
            raise StopError("limit", f"it has {MOST_STAGES} stages. --stages allows more")
        began, detector = time.perf_counter(), Detector(self.state.cascade)
        rng = np.random.default_rng([self.seed, len(self.state.records)])
        negatives, false_windows = self._negatives(detector, stages is None, rng)
        positives, reaching = self._positives(detector, negatives, rng)
        table = integral_table(np.concatenate([positives, negatives]))
        boosted = self._boosted(Splitter(self._features, table, len(positives), rng, self.threads))
        cascade = self.state.cascade.with_stage(boosted.stage)
        counts = boosted.trees, len(positives), len(negatives)
        rates = float(boosted.hit_rate), float(boosted.false_alarm), reaching, false_windows
        survivors = negatives[Detector(cascade).passes(negatives)]
        record = StageRecord(*counts, *rates, time.perf_counter() - began)
        self.state = State(cascade, survivors, (*self.state.records, record))

    def _negatives(
        self, detector: Detector, until_clean: bool, rng: np.random.Generator
    ) -> tuple[Pixels, float]:
        """With how many windows pass in a standard picture."""
        wanted, goal = self.settings.samples, self.settings.false_windows
        last = self.state.records[-1:]
        expected = last[0].false_windows * last[0].false_alarm / self._windows if last else 1.0
        batches = [self.state.survivors[: wanted // 2]]
        found, passed, pictures = len(batches[0]), 0.0, 0.0
        for mined in mine(detector, self.backgrounds, wanted - found, expected, rng, self.threads):
            batches.append(mined.patches)
            self.skipped |= {mined.fault} - {""}
            found += len(mined.patches)
            passed, pictures = passed + mined.passed, pictures + mined.windows / self._windows
            self._say(f"mining backgrounds, {min(found, wanted):,} of {wanted:,} windows")
            if last and until_clean and pictures * goal >= 1000 and passed <= goal * pictures:
                break
        false_windows = passed / max(pictures, 1e-9)
        if last and until_clean and pictures * goal >= 10 and false_windows <= goal:
            raise StopError(
                "finished",
                f"only {false_windows:,.1f} windows still pass in a 640×480 background, and the "
                f"goal is {goal:g}",
            )
        if found < FEWEST_PATCHES:
            raise StopError(
                "no_negatives",
                f"only {found} windows of the backgrounds could still be taken for the object, "
                "even mirrored, turned and zoomed, and that is too few to learn from. "
                "More pictures, and busier ones, would let it go further",
            )
        return np.concatenate(batches)[:wanted], false_windows

    def _positives(
        self, detector: Detector, behind: Pixels, rng: np.random.Generator
    ) -> tuple[Pixels, float]:
        """Altered examples that the stages so far let through, and what share that is."""
        wanted, batches, found = self.settings.samples, [], 0
        laps = (rng.permutation(len(self.examples)) for _ in itertools.count())
        order, size = itertools.chain.from_iterable(laps), min(wanted, _BATCH)
        for _ in range(_MOST_DRAWS * -(-wanted // size)):
            self._say(f"altering examples, {found:,} of {wanted:,}")
            drawn = [self.examples[number] for number in itertools.islice(order, size)]
            patches = altered(drawn, behind, self.settings, rng)
            batches.append(patches[detector.passes(patches)])
            if (found := found + len(batches[-1])) >= wanted:
                break
        if found < FEWEST_PATCHES:
            why = "pass the stages so far. Raise --hit-rate"
            if not self.state.records:
                why = "have enough contrast: a window's grey levels must deviate by more than 10"
            raise StopError("no_positives", f"almost none of the examples {why}")
        return np.concatenate(batches)[:wanted], found / (size * len(batches))

    def _boosted(self, splitter: Splitter) -> Boosted:
        settings = self.settings
        for boosted in boost(splitter, settings.depth, settings.hit_rate):
            self._say(f"{boosted.trees} trees pass {boosted.false_alarm:.0%} of the backgrounds")
            if boosted.false_alarm <= settings.false_alarm or boosted.trees == settings.max_trees:
                break
        if boosted.false_alarm > max(_USELESS, settings.false_alarm):
            raise StopError(
                "stalled",
                f"{boosted.trees} trees could not tell the examples from the remaining "
                f"backgrounds, and passed {boosted.false_alarm:.0%} of those. Check that the "
                "backgrounds do not hold the object, or try --set depth=2",
            )
        return boosted

    def _say(self, doing: str) -> None:
        self.tick(f"Stage {len(self.state.records) + 1}: {doing}")
