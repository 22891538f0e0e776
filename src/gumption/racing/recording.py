"""`gumption race record`."""

from contextlib import ExitStack, closing
from pathlib import Path

from gumption.core.commands import command_line
from gumption.core.errors import GumptionError, unknown_name
from gumption.core.interrupts import deferred_interrupt
from gumption.core.kernels import announcing_compilation
from gumption.core.settings import check_at_least
from gumption.core.text import Progress
from gumption.racing.laps import laps_of, race
from gumption.racing.logbook import LAPS_FILE, SCRIPTED, logging
from gumption.racing.reports.pages import write_outing
from gumption.racing.results import Outing
from gumption.racing.runs import start_run
from gumption.racing.scripted import Autopilot
from gumption.racing.sensors import Records
from gumption.racing.tracks.finding import TrackSource
from gumption.racing.venue import Venue, check_laps

DRIVERS = ("gamepad", "keyboard", SCRIPTED)


def record(
    track: TrackSource | None = None,
    *,
    driver: str | None = None,
    laps: int = 3,
    torcs: bool = False,
    port: int | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    progress: Progress = lambda line: None,
) -> Outing:
    """Drive `laps`, and save every tick to `laps.csv` as it happens.

    `driver` is gamepad, keyboard or scripted. By default it is a gamepad if one is plugged in.
    """
    check_laps(laps)
    check_at_least(seed=(seed, 0))
    if (driver := driver and driver.strip().lower()) not in (None, *DRIVERS):
        raise unknown_name("driver", str(driver), DRIVERS)
    venue = Venue.choose(track, torcs, port)
    with ExitStack() as held:
        held.enter_context(announcing_compilation(progress))
        cars = held.enter_context(closing(venue.cars()))
        if driver == SCRIPTED:
            cockpit = None
        else:
            from gumption.racing.cockpit import Cockpit

            cockpit = held.enter_context(closing(Cockpit(venue.track, driver)))
        driver = cockpit.hands.name if cockpit else SCRIPTED
        options = {**venue.options(track), "driver": driver, "laps": laps}
        folder = start_run(out, "record", venue, seed, options)
        file = folder.path / LAPS_FILE
        write = held.enter_context(logging(file, driver, str(options["track"])))
        interrupted = held.enter_context(deferred_interrupt())

        def on_tick(now: Records) -> bool:
            write(now)
            progress(f"{now['distRaced'][0]:,.0f} m")
            return interrupted.is_set()

        try:
            ticks = (
                cockpit.drive(cars, laps, on_tick)
                if cockpit
                else race(cars, Autopilot(venue.track, seed), 1, laps, must_stop=on_tick)[:, 0]
            )
        except GumptionError as error:
            error.add_note(f"Every tick so far is in {file}.")
            raise
    driven = laps_of(ticks, venue.track)
    stopped = "interrupted" if cockpit or interrupted.is_set() else "stalled"
    status = "finished" if len(driven) >= laps else stopped
    result = Outing(status, venue, driver, driven, folder.path)
    progress("Writing the report…")
    command = command_line("race record", **options, seed=seed)
    write_outing(folder.finish(result.to_json()), result, None, command)
    return result
