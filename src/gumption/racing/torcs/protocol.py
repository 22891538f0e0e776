"""SCR's datagrams: ASCII groups such as `(speedX 12.5)`, read by name."""

import math
import re
from collections.abc import Sequence

from gumption.racing.sensors import CONTROL_NAMES, SENSOR_NAMES, SENSORS

IDENTIFIED, RESTART, SHUTDOWN = b"***identified***", b"***restart***", b"***shutdown***"
FIRST_PORT = 3001

_GROUP = re.compile(rb"\((\w+) ([^()]*)\)")
_WIDTHS = {name.encode(): SENSORS[name].itemsize // 8 for name in SENSOR_NAMES}
_OPTIONAL = {b"opponents": b"200 " * 36, b"focus": b"-1 " * 5, b"racePos": b"1", b"z": b"0"}
_ACTION = "".join(f"({name} %.6g)" for name in (*CONTROL_NAMES, "meta")).encode()


def greeting(rays: Sequence[float]) -> bytes:
    return f"SCR(init {' '.join(f'{ray:g}' for ray in rays)})".encode()


def action(controls: Sequence[float], *, restart: bool = False) -> bytes:
    """Always with every field, since the server resets one that is left out."""
    return _ACTION % (*controls, restart)


def readings(datagram: bytes) -> list[float] | None:
    """The numbers of `SENSORS` in order, or None if any is missing or is not a number."""
    groups = _OPTIONAL | dict(_GROUP.findall(datagram))
    words: list[bytes] = []
    for name, width in _WIDTHS.items():
        if len(own := groups.get(name, b"").split()) != width:
            return None
        words += own
    try:
        numbers = list(map(float, words))
    except ValueError:
        return None
    return numbers if math.isfinite(sum(numbers)) else None
