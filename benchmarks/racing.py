"""The simulator's speed and likeness, and the drivers that learn in it and in TORCS."""

import argparse
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measuring import run_gumption, table, verdict

from gumption import racing
from gumption.racing.aids import assist
from gumption.racing.car import RATIOS, WHEEL_RADIUS
from gumption.racing.laps import flawless
from gumption.racing.scripted import Autopilot
from gumption.racing.sensors import KMH, Cars, blank_controls
from gumption.racing.simulator.simulation import Simulator
from gumption.racing.torcs.installation import installed_tracks
from gumption.racing.tracks.outlines import BUILT_IN
from gumption.racing.venue import Venue

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import scr

_LENGTHS = {"g-track-1": 2057.56, "g-track-2": 3185.83, "e-track-4": 7041.68}
_LENGTHS |= {"aalborg": 2587.55, "forza": 5784.11, "alpine-1": 6355.64}
_PUBLISHED = {"0 to 100": (3.57, 43), "0 to 150": (5.72, 120), "0 to 200": (8.97, 279)}
_PUBLISHED |= {"0 to 250": (14.79, 646), "250 to 100": (1.86, 89), "250 to 0": (3.25, 108)}
_INFERNO = {"g-track-1": 40.64, "g-track-2": 52.80, "aalborg": 76.05}
_race = partial(run_gumption, "race")


def _ticks_a_second(cars: Cars, track: object, ticks: int) -> float:
    """Only the cars' own time counts, while the autopilot keeps them on the track."""
    pilot, controls, spent = Autopilot(track, 0), blank_controls(len(cars.sensors)), 0.0
    cars.tick(controls)
    for _ in range(ticks):
        assist(cars.sensors, pilot(cars.sensors), controls)
        began = time.perf_counter()
        cars.tick(controls)
        spent += time.perf_counter() - began
    assert (cars.sensors["track"] > 0).mean() > 0.99
    return ticks * len(controls) / spent


def speed(options: argparse.Namespace) -> Iterator[str]:
    rows = []
    for name, count in (*((name, 256) for name in BUILT_IN), ("meadow", 1)):
        track = racing.track(name)
        rate = _ticks_a_second(Simulator([track], count, scatter=True), track, 2000)
        rows.append((name, count, f"{rate:,.0f}", verdict(rate >= 500_000)))
    yield table(["Track", "Cars", "Ticks a second", "500,000"], rows)


def _drag_race(cars: Cars) -> list[tuple[float, float]]:
    """Seconds and metres. The anti-lock is crude: it lets go whenever the wheels slip by 10%."""
    sensed, controls, marks = cars.sensors[0], blank_controls(1), []

    def tick(accel: float, brake: float, gear: float) -> None:
        steer = sensed["angle"] - 0.03 * sensed["trackPos"]
        controls[0] = accel, brake, gear, steer, 0, 360
        cars.tick(controls)

    for wanted in (100, 150, 200, 250):
        while sensed["speedX"] < wanted:
            gear = max(int(sensed["gear"]), 1)
            is_due = sensed["speedX"] / KMH / WHEEL_RADIUS * RATIOS[gear + 1] > 800
            tick(1, 0, gear + (is_due and sensed["rpm"] > 9300))
        marks.append((sensed["curLapTime"], sensed["distRaced"]))
    began = np.array(marks[-1])
    for wanted in (100, 1):
        while sensed["speedX"] > wanted:
            rolling = sensed["wheelSpinVel"].mean() * WHEEL_RADIUS * KMH
            tick(0, float(rolling > 0.9 * sensed["speedX"] - 3), sensed["gear"])
        marks.append(tuple((sensed["curLapTime"], sensed["distRaced"]) - began))
    return marks


