"""Where the camera was for each picture."""

from collections.abc import Callable
from typing import NamedTuple

from gumption.core.errors import InputError
from gumption.rescue.spotting.cameras import Pose, fault_in


class Moment(NamedTuple):
    file: str
    frame: int | None = None
    """Counted from 0, in a video."""
    rate: float = 1.0
    """Frames a second."""


Flight = Callable[[Moment], Pose | None]


def hovering(position: object, heading: float | None, pitch: float | None) -> Flight:
    parts = position.replace(",", " ").split() if isinstance(position, str) else position
    try:
        latitude, longitude, height = map(float, parts)  # type: ignore[call-overload]
    except TypeError, ValueError:
        raise InputError(
            f"--position takes LAT,LON,HEIGHT, as in 46.61,14.26,80, not {position!r:.60}."
        ) from None
    if heading is None or pitch is None:
        raise InputError("--position needs the camera's --heading and --pitch (-90 is down).")
    pose = Pose(latitude, longitude, height, heading, pitch)
    if fault := fault_in(pose):
        raise InputError(f"The camera's position: {fault}.")
    return lambda moment: pose
