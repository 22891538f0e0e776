"""`gumption race`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import gumption
from gumption.cli import options, terminal

app = Typer(help="Record, clone and improve a racing driver.", no_args_is_help=True)

Track = Annotated[
    str | None,
    Option(metavar="T", help="meadow, harbour, highland, random-SEED, or a TORCS name or file."),
]
Torcs = Annotated[bool, Option("--torcs", help="Race in the real TORCS, not in the simulator.")]
Port = Annotated[
    int | None, Option(metavar="N", help="Join the TORCS that you run, whose SCR port this is.")
]
Laps = Annotated[int, Option(metavar="N", help="How many. The first starts on the grid.")]
Rounds = Annotated[int | None, Option(metavar="N", help="A budget in rounds. Default: 40.")]


@app.command()
def demo(
    track: Track = None,
    rounds: Rounds = None,
    seconds: options.Seconds = None,
    torcs: Torcs = False,
    port: Port = None,
    seed: options.Seed = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Record a scripted driver, clone it, improve the clone, and drive."""
    with terminal.working() as progress:
        result = gumption.racing.demo(
            track,
            rounds=rounds,
            seconds=seconds,
            torcs=torcs,
            port=port,
            seed=seed or 0,
            out=out,
            progress=progress,
        )
    terminal.show(result, json)


@app.command()
def record(
    track: Track = None,
    driver: Annotated[
        str | None,
        Option(
            metavar="D", help="gamepad, keyboard or scripted. Default: a gamepad if plugged in."
        ),
    ] = None,
    laps: Laps = 3,
    torcs: Torcs = False,
    port: Port = None,
    seed: options.Seed = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Drive some laps in a window, and save every tick."""
    with terminal.working() as progress:
        result = gumption.racing.record(
            track,
            driver=driver,
            laps=laps,
            torcs=torcs,
            port=port,
            seed=seed or 0,
            out=out,
            progress=progress,
        )
    terminal.show(result, json)


@app.command()
def clone(
    laps: Annotated[list[Path], Argument(metavar="LAPS...", help="Recordings: folders or CSV.")],
    track: Track = None,
    torcs: Torcs = False,
    port: Port = None,
    seed: options.Seed = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Train a network to drive as the recordings do."""
    with terminal.working() as progress:
        result = gumption.racing.clone(
            *laps, track=track, torcs=torcs, port=port, seed=seed or 0, out=out, progress=progress
        )
    terminal.show(result, json)


@app.command()
def improve(
    run: options.Run,
    track: Track = None,
    algo: Annotated[
        str | None, Option(metavar="A,B,…", help="best-laps, ppo or ga, in turn. Default: all.")
    ] = None,
    rounds: Rounds = None,
    seconds: options.Seconds = None,
    tracks: Annotated[
        int, Option(metavar="N", help="Also practise on this many generated tracks.")
    ] = 0,
    torcs: Torcs = False,
    port: Port = None,
    seed: options.Seed = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Let a driver learn from its own laps."""
    with terminal.working() as progress:
        result = gumption.racing.improve(
            run,
            track,
            algo=algo,
            rounds=rounds,
            seconds=seconds,
            tracks=tracks,
            torcs=torcs,
            port=port,
            seed=seed or 0,
            out=out,
            progress=progress,
        )
    terminal.show(result, json)


@app.command()
def drive(
    run: options.Run,
    track: Track = None,
    laps: Laps = 3,
    torcs: Torcs = False,
    port: Port = None,
    out: options.Out = None,
    json: options.Json = False,
) -> None:
    """Time a trained driver."""
    with terminal.working() as progress:
        result = gumption.racing.drive(
            run, track, laps=laps, torcs=torcs, port=port, out=out, progress=progress
        )
    terminal.show(result, json)


@app.command()
def doctor(json: options.Json = False) -> None:
    """Say whether TORCS, its SCR server and a gamepad are there."""
    with terminal.working():
        result = gumption.racing.doctor()
    terminal.show(result, json)
