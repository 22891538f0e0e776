"""A neural racing driver: recorded, cloned and improved, in a simulator or in TORCS."""

import os
from typing import TYPE_CHECKING

from gumption.core.lazy import lazy_attributes

if TYPE_CHECKING:
    from gumption.racing.diagnosis import doctor
    from gumption.racing.driver import Driver
    from gumption.racing.driving import drive
    from gumption.racing.recording import record
    from gumption.racing.tracks.finding import track
    from gumption.racing.tracks.ideal import ideal_lap
    from gumption.racing.training import clone, demo, improve

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # It would greet on standard output.

__all__ = ["Driver", "clone", "demo", "doctor", "drive", "ideal_lap", "improve", "record", "track"]

__getattr__ = lazy_attributes(
    __name__,
    Driver="driver",
    clone="training",
    demo="training",
    doctor="diagnosis",
    drive="driving",
    ideal_lap="tracks.ideal",
    improve="training",
    record="recording",
    track="tracks.finding",
)


def __dir__() -> list[str]:
    return __all__
