"""`gumption tune`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import gumption
from gumption.cli import options, terminal
from gumption.core.clock import process_start
from gumption.core.settings import parse_assignments
from gumption.core.workers import core_count


def tune(
    env: options.EnvId = None,
    algo: options.Algo = None,
    optimizer: Annotated[
        str | None,
        Option(metavar="A,B,…", help="ga (the default), hill, anneal, beam, mimic, random or tpe."),
    ] = None,
    trials: Annotated[
        int | None, Option(metavar="N", help="For each optimiser. Default: 60.")
    ] = None,
    seconds: options.Seconds = None,
    steps: Annotated[
        int | None, Option(metavar="N", help="For each trial. Default: set by the task.")
    ] = None,
    space: Annotated[Path | None, Option(metavar="FILE.toml", help="What to search.")] = None,
    setting: options.Settings = None,
    env_arg: options.EnvArgs = None,
    batch: Annotated[
        int | None, Option(metavar="N", help="Trials in a generation. Default: 10.")
    ] = None,
    finalists: Annotated[
        int | None, Option(metavar="N", help="Trials to run again. Default: 4.")
    ] = None,
    seeds: Annotated[
        int | None, Option(metavar="N", help="For the final scores. Default: 6.")
    ] = None,
    seed: options.Seed = None,
    resume: options.Resume = None,
    out: options.Out = None,
    workers: options.WorkerCount = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
) -> None:
    """Search for better settings, and check that they hold up on fresh seeds."""
    started = process_start()
    with terminal.working() as progress:
        result = gumption.tune(
            env,
            algo,
            optimizer,
            trials,
            seconds=seconds,
            steps=steps,
            space=space,
            settings=parse_assignments(setting or (), "--set"),
            env_args=parse_assignments(env_arg or (), "--env-arg"),
            batch=batch,
            finalists=finalists,
            seeds=seeds,
            seed=seed,
            resume=resume,
            out=out,
            workers=core_count() if workers is None else workers,
            cluster=cluster,
            progress=progress,
            started=started,
        )
    terminal.show(result, json)
