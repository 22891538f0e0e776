"""`gumption rescue explore`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from gumption.core.commands import command_line, name_of
from gumption.core.errors import InputError, unknown_name
from gumption.core.kernels import announcing_compilation
from gumption.core.report import write_report
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least, is_finite
from gumption.core.text import Progress
from gumption.rescue.indoors import pilots
from gumption.rescue.indoors.buildings import Building, entered, generated, read_plan
from gumption.rescue.indoors.flights import Exploration, Flight, fly_all
from gumption.rescue.indoors.logs import Log, read_logs, scripted_log, write_log
from gumption.rescue.indoors.report import exploring_report
from gumption.rescue.indoors.result import Explored
from gumption.rl import agent_file
from gumption.rl.agent import Agent

_PILOTS = ("network", "scripted", "straight")
_TEACHING, _BUILDING, _FLYING = range(1, 4)  # Streams of random numbers.
_TOGETHER, _MOST_BUILDINGS, _LOG_ROWS_KEPT = 25, 5000, 2000


def explore(
    plan: str | Path | None = None,
    *,
    width: float | None = None,
    buildings: int = 10,
    algo: str = "network",
    logs: str | Path | Sequence[str | Path] | None = None,
    model: str | Path | None = None,
    battery_min: float = 15,
    read: Mapping[str, object] | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    report: bool = True,
    progress: Progress = lambda line: None,
) -> Explored:
    """Simulated flights through generated buildings, or from random starts in a picture's `plan`.

    The network is cloned from `logs`, or from scripted ones, unless `model` names an earlier run.
    """
    check_at_least(buildings=(buildings, 1), seed=(seed, 0))
    files = [Path(file) for file in ([logs] if isinstance(logs, str | Path) else logs or ())]
    names, seed = _checked(algo, buildings, battery_min, bool(files), model), seed or 0
    if plan is None and width is not None:
        raise InputError("--width goes with a floor plan.")
    build = generated if plan is None else partial(entered, read_plan(Path(plan), width))

    def site(number: int) -> Building:
        return build(np.random.default_rng([seed, _BUILDING, number]))

    site(0)  # A plan with no room to start in is refused before a run is made.
    agent, shown = None if model is None else _loaded(model), read_logs(files, read)
    chosen = {"width": width, "buildings": buildings, "algo": algo, "logs": files, "model": model}
    command = command_line(
        "rescue explore",
        *filter(None, [plan]),
        **chosen,
        battery_min=battery_min,
        read=read,
        seed=seed,
    )
    run = RunFolder.create(
        out, "rescue-explore", name_of(plan, "buildings"), seed, {"command": command}
    )

    with announcing_compilation(progress):
        by_name: dict[str, pilots.Pilot] = {
            "scripted": pilots.scripted,
            "straight": pilots.straight,
        }
        teaching = f"Its network is that of {model}." if model else ""
        if "network" in names:
            if agent is None:
                progress("Cloning the pilot…")
                agent, teaching = _taught(shown, run, seed)
            agent_file.save(agent, run.path)
            by_name["network"] = pilots.networked(agent.policy)
        flying = {name: by_name[name] for name in names}
        flown = _flown(flying, site, buildings, battery_min, seed, progress)
    status = "finished" if len(flown[names[0]]) == buildings else "interrupted"
    result = Explored(status, flown, teaching, plan is None, run.path)
    records = result.records()
    run.write_table("flights", list(records[0]), [list(each.values()) for each in records])
    run = run.finish(result.to_json())
    if report:
        write_report(run, exploring_report(run.record.name, result, command))
    return result


def _checked(algo: str, buildings: int, minutes: float, has_logs: bool, model: object) -> list[str]:
    names = list(dict.fromkeys(name.strip().lower() for name in algo.split(",")))
    for name in names:
        if name not in _PILOTS:
            raise unknown_name("pilot", name, _PILOTS)
    if (has_logs and model) or ((has_logs or model) and "network" not in names):
        raise InputError(
            "--logs and --model each make the network pilot. Give one, with it in --algo."
        )
    if buildings > _MOST_BUILDINGS:
        raise InputError(f"--buildings can be {_MOST_BUILDINGS:,} at most. Use several seeds.")
    if not (is_finite(minutes) and minutes > 0):
        raise InputError(f"--battery-min must be a number above 0, not {minutes!r}.")
    return names


def _loaded(model: str | Path) -> Agent:
    agent, codec = agent_file.load(model), pilots.CODEC
    if (agent.observation_space, agent.action_space) != (
        codec.observation_space,
        codec.action_space,
    ):
        raise InputError(f"{model} is not a run of `gumption rescue explore`.")
    return agent


def _taught(logs: Sequence[Log], run: RunFolder, seed: int) -> tuple[Agent, str]:
    from gumption.rescue.indoors.cloning import clone_pilot  # It loads JAX.

    kind = "the given flight logs"
    if not logs:
        logs, kind = [scripted_log([seed, _TEACHING])], "scripted logs, which no person flew"
        write_log(run.path / "scripted-log.csv", logs[0], "scripted", _LOG_ROWS_KEPT)
    rows = sum(len(log.commands) for log in logs)
    return clone_pilot(logs, seed), f"The network was cloned from {rows:,} rows of {kind}."


def _flown(
    chosen: Mapping[str, pilots.Pilot],
    site: Callable[[int], Building],
    count: int,
    minutes: float,
    seed: int,
    progress: Progress,
) -> dict[str, list[Exploration]]:
    """Ctrl-C keeps whole batches, since the flights that end first are not a fair sample."""
    flown: dict[str, list[Exploration]] = {name: [] for name in chosen}
    for first in range(0, count, _TOGETHER):
        try:
            sites, batch = {n: site(n) for n in range(first, min(first + _TOGETHER, count))}, {}
            for name, pilot in chosen.items():
                flights = [Flight(each, [seed, _FLYING, n], minutes) for n, each in sites.items()]
                for ended in fly_all(flights, pilot):
                    progress(f"The {name} pilot has flown {first + ended} of {count}")
                batch[name] = flown[name] + [flight.exploration() for flight in flights]
            flown = batch
        except KeyboardInterrupt:
            if not first:
                raise
            break
    return flown
