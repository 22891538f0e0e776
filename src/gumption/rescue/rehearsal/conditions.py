"""What can go wrong, and what the radio can carry. These are assumptions, not measurements."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Interval

from gumption.core.settings import Fraction, NonNegative, Positive

Few = Annotated[int, Interval(ge=1, le=100)]


@dataclass(frozen=True, kw_only=True)
class Conditions:
    survivors: Few = 3
    teams: Few = 2
    team_kmh: Positive = 4.0
    aid_min: NonNegative = 15.0

    detection: Fraction = 0.9
    """The chance that one pass over a person, in clear daylight, sees them."""
    fog: Fraction = 0.25
    smoke: Fraction = 0.1
    darkness: Fraction = 0.35
    """Each of these three is the share of rehearsals that have it."""
    false_per_hour: Annotated[float, Interval(ge=0, le=30)] = 1.5
    losses_per_hour: Annotated[float, Interval(ge=0, le=10)] = 0.03
    takeover: Fraction = 0.25
    """The chance that an operator takes over the drone that made a find, for its battery."""
    bandwidth_mbit: Positive = 4.0


VISIBILITY = {"fog": 0.6, "smoke": 0.7, "darkness": 0.8}
"""What each leaves of the chance of a detection."""
INSPECTION_SECONDS = 30.0
DETOUR = 1.3
"""A walk's length, over the straight line's."""
PICTURE_MBIT, VOICE_MBIT = 16.0, 1.0


def bandwidth(conditions: Conditions, hops: int) -> float:
    """Each relay must listen and then send, which halves it."""
    return conditions.bandwidth_mbit / 2.0 ** (hops - 1)
