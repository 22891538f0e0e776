"""Rounds of learning, each followed by a search for the network's mistakes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.core.errors import GumptionError
from gumption.nets.hourglass import Hourglass, new_hourglass
from gumption.rescue.spotting.cells import OUTPUTS
from gumption.rescue.spotting.scanning import scan
from gumption.rescue.spotting.training.crops import Cropper, Frame
from gumption.rescue.spotting.training.learning import Learner, learn, new_learner
from gumption.vision.pictures import size_of
from gumption.vision.scoring import match

ROUND = 200
BATCH = 16

_SEARCHED = 60  # Frames a round.
_SUSPECT, _MOST_MISTAKES = 0.12, 6  # For each frame.
_FIRST_ODDS = -4.0  # Nearly every cell is empty.


class Stage(NamedTuple):
    """All that is needed to go on."""

    step: int
    learner: Learner
    mistakes: NDArray[np.float32]
    """The frame, x and y of each false box."""
    losses: tuple[float, ...]
    """The mean of each round."""


def first_stage(start: Hourglass | None, channels: int, seed: int) -> Stage:
    if start is None:
        start = new_hourglass(channels, OUTPUTS, np.random.default_rng(seed))
        start.head.bias[0] = _FIRST_ODDS
    return Stage(0, new_learner(start.for_channels(channels)), np.zeros((0, 3), np.float32), ())


def rounds(frames: Sequence[Frame], stage: Stage, steps: int, seed: int) -> Iterator[Stage]:
    """A round's draws depend on its number alone, so a resumed run equals an unbroken one."""
    cropper, order = Cropper(frames), np.random.default_rng(seed).permutation(len(frames))
    while stage.step < steps:
        number, learner, values = len(stage.losses), stage.learner, []
        random, end = np.random.default_rng([seed, number]), min(stage.step + ROUND, steps)
        for step in range(stage.step, end):
            learner, value = learn(
                learner, cropper.batch(BATCH, stage.mistakes, random), step, steps
            )
            values.append(value)
        if not np.isfinite(loss := float(np.mean(values))):
            raise GumptionError("Training diverged. Try another --seed.")
        searched = np.unique(order.take(number * _SEARCHED + np.arange(_SEARCHED), mode="wrap"))
        kept = stage.mistakes[~np.isin(stage.mistakes[:, 0], searched)]
        fresh = [_mistakes(learner.average, frames[index], index) for index in searched]
        stage = Stage(end, learner, np.vstack([kept, *fresh]), (*stage.losses, loss))
        yield stage


def _mistakes(network: Hourglass, frame: Frame, index: int) -> NDArray[np.float32]:
    found = scan(network, frame.pixels, _SUSPECT)
    # A box that is merely loose is no false alarm.
    matched = match(found, frame.boxes, frame.ignored, size_of(frame.pixels), iou=0.2)
    boxes = matched.found.boxes[~matched.is_right][:_MOST_MISTAKES]
    places = boxes[:, :2] + boxes[:, 2:] / 2
    return np.column_stack([np.full(len(places), index), places]).astype(np.float32)
