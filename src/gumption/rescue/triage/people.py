"""Simulated people, and what a drone's sensors read beside them.

The numbers are plausible inventions. None was fitted to real casualties.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Sensor(NamedTuple):
    meaning: str
    unit: str
    usual: float
    """Beside a well person in a safe place."""
    least: float
    most: float
    """No simulated reading lies outside these."""


SPECIFICATIONS = {
    "temperature": Sensor("of the air", "°C", 15.0, -35.0, 90.0),
    "oxygen": Sensor("in the air", "%", 20.9, 8.0, 22.5),
    "radiation": Sensor("the dose rate", "µSv/h", 0.1, 0.02, 3e6),
    "air_quality": Sensor("an index, where higher is worse", "AQI", 30.0, 0.0, 500.0),
    "skin_temperature": Sensor("of the face, by thermal camera", "°C", 33.0, 15.0, 43.0),
    "breathing": Sensor("the rate", "/min", 15.0, 0.0, 55.0),
    "movement": Sensor("the share of the time spent moving", "0 to 1", 0.7, 0.0, 1.0),
}
SENSORS = tuple(SPECIFICATIONS)
ON_THE_BODY = SENSORS[4:]
USUAL, LEAST, MOST = np.array([sensor[2:] for sensor in SPECIFICATIONS.values()]).T

_DANGERS = {"cold": 0.2, "fire": 0.12, "smoke": 0.1, "stale air": 0.1, "radiation": 0.07}
"""The share of people who face each. They can come together."""
_HIGHEST_RISK = 0.8  # So that even the worst off gain from being first.
_DROPOUT = 0.02


class People(NamedTuple):
    risk: Floats
    """The rate of death, an hour, until help arrives. No sensor reads it."""
    readings: Floats
    """With a last axis of `SENSORS`. NaN is a reading that did not arrive."""


def simulated_readings(count: int, random: np.random.Generator) -> Floats:
    """The noisy readings of `count` simulated finds, with a column for each of `SENSORS`."""
    return simulated_people((count,), random).readings


def simulated_people(shape: tuple[int, ...], random: np.random.Generator) -> People:
    def noise(spread: float) -> Floats:
        return random.normal(0, spread, shape)

    cold, fire, smoke, stale, radiation = (
        random.random(shape) * (random.random(shape) < share) for share in _DANGERS.values()
    )
    injury, frailty = random.beta(0.7, 1.6, shape), np.exp(noise(0.35))
    air = 16 + noise(6) - 42 * cold + 65 * fire
    oxygen = 20.9 - 11.5 * np.maximum(stale, 0.45 * fire)
    dose = 10 ** (-1 + 7.3 * radiation)
    fumes = np.maximum(smoke, fire * random.uniform(0.4, 1, shape))

    # The wet, the thinly clad and the injured chill faster.
    chill = np.clip((10 - air) / 35, 0, 1) * random.uniform(0.3, 1.2, shape) * (1 + 0.6 * injury)
    heat = np.clip((air - 32) / 50, 0, 1)
    choking = np.clip((19.5 - oxygen) / 10, 0, 1) + 0.6 * fumes**2
    strain = (
        0.9 * injury**3
        + 0.5 * chill**2
        + 0.7 * heat**2
        + 0.9 * choking**2 * (0.6 + injury)
        + 0.5 * (dose / 1e6) ** 0.5
    )
    risk = _HIGHEST_RISK * np.tanh((0.004 + strain * frailty) / _HIGHEST_RISK)

    # Breathing quickens with distress, and slows in deep cold and in some grave injuries.
    is_failing = random.random(shape) < 0.6 * injury**4
    breathing = (14 + 17 * injury + 12 * choking + 8 * heat) * np.exp(-0.6 * chill)
    readings = (
        air + noise(2.0),
        oxygen + noise(0.4),
        dose * np.exp(noise(0.5)),
        (30 + 470 * fumes) * np.exp(noise(0.3)),
        33.5 + 0.06 * (air - 16) - 4.5 * injury - 9 * chill + 4 * heat + noise(1.5),
        np.where(is_failing, 0.25, 1) * breathing + noise(4.0),
        0.8 * np.exp(-2 * injury - chill - 0.6 * choking) + noise(0.17),
    )
    read = np.stack(readings, axis=-1).clip(LEAST, MOST)
    return People(risk, np.where(random.random(read.shape) < _DROPOUT, np.nan, read))
