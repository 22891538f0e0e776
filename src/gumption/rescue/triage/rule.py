"""The rule that a learned policy has to beat: thresholds, of which the worst one crossed counts."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.rescue.triage.incidents import PRIORITIES, Incidents
from gumption.rescue.triage.people import Floats

_LEVELS = PRIORITIES - 1
_FIRST_SHARES = (0.16, 0.08, 0.04, 0.02)
_SHARES = np.geomspace(0.002, 0.8, 28)
"""Of all people, who lie beyond each threshold that is tried."""
_MOST_PASSES = 6


class Rule(NamedTuple):
    thresholds: Floats
    """For each sensor's high side and then each one's low side: one for priority 4, 3, 2 and 1."""

    def __call__(self, readings: Floats) -> NDArray[np.int8]:
        alarms = map(_alarm, _signs(readings), self.thresholds, strict=True)
        return np.asarray(PRIORITIES - np.max(list(alarms), axis=0), np.int8)


def tuned_rule(incidents: Incidents) -> Rule:
    """Each threshold in turn moves to where it saves most lives, until none can gain."""
    signs = _signs(incidents.readings)
    known = [sign[np.isfinite(sign)] for sign in signs]
    choices = [[*np.quantile(each, 1 - _SHARES), np.inf] if len(each) else [] for each in known]
    thresholds = np.full((len(signs), _LEVELS), np.inf)
    for own, each in zip(thresholds, known, strict=True):
        if len(each):
            own[:] = np.quantile(each, 1 - np.array(_FIRST_SHARES))
    alarms, best = np.array(list(map(_alarm, signs, thresholds, strict=True))), -np.inf
    for _ in range(_MOST_PASSES):
        before = best
        for index, sign in enumerate(signs):
            others = np.delete(alarms, index, axis=0).max(axis=0)
            for trial in _moves(thresholds[index], choices[index]):
                alarm = _alarm(sign, trial)
                if (saved := incidents.lives_saved(-np.maximum(others, alarm)).mean()) > best:
                    best, thresholds[index], alarms[index] = saved, trial, alarm
        if best == before:
            break
    return Rule(thresholds)


def _moves(own: Floats, choices: list[float]) -> Iterator[Floats]:
    """One threshold at a time, pushing any neighbours that are in its way. `own` may change."""
    for level, value in itertools.product(range(_LEVELS), choices):
        yield np.r_[np.minimum(own[:level], value), value, np.maximum(own[level + 1 :], value)]


def _signs(readings: Floats) -> Floats:
    by_sensor = np.moveaxis(readings, -1, 0)
    return np.ascontiguousarray(np.concatenate([by_sensor, -by_sensor]))


def _alarm(sign: Floats, thresholds: Floats) -> NDArray[np.int8]:
    """How many of them it crosses. A dead sensor crosses none."""
    return np.asarray(sum((sign > threshold).view(np.int8) for threshold in thresholds))
