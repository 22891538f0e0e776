"""The report of some laps, and of the training that led to them."""

from dataclasses import astuple, fields

from gumption.core.report import Report, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.racing.laps import best_clean
from gumption.racing.reports import charts
from gumption.racing.results import Demonstration, Outing, Round, Training
from gumption.racing.tracks.ideal import ideal_lap

_KEEPING = (
    "Each round's driver is timed over two laps. It is kept only if it is faster than the best "
    "so far, and then stays clean for ten."
)
_CLEAN = "A lap is clean if the car touches no wall and its centre never leaves the track."
_IDEAL = "The ideal lap follows the line of least curvature at the limit of grip, power and brakes."


def write_outing(
    folder: RunFolder, outing: Outing, shown: Demonstration | None, command: str
) -> None:
    headline = {"Best clean lap": _time(outing.best_clean), **_headline(outing)}
    sections = _sections(outing, shown)
    write_report(folder, Report(_title(outing), outing.answer, headline, sections, command))


def write_training(folder: RunFolder, training: Training, command: str) -> None:
    outing, shown, rounds = training.outing, training.shown, training.rounds
    rows = ((number, *astuple(each)) for number, each in enumerate(rounds))
    folder.write_table("rounds", ["round", *(field.name for field in fields(Round))], rows)
    headline = {f"Shown ({shown.driver})": _time(training.demonstration)}
    headline["Clone"], sections = _time(training.clone), _sections(outing, shown)
    if len(rounds) > 1:
        headline["Improved"] = _time(training.improved)
        chart = charts.by_round(rounds, outing.venue.track, shown)
        sections.insert(0, Section("Lap time by round", _KEEPING, chart))
    report = Report(
        _title(outing), training.answer, headline | _headline(outing), sections, command
    )
    write_report(folder, report)


def _sections(outing: Outing, shown: Demonstration | None) -> list[Section]:
    track, lap = outing.venue.track, best_clean(outing.laps) or next(iter(outing.laps), None)
    if lap is None:
        return []
    laps, ghost = {f"{outing.driver} driver": lap}, shown.lap if shown else None
    replayed = "Sped up."
    if shown and ghost:
        laps[shown.label] = ghost
        replayed += f" The orange car is the {shown.label}."
    return [
        Section(
            "Racing line", "The track's width is not to scale.", charts.racing_line(lap, track)
        ),
        Section("The lap", replayed, charts.replay(lap, ghost, track)),
        Section("Speed and controls", _IDEAL, charts.traces(laps, track), wide=True),
        Section("Laps", _CLEAN, rows=outing.rows()),
    ]


def _headline(outing: Outing) -> dict[str, str]:
    clean = f"{sum(lap.clean for lap in outing.laps)} of {len(outing.laps)}"
    return {"Ideal lap": _time(ideal_lap(outing.venue.track).seconds), "Clean laps": clean}


def _title(outing: Outing) -> str:
    return f"Racing at {outing.venue.track.name}, in {outing.venue.name}"


def _time(seconds: float | None) -> str:
    return "not clean" if seconds is None else f"{seconds:.2f} s"
