"""Everything that the simulator keeps about one car."""

import numpy as np

_COURSE = "first count spacing width length"  # Its track, and where that lies in the road table.
_BUILD = "front_grip rear_grip power braking downforce"  # Each is 1 for the stock car.
_POSE = "distance offset yaw height"  # Along the centre line, left of it, and from its heading.
_MOTION = "forward sideways yaw_rate climb pull cornering"
_PARTS = "steer front_right front_left rear_right rear_left revs gear shifting fuel damage"
_RACE = "tick raced laps most_laps lap_time last_lap focus_wait"

BUILD = tuple(_BUILD.split())
STATE = np.dtype(
    [(name, "f8") for name in f"{_COURSE} {_BUILD} {_POSE} {_MOTION} {_PARTS} {_RACE}".split()]
)
