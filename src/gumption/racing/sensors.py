"""What a driver senses and controls, by the names, units and signs of the SCR protocol."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gumption.core.errors import InputError

Records = NDArray[Any]
"""One record for each car, or for each tick."""

TICK = 0.02
KMH = 3.6
RANGE = 200.0
RAYS = (-90, -60, -40, -25, -15, -10, -6, -3, -1, 0, 1, 3, 6, 10, 15, 25, 40, 60, 90)
"""In degrees, from left to right. They crowd ahead, where a fast car must look."""
NO_FOCUS = 360.0

_WIDTHS = {"opponents": 36, "track": len(RAYS), "wheelSpinVel": 4, "focus": 5}
_WIRE_ORDER = (
    "angle curLapTime damage distFromStart distRaced fuel gear lastLapTime opponents racePos rpm "
    "speedX speedY speedZ track trackPos wheelSpinVel z focus"
)
SENSOR_NAMES = tuple(_WIRE_ORDER.split())
SENSORS = np.dtype([(name, "f8", _WIDTHS.get(name, ())) for name in SENSOR_NAMES])
CONTROL_NAMES = ("accel", "brake", "gear", "steer", "clutch", "focus")
CONTROLS = np.dtype([(name, "f8") for name in CONTROL_NAMES])


def numbers(records: Records) -> NDArray[np.float64]:
    """The same memory, with a row for each record."""
    return records.view(float).reshape(len(records), -1)


def checked_rays(rays: Sequence[float]) -> tuple[float, ...]:
    if len(rays) != len(RAYS) or list(rays) != sorted(rays) or not -90 <= rays[0] <= rays[-1] <= 90:
        raise InputError(f"rays must be {len(RAYS)} angles from -90 to 90 degrees, in order.")
    return tuple(rays)


def blank_sensors(count: int) -> Records:
    """Of cars that are alone on the track."""
    sensors = np.zeros(count, SENSORS)
    sensors["opponents"], sensors["racePos"], sensors["focus"] = RANGE, 1, -1
    return sensors


def blank_controls(count: int) -> Records:
    """What the server assumes for a control that is left out."""
    controls = np.zeros(count, CONTROLS)
    controls["gear"], controls["focus"] = 1, NO_FOCUS
    return controls


class Cars(Protocol):
    """Cars that each have a track to themselves, in the simulator or in TORCS."""

    sensors: Records
    """Overwritten at each tick."""
    retired: NDArray[np.bool_]
    """Whose race the server has ended."""

    def tick(self, controls: Records, *, look: bool = True) -> None:
        """Without `look`, the range finders may keep their last reading."""

    def restart(self, which: NDArray[np.bool_]) -> None: ...

    def close(self) -> None: ...
