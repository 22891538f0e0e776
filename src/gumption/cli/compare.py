"""`gumption compare`."""

from typing import Annotated

from typer import Option

import gumption
from gumption.cli import options, terminal
from gumption.core.settings import parse_alternatives, parse_assignments


def compare(
    env: options.EnvId,
    algo: Annotated[
        str | None, Option(metavar="A,B,…", help="Default: the one that train would choose.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        Option(metavar="KEY=V1,V2,…", help="Try each value of a setting. May be repeated."),
    ] = None,
    seeds: Annotated[int, Option(metavar="N", help="Runs of each contender.")] = 5,
    steps: options.Steps = None,
    episodes: options.Episodes = None,
    seconds: options.Seconds = None,
    until: options.Until = None,
    setting: options.Settings = None,
    env_arg: options.EnvArgs = None,
    seed: options.Seed = None,
    out: options.Out = None,
    workers: options.WorkerCount = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
) -> None:
    """Train several algorithms or variants on several seeds, and say which differ."""
    assert env is not None
    with terminal.working() as progress:
        result = gumption.compare(
            env,
            algo,
            seeds,
            vary=parse_alternatives(vary or (), "--vary"),
            seed=seed or 0,
            steps=steps,
            episodes=episodes,
            seconds=seconds,
            until=until,
            settings=parse_assignments(setting or (), "--set"),
            env_args=parse_assignments(env_arg or (), "--env-arg"),
            out=out,
            workers=options.worker_count(workers),
            cluster=cluster,
            progress=progress,
        )
    terminal.show(result, json)
