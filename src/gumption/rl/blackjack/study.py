"""`gumption blackjack`: three learners under four schedules of ε, and exploring starts."""

import math
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gumption.core.clock import Stopwatch
from gumption.core.commands import command_line
from gumption.core.errors import GumptionError, InputError
from gumption.core.interrupts import deferred_interrupt
from gumption.core.kernels import announcing_compilation
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least, override
from gumption.core.text import Progress
from gumption.core.workers import default_count
from gumption.rl.blackjack import rules
from gumption.rl.blackjack.exact import blackjack_model
from gumption.rl.blackjack.report import Configuration, Run, Study, write_study_report
from gumption.rl.codec import Codec
from gumption.rl.registry import BLACKJACK
from gumption.rl.tabular.learning import Tally, new_learner, practise
from gumption.rl.tabular.settings import LearnerSettings
from gumption.rl.tabular.table import new_table
from gumption.rl.task import open_task

SCHEDULES = (0.1, "1/k", "exp(-k/1000)", "exp(-k/10000)")
CONFIGURATIONS: list[tuple[str, dict[str, Any]]] = [
    ("mc", {"epsilon": 0.0, "exploring_starts": True}),
    *((algo, {"epsilon": each}) for algo in ("mc", "sarsa", "q-learning") for each in SCHEDULES),
]

_BLOCKS = 50
_LAST_SHARE = 5  # The last fifth: 100,000 episodes of 500,000.
_MOST_EPISODES = 10**9


def blackjack(
    episodes: int = 500_000,
    seeds: int = 5,
    *,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    out: str | Path | None = None,
    progress: Progress = lambda line: None,
) -> Study:
    """Train each of the 13 configurations on `seeds` seeds, and score it against the best policy.

    `settings` apply to all of them. By default a value is the plain mean of its targets.
    """
    check_at_least(episodes=(episodes, _BLOCKS), seeds=(seeds, 1), seed=(seed, 0))
    if episodes > _MOST_EPISODES:
        raise InputError(f"--episodes is at most {_MOST_EPISODES:,}.")
    if varied := {"epsilon", "exploring_starts"} & {name.lower() for name in settings or {}}:
        raise InputError(f"The study itself varies {min(varied)}. To set it, use train or compare.")
    shared = override(LearnerSettings(gamma=1.0, forgetting=1.0), settings or {}, "setting")
    chosen = [(algo, override(shared, own, "setting")) for algo, own in CONFIGURATIONS]
    options = {"episodes": episodes, "seeds": seeds, "set": dict(settings or {})}
    folder, clock = RunFolder.create(out, "blackjack", "study", seed, options), Stopwatch()
    # The first blocks are short, since that is where most is learned.
    even, early = np.linspace(0, episodes, _BLOCKS + 1), np.geomspace(100, episodes / _BLOCKS, 12)
    ends = np.unique(np.concatenate([even[1:], early[early < even[1]]]).round().astype(int))
    done: list[Configuration] = []
    with (
        announcing_compilation(progress),
        deferred_interrupt() as interrupted,
        ThreadPoolExecutor(default_count()) as threads,
    ):
        train = partial(_train, open_task(BLACKJACK).codec, ends.tolist(), interrupted.is_set)
        jobs = [[threads.submit(train, *each, seed + n) for n in range(seeds)] for each in chosen]
        best = blackjack_model().best
        for (algo, own), runs in zip(chosen, jobs, strict=True):
            with suppress(_StoppedError):
                done.append(Configuration(algo, own, [run.result() for run in runs]))
            progress(f"{len(done)} of {len(chosen)} configurations")
    if not done:
        folder.finish({"status": "interrupted"})
        raise GumptionError("Stopped before any configuration had finished.")
    status = "finished" if len(done) == len(chosen) else "interrupted"
    last_from = int(ends[np.abs(ends - episodes * (1 - 1 / _LAST_SHARE)).argmin()])
    result = Study(status, done, ends, last_from, best, clock.wall, folder.path)
    progress("Writing the report…")
    command = command_line("blackjack", **options, seed=seed)
    write_study_report(folder.finish(result.to_json()), result, command)
    return result


class _StoppedError(Exception):
    """Unwinds a run at Ctrl-C."""


def _train(
    codec: Codec,
    ends: list[int],
    must_stop: Callable[[], bool],
    algo: str,
    settings: LearnerSettings,
    seed: int,
) -> Run:
    learner = new_learner(algo, settings, (math.prod(rules.SHAPE), 2), rules.LONGEST_ROUND, seed)
    world, tally, outcomes = rules.new_round(), Tally(0, 0), []
    for end in ends:
        if must_stop():
            raise _StoppedError
        played, tally = end - tally.episodes, practise(world, learner, tally, end, 2**62)
        outcomes.append((tally.wins, played - tally.wins - tally.losses, tally.losses))
    table = new_table(codec, *(learner.cells[name] for name in ("value", "visits", "allowed")))
    return Run(table, np.array(outcomes))