def likeness(options: argparse.Namespace) -> Iterator[str]:
    """Needs TORCS with its SCR server."""
    lengths = {name: racing.track(name).length for name in installed_tracks()}
    worst = max(abs(lengths[name] / length - 1) for name, length in _LENGTHS.items())
    yield f"{len(lengths)} track files load. The six lengths are within {worst:.5%}."
    both = []
    for torcs in (False, True):
        with closing(Venue.choose("forza", torcs).cars()) as cars:
            both.append(_drag_race(cars))
    rows = []
    for (name, published), ours, real in zip(_PUBLISHED.items(), *both, strict=True):
        figures = (
            f"{seconds:.2f} s, {metres:.0f} m" for seconds, metres in (ours, real, published)
        )
        errors = (np.abs(np.divide(ours, other) - 1).max() for other in (real, published))
        rows.append(
            (name, *figures, *(f"{error:.1%}, {verdict(error <= 0.05)}" for error in errors))
        )
    yield table(["km/h", "Simulator", "TORCS", "Reference", "From TORCS", "From reference"], rows)


def replies(options: argparse.Namespace) -> Iterator[str]:
    """The whole command against the tests' stand-in, whose own time for a tick is counted too."""
    sent = []

    def timed(tick: int, datagram: bytes) -> list[bytes]:
        sent.append(time.perf_counter())
        return [datagram]

    class Flat(scr.Rails):
        def tick(self, action: dict) -> None:
            super().tick({"accel": 1})

    stored = Path(scr.__file__).with_name("racing") / "format_1"
    with scr.serving(car=Flat, ticks=10_000, mangle=timed) as server:
        _race("drive", stored, "--port", server.port, "--track", "meadow")
    first, *_ = gaps = 1000 * np.diff(sent)
    yield (
        f"{len(gaps):,} replies, in ms: the first {first:.2f}, the median {np.median(gaps):.2f}, "
        f"the slowest {gaps.max():.2f}, {verdict(gaps.max() < 10)}."
    )


def demo(options: argparse.Namespace) -> Iterator[str]:
    rows = []
    for seed, name in enumerate((*BUILT_IN, "random-7", "random-8")[: options.seeds]):
        run = _race("demo", "--track", name, "--seed", seed)
        shown, clean = run["demonstration"], sum(lap["clean"] for lap in run["laps"])
        gain, gap = run["improved"] / shown, run["improved"] / run["ideal"] - 1
        met = gain <= 0.75 and gap <= 0.08 and clean == 10 and run["wall"] <= 180
        figures = f"{run['clone'] / shown - 1:+.1%}", f"{gain:.3f}×", f"{gap:.1%}", clean
        rows.append(
            (name, f"{shown / run['ideal']:.2f}×", *figures, f"{run['wall']:.0f}", verdict(met))
        )
    header = ["Track", "Shown / ideal", "Clone", "Improved / shown", "Over ideal", "Clean", "s", ""]
    yield table(header, rows)


def general(options: argparse.Namespace) -> Iterator[str]:
    with TemporaryDirectory() as folder:
        _race("record", "--driver", "scripted", "--out", f"{folder}/laps")
        _race("clone", f"{folder}/laps", "--out", f"{folder}/clone")
        run = _race("improve", f"{folder}/clone", "--tracks", 100, "--out", f"{folder}/driver")
        driver = racing.Driver.load(f"{folder}/driver")
    unseen = [racing.track(f"random-{seed}") for seed in range(101, 121)]
    laps = [(flawless(Venue(track).drive(driver, 3)[0], 3), track) for track in unseen]
    gaps = [lap.seconds / racing.ideal_lap(track).seconds - 1 for lap, track in laps if lap]
    yield (
        f"After {run['wall']:.0f} s: three clean laps on {len(gaps)} of 20 unseen tracks "
        f"({verdict(len(gaps) >= 18)}), {np.median(gaps):.1%} over the ideal in the median."
    )


def torcs(options: argparse.Namespace) -> Iterator[str]:
    rows = []
    for name, inferno in _INFERNO.items():
        run = _race("demo", "--torcs", "--track", name)
        best, clean = run["improved"], sum(lap["clean"] for lap in run["laps"])
        met = verdict(clean == 10 and best <= 1.05 * inferno)
        rows.append(
            (name, f"{run['wall']:.0f}", clean, best, inferno, f"{best / inferno - 1:+.1%}", met)
        )
    yield table(["Track", "Training, s", "Clean of 10", "Best", "inferno", "Against it", ""], rows)


PARTS = {part.__name__: part for part in (speed, likeness, replies, demo, general, torcs)}
