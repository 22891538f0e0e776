"""`gumption train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import gumption
from gumption.cli import options, terminal
from gumption.core.clock import process_start
from gumption.core.settings import parse_assignments


def train(
    env: options.EnvId = None,
    algo: options.Algo = None,
    steps: options.Steps = None,
    episodes: options.Episodes = None,
    seconds: options.Seconds = None,
    until: options.Until = None,
    setting: options.Settings = None,
    env_arg: options.EnvArgs = None,
    seed: options.Seed = None,
    config: Annotated[
        Path | None, Option(metavar="FILE.toml", help="Options and settings, as tune writes them.")
    ] = None,
    resume: options.Resume = None,
    out: options.Out = None,
    workers: options.WorkerCount = None,
    report: Annotated[bool, Option(help="Write report.html and its figures.")] = True,
    tensorboard: Annotated[bool, Option("--tensorboard", help="Write event files.")] = False,
    json: options.Json = False,
) -> None:
    """Train an agent on a Gymnasium environment, and report on it."""
    started = process_start()
    with terminal.working() as progress:
        result = gumption.train(
            env,
            algo,
            seed=seed,
            steps=steps,
            episodes=episodes,
            seconds=seconds,
            until=until,
            settings=parse_assignments(setting or (), "--set"),
            env_args=parse_assignments(env_arg or (), "--env-arg"),
            config=config,
            resume=resume,
            out=out,
            workers=options.worker_count(workers),
            report=report,
            tensorboard=tensorboard,
            progress=progress,
            announce=terminal.say,
            started=started,
        )
    terminal.show(result, json)
