"""`gumption race clone`, `improve` and `demo`."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from gumption.core.clock import Stopwatch
from gumption.core.commands import command_line
from gumption.core.errors import InputError
from gumption.core.interrupts import deferred_interrupt
from gumption.core.kernels import announcing_compilation
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least, check_seconds
from gumption.core.text import Progress
from gumption.racing.laps import best_clean, flawless, laps_of, race
from gumption.racing.learning.cloning import clone_driver
from gumption.racing.learning.rounds import method_names, standings
from gumption.racing.learning.trials import PROVING
from gumption.racing.logbook import LAPS_FILE, SCRIPTED, Log, logging, read_log
from gumption.racing.reports.pages import write_training
from gumption.racing.results import Demonstration, Round, Training, seconds
from gumption.racing.runs import Career, start_run
from gumption.racing.scripted import Autopilot
from gumption.racing.tracks.finding import TrackSource
from gumption.racing.venue import Venue

ROUNDS = 40
MOST_TRACKS = 255  # With the run's own, each practice car then has one.
_DEMONSTRATION_LAPS = 3


@dataclass(frozen=True)
class _Budget:
    algo: str | None = None
    rounds: int | None = None
    seconds: float | None = None
    tracks: int = 0

    def __post_init__(self) -> None:
        check_at_least(rounds=(self.rounds, 1), tracks=(self.tracks, 0))
        check_seconds(self.seconds)
        method_names(self.algo, self.tracks)
        if self.tracks > MOST_TRACKS:
            raise InputError(f"--tracks is at most {MOST_TRACKS}.")

    def spent(self, clock: Stopwatch, done: int) -> float:
        rounds = self.rounds or (None if self.seconds else ROUNDS)
        by_rounds = (done + 0.5) / rounds if rounds else 0
        return max(by_rounds, clock.wall / self.seconds if self.seconds else 0)


def clone(
    *recordings: str | Path,
    track: TrackSource | None = None,
    torcs: bool = False,
    port: int | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    progress: Progress = lambda line: None,
) -> Training:
    """Fit a network to recorded laps, and time it over ten laps of the first recording's track."""
    check_at_least(seed=(seed, 0))
    if not recordings:
        raise InputError("Give a recording to clone. `gumption race record` makes one.")
    with announcing_compilation(progress):
        logs = [read_log(each, track) for each in recordings]
        venue = Venue.choose(logs[0].track, torcs, port)
        career = _cloned(logs, venue, seed, progress)
    options = {**venue.options(track), "track": track and venue.options(track)["track"]}
    folder = start_run(out, "clone", venue, seed, {"laps": list(map(str, recordings)), **options})
    command = command_line("race clone", *recordings, **options, seed=seed)
    return _concluded(folder, "finished", career, venue, command, progress)


def improve(
    run: str | Path,
    track: TrackSource | None = None,
    *,
    algo: str | None = None,
    rounds: int | None = None,
    seconds: float | None = None,
    tracks: int = 0,
    torcs: bool = False,
    port: int | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    progress: Progress = lambda line: None,
) -> Training:
    """Make a run's driver faster, in a new run. The default budget is 40 rounds.

    `tracks` adds that many generated ones, for a driver that can race anywhere. With `torcs`,
    PPO practises on simulated cars of varied physics, and every timed lap is in TORCS.
    """
    check_at_least(seed=(seed, 0))
    budget, career = _Budget(algo, rounds, seconds, tracks), Career.open(run)
    venue = Venue.choose(track or career.track, torcs, port)
    if venue.track.name != career.track.name:  # Its past times are of no use here.
        career = Career(career.driver, venue.track, replace(career.shown, lap=None), [])
    options = {**venue.options(track), **vars(budget), "tracks": tracks or None}
    folder = start_run(out, "improve", venue, seed, {"run": str(run), **options})
    status, career = _improved(folder, career, venue, budget, progress)
    command = command_line("race improve", run, **options, seed=seed)
    return _concluded(folder, status, career, venue, command, progress)


def demo(
    track: TrackSource | None = None,
    *,
    rounds: int | None = None,
    seconds: float | None = None,
    torcs: bool = False,
    port: int | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    progress: Progress = lambda line: None,
) -> Training:
    """Record three scripted laps, clone them, improve the clone, and drive ten laps."""
    check_at_least(seed=(seed, 0))
    budget, venue = _Budget(None, rounds, seconds), Venue.choose(track, torcs, port)
    options = {**venue.options(track), "rounds": rounds, "seconds": seconds}
    folder = start_run(out, "demo", venue, seed, options)
    with announcing_compilation(progress):
        progress("Recording three scripted laps…")
        with closing(venue.cars()) as cars:
            ticks = race(cars, Autopilot(venue.track, seed), 1, _DEMONSTRATION_LAPS)[:, 0]
        with logging(folder.path / LAPS_FILE, SCRIPTED, str(options["track"])) as write:
            write(ticks)
        career = _cloned([Log(venue.track, ticks, SCRIPTED)], venue, seed, progress)
    status, career = _improved(folder, career, venue, budget, progress)
    command = command_line("race demo", **options, seed=seed)
    return _concluded(folder, status, career, venue, command, progress)


def _cloned(logs: Sequence[Log], venue: Venue, seed: int, progress: Progress) -> Career:
    home = [log for log in logs if log.track.name == venue.track.name]
    lap = best_clean([lap for log in home for lap in laps_of(log.ticks, log.track)])
    shown = Demonstration(" and ".join(sorted({log.driver for log in logs})), lap)
    progress("Cloning…")
    driver = clone_driver([(log.track, log.ticks) for log in logs], seed)
    return Career(driver, venue.track, shown, [])


def _improved(
    folder: RunFolder, career: Career, venue: Venue, budget: _Budget, progress: Progress
) -> tuple[str, Career]:
    """The folder always holds the best driver so far."""
    methods, spent = method_names(budget.algo, budget.tracks), partial(budget.spent, Stopwatch())
    with (
        announcing_compilation(progress),
        deferred_interrupt() as interrupted,
        threadpool_limits(1, "blas"),  # Its threads would spin on the learner's core.
    ):
        rounds = standings(career.driver, venue, methods, budget.tracks, folder.record.seed, spent)
        for done, (driver, trial, latest) in enumerate(rounds):
            if done or latest.seconds not in [each.seconds for each in career.rounds if each.kept]:
                career = replace(career, driver=driver, rounds=[*career.rounds, latest])
            career.save(folder.path)
            best = f"best {trial.lap.seconds:.2f} s" if trial.lap else "no clean lap yet"
            progress(f"round {done} | {latest.method} | {min(spent(done), 1):.0%} | {best}")
            if interrupted.is_set():
                return "interrupted", career
    return "finished", career


def _concluded(
    folder: RunFolder, status: str, career: Career, venue: Venue, command: str, progress: Progress
) -> Training:
    progress("Driving ten laps…")
    [laps] = venue.drive(career.driver, PROVING)
    rounds = career.rounds or [Round("start", seconds(flawless(laps, PROVING)), 0, kept=True)]
    replace(career, rounds=rounds).save(folder.path)
    result = Training(status, venue, career.driver, career.shown, rounds, laps, folder.path)
    progress("Writing the report…")
    write_training(folder.finish(result.to_json()), result, command)
    return result
