"""`gumption rescue simulate`."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import shapely

from gumption.core.commands import command_line
from gumption.core.errors import InputError
from gumption.core.interrupts import deferred_interrupt
from gumption.core.kernels import announcing_compilation
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least, override
from gumption.core.text import Progress
from gumption.rescue.planning.stored import open_plan
from gumption.rescue.rehearsal.conditions import Conditions
from gumption.rescue.rehearsal.mission import Mission
from gumption.rescue.rehearsal.report import event_rows, write_rehearsal_report
from gumption.rescue.rehearsal.result import Rehearsals

_MOST_REHEARSALS = 5000


def simulate(
    run: str | Path,
    rehearsals: int = 100,
    *,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    progress: Progress = lambda line: None,
) -> Rehearsals:
    """Fly a plan many times in simulation. `settings` are the fields of `Conditions`."""
    check_at_least(rehearsals=(rehearsals, 2), seed=(seed, 0))
    if rehearsals > _MOST_REHEARSALS:
        raise InputError(f"--rehearsals is at most {_MOST_REHEARSALS:,}.")
    conditions, plan = override(Conditions(), settings or {}, "setting"), open_plan(run)
    board, options = plan.scheduler.board, {"rehearsals": rehearsals, "set": dict(settings or {})}
    folder = RunFolder.create(
        out, "rescue-simulate", board.scenario.name, seed, {"run": str(run), **options}
    )
    legs, missions = shapely.STRtree(list(map(shapely.LineString, board.legs))), list[Mission]()
    with announcing_compilation(progress), deferred_interrupt() as interrupted:
        while len(missions) < (2 if interrupted.is_set() else rehearsals):
            missions.append(Mission(plan, conditions, np.random.default_rng([seed, len(missions)])))
            missions[-1].fly(legs)
            progress(f"{len(missions)} of {rehearsals} rehearsals")
    result = Rehearsals(
        "finished" if len(missions) == rehearsals else "interrupted", missions, folder.path
    )
    rows = ([n, *row.values()] for n, each in enumerate(missions, 1) for row in event_rows(each))
    folder.write_table("events", ["rehearsal", "minute", "who", "what", "survivor", "detail"], rows)
    progress("Writing the report…")
    command = command_line("rescue simulate", run, **options, seed=seed)
    write_rehearsal_report(folder.finish(result.to_json()), result, command)
    return result
