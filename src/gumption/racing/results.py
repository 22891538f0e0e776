"""What the racing commands give back."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gumption.core.report import Reported
from gumption.core.text import aligned, counted
from gumption.racing.laps import Lap, best_clean
from gumption.racing.tracks.ideal import ideal_lap
from gumption.racing.venue import Venue

if TYPE_CHECKING:
    from gumption.racing.driver import Driver


@dataclass(frozen=True)
class Round:
    method: str
    seconds: float | None
    """Its driver's best lap, if all were clean."""
    failed_tracks: int
    kept: bool


@dataclass(frozen=True, eq=False)
class Demonstration:
    """The best clean lap of the recordings, if they have one."""

    driver: str
    lap: Lap | None

    @property
    def label(self) -> str:
        return f"{self.driver} demonstration"


@dataclass(frozen=True, eq=False)
class Outing(Reported):
    """Laps that were recorded or driven."""

    status: str
    venue: Venue
    driver: str
    laps: list[Lap]
    run: Path

    @property
    def best_clean(self) -> float | None:
        return seconds(best_clean(self.laps))

    @property
    def answer(self) -> str:
        clean, where = sum(lap.clean for lap in self.laps), _where(self.venue)
        opening = f"The {self.driver} driver finished {counted(len(self.laps), 'lap')} {where}"
        ending = _ENDINGS.get(self.status, "")
        if self.best_clean is None:
            return f"{opening}, with no clean one.{ending}"
        best = _against_ideal(self.best_clean, self.venue)
        return f"{opening}, {clean} of them clean. The best took {best}.{ending}"

    def rows(self) -> list[dict[str, str]]:
        return [
            {
                "Lap": str(number),
                "Seconds": f"{lap.seconds:.2f}",
                "Clean": "yes" if lap.clean else "no",
                "Start": "flying" if lap.flying else "grid",
            }
            for number, lap in enumerate(self.laps, 1)
        ]

    def lines(self) -> list[str]:
        return [*([aligned(self.rows())] if self.laps else []), self.answer]

    def to_json(self) -> dict[str, Any]:
        laps = [lap.to_json() for lap in self.laps]
        own = {"driver": self.driver, "laps": laps, "best_clean": self.best_clean}
        return _shared(self.status, self.venue, self.run) | own


@dataclass(frozen=True, eq=False)
class Training(Reported):
    """A driver, and how it came to be. The first round is the clone."""

    status: str
    venue: Venue
    driver: Driver
    shown: Demonstration
    rounds: list[Round]
    laps: list[Lap]
    """Ten of the driver as it is now, or as many as it finished."""
    run: Path

    @property
    def demonstration(self) -> float | None:
        return seconds(self.shown.lap)

    @property
    def clone(self) -> float | None:
        return self.rounds[0].seconds

    @property
    def improved(self) -> float | None:
        return seconds(best_clean(self.laps)) if len(self.rounds) > 1 else None

    @property
    def _has_gained(self) -> bool:
        return any(each.kept for each in self.rounds[1:])

    @property
    def outing(self) -> Outing:
        name = "improved" if self._has_gained else "cloned"
        return Outing(self.status, self.venue, name, self.laps, self.run)

    @property
    def answer(self) -> str:
        in_vain = " No round made it faster." * (len(self.rounds) > 1 and not self._has_gained)
        opening = f"{self.outing.answer}{in_vain} The {self.shown.label}"
        if (lap := self.shown.lap) is None:
            return f"{opening} had no clean lap."
        start = "" if lap.flying else " from a standing start"
        cloned = f", and its clone {self.clone:.2f} s" if self.clone and self._has_gained else ""
        return f"{opening} took {lap.seconds:.2f} s{start}{cloned}."

    def lines(self) -> list[str]:
        return [self.answer]

    def to_json(self) -> dict[str, Any]:
        return self.outing.to_json() | {
            "demonstrator": self.shown.driver,
            "demonstration": self.demonstration,
            "clone": self.clone,
            "improved": self.improved,
            "rounds": list(map(asdict, self.rounds)),
        }


_ENDINGS = {
    "stalled": " Then the car was stuck, or its race was ended.",
    "interrupted": " It was stopped early.",
}


def seconds(lap: Lap | None) -> float | None:
    return round(lap.seconds, 3) if lap else None


def _shared(status: str, venue: Venue, run: Path) -> dict[str, Any]:
    ideal = round(ideal_lap(venue.track).seconds, 3)
    place = {"track": venue.track.name, "torcs": venue.torcs, "ideal": ideal}
    return {"status": status, **place, "run": str(run)}


def _where(venue: Venue) -> str:
    return f"of {venue.track.name} in {venue.name}"


def _against_ideal(lap: float, venue: Venue) -> str:
    ideal = ideal_lap(venue.track).seconds
    side = "over" if lap >= ideal else "under"
    return f"{lap:.2f} s, {abs(lap / ideal - 1):.1%} {side} the ideal lap of {ideal:.2f} s"
