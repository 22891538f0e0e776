"""Where laps are driven: on which track, and in the simulator or in TORCS."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, Self

from gumption.core.errors import InputError
from gumption.racing.driver import HOLD
from gumption.racing.laps import Lap, Pilot, laps_of, race
from gumption.racing.sensors import Cars, Records
from gumption.racing.simulator.simulation import Simulator
from gumption.racing.torcs.installation import drivable_torcs
from gumption.racing.torcs.session import Torcs
from gumption.racing.tracks.finding import DEFAULT_TORCS_TRACK, DEFAULT_TRACK, TrackSource, track
from gumption.racing.tracks.track import Track

MOST_LAPS = 50  # In TORCS, a full tank lasts about as many of a short track.


@dataclass(frozen=True)
class Venue:
    track: Track
    torcs: bool = False
    port: int | None = None
    """Of a server that the user runs. Without one, we launch our own."""

    @classmethod
    def choose(cls, source: TrackSource | None, torcs: bool, port: int | None = None) -> Self:
        """Checked, so that a command can fail before it has made its folder."""
        if port is not None:
            if source is None:
                raise InputError("--port needs --track, since the server does not name its own.")
            return cls(track(source), True, port)
        installed = drivable_torcs().tracks if torcs else None
        chosen = track(source or (DEFAULT_TORCS_TRACK if torcs else DEFAULT_TRACK))
        if installed is not None and chosen.name.lower() not in installed:
            raise InputError(
                f"TORCS has no track called {chosen.name}. Give --track one of its own, such as "
                f"{DEFAULT_TORCS_TRACK}."
            )
        return cls(chosen, torcs)

    @property
    def name(self) -> str:
        return "TORCS" if self.torcs else "the simulator"

    def options(self, source: TrackSource | None) -> dict[str, Any]:
        """The flags that choose it again. `source` is what the user gave."""
        is_file = isinstance(source, str | Path) and self.track.name != str(source).lower()
        is_file = is_file and Path(str(source)).expanduser().exists()
        name = str(Path(str(source)).expanduser().absolute()) if is_file else self.track.name
        return {"track": name, "torcs": self.torcs, "port": self.port}

    def cars(self, count: int = 1) -> Cars:
        if self.torcs:
            return Torcs(self.track.name, count, port=self.port)
        return Simulator([self.track], count)

    def drive(
        self,
        pilot: Pilot,
        laps: int,
        count: int = 1,
        *,
        strict: bool = False,
        must_stop: Callable[[Records], object] = lambda now: False,
    ) -> list[list[Lap]]:
        """Each car's laps from the grid."""
        with closing(self.cars(count)) as cars:
            ticks = race(cars, pilot, HOLD, laps, strict=strict, must_stop=must_stop)
        return [laps_of(own, self.track)[:laps] for own in ticks.T]


def check_laps(laps: object) -> None:
    if not (isinstance(laps, Integral) and 1 <= int(laps) <= MOST_LAPS):
        raise InputError(f"--laps must be a whole number from 1 to {MOST_LAPS}, not {laps!r}.")
