"""`gumption race drive`."""

from pathlib import Path

from gumption.core.commands import command_line
from gumption.core.interrupts import deferred_interrupt
from gumption.core.kernels import announcing_compilation
from gumption.core.text import Progress
from gumption.racing.logbook import LAPS_FILE, logging
from gumption.racing.reports.pages import write_outing
from gumption.racing.results import Outing
from gumption.racing.runs import Career, start_run
from gumption.racing.sensors import Records
from gumption.racing.tracks.finding import TrackSource
from gumption.racing.venue import Venue, check_laps

_DRIVER = "neural"


def drive(
    run: str | Path,
    track: TrackSource | None = None,
    *,
    laps: int = 3,
    torcs: bool = False,
    port: int | None = None,
    out: str | Path | None = None,
    progress: Progress = lambda line: None,
) -> Outing:
    """Time a run's driver from the grid, on `track` or else on its own."""
    check_laps(laps)
    career = Career.open(run)
    venue = Venue.choose(track or career.track, torcs, port)
    options = {**venue.options(track), "laps": laps}
    folder = start_run(out, "drive", venue, 0, {"run": str(run), **options})
    with (
        announcing_compilation(progress),
        deferred_interrupt() as interrupted,
        logging(folder.path / LAPS_FILE, _DRIVER, str(options["track"])) as write,
    ):

        def on_tick(now: Records) -> bool:
            write(now)
            progress(f"{now['distRaced'][0]:,.0f} m")
            return interrupted.is_set()

        [driven] = venue.drive(career.driver, laps, must_stop=on_tick)
    stopped = "interrupted" if interrupted.is_set() else "stalled"
    result = Outing(
        "finished" if len(driven) == laps else stopped, venue, _DRIVER, driven, folder.path
    )
    progress("Writing the report…")
    shown = career.shown if venue.track.name == career.track.name else None
    command = command_line("race drive", run, **options)
    write_outing(folder.finish(result.to_json()), result, shown, command)
    return result
