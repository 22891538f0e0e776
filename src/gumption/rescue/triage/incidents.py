"""A list of finds, too few teams, and the lives that an order of rescue saves."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gumption.core.errors import unknown_name
from gumption.rescue.triage.people import SENSORS, Floats, simulated_people

FINDS = 24
PRIORITIES = 5

_FIRST_RESCUE, _BETWEEN_RESCUES = (10, 30), (4, 14)  # Minutes.


class Incidents(NamedTuple):
    """The arrays are by incident and find, in the order found."""

    risk: Floats
    readings: Floats
    hours: Floats
    """Until the first rescue, the second, and so on."""

    def without(self, sensors: Iterable[str]) -> Incidents:
        return self._replace(readings=np.where(named(sensors), np.nan, self.readings))

    def lives_saved(self, priorities: NDArray[np.generic]) -> Floats:
        return lives_saved(self.risk, self.hours, priorities)


def simulated_incidents(count: int, random: np.random.Generator) -> Incidents:
    first, between = (
        random.uniform(*span, (count, 1)) for span in (_FIRST_RESCUE, _BETWEEN_RESCUES)
    )
    hours = (first + between * np.arange(FINDS)) / 60
    return Incidents(*simulated_people((count, FINDS), random), hours)


def lives_saved(risk: Floats, hours: Floats, priorities: NDArray[np.generic]) -> Floats:
    """The number expected, if teams go by priority, and within one in the order found."""
    order = priorities.argsort(axis=-1, kind="stable")
    return np.asarray(np.exp(-np.take_along_axis(risk, order, axis=-1) * hours).sum(axis=-1))


def named(sensors: Iterable[str]) -> NDArray[np.bool_]:
    chosen = list(sensors)
    for name in chosen:
        if name not in SENSORS:
            raise unknown_name("sensor", str(name), SENSORS)
    return np.array([name in chosen for name in SENSORS])
