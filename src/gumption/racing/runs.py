"""A racing run's folder. It holds its own track, so it opens on a machine with no TORCS."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from gumption.core.archive import open_archive, write_archive
from gumption.core.errors import InputError
from gumption.core.run_folder import RunFolder
from gumption.core.settings import validated
from gumption.racing.driver import Driver
from gumption.racing.laps import TICKS, Lap
from gumption.racing.results import Demonstration, Round
from gumption.racing.tracks.track import Track
from gumption.racing.venue import Venue

_CAREER_FILE = "career.safetensors"
_DRAWN = ("curLapTime", "distFromStart", "trackPos", "angle", "speedX", "accel", "brake", "steer")


def start_run(
    out: str | Path | None, verb: str, venue: Venue, seed: int, options: dict[str, Any]
) -> RunFolder:
    folder = RunFolder.create(out, f"race-{verb}", venue.track.name, seed, options)
    venue.track.save(folder.path)
    return folder


@dataclass(frozen=True, eq=False)
class Career:
    """A driver, with the demonstration that it began from and its rounds since."""

    driver: Driver
    track: Track
    shown: Demonstration
    rounds: list[Round]

    def save(self, folder: Path) -> None:
        lap = self.shown.lap
        description = {
            "demonstrator": self.shown.driver,
            "lap": lap and [lap.seconds, bool(lap.flying)],
            "rounds": [vars(each) for each in self.rounds],
        }
        ticks = lap.ticks if lap else np.zeros(0, TICKS)
        self.driver.save(folder)
        write_archive(
            folder / _CAREER_FILE, description, {n: ticks[n].astype("f4") for n in _DRAWN}
        )

    @classmethod
    def open(cls, run: str | Path) -> Self:
        folder = RunFolder.open(Path(run)).path
        if not (file := folder / _CAREER_FILE).is_file():
            raise InputError(f"{run} holds no racing driver. `gumption race clone` makes one.")
        with open_archive(file, "racing run") as (stored, columns):
            ticks = np.zeros(len(columns["angle"]), TICKS)
            for name, column in columns.items():
                ticks[name] = column
            lap = stored["lap"] and Lap(stored["lap"][0], True, stored["lap"][1], ticks)
            shown = Demonstration(stored["demonstrator"], lap)
            rounds = validated(list[Round], stored["rounds"], f"{file} is damaged")
        return cls(Driver.load(folder), Track.load(folder), shown, rounds)
