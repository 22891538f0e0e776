"""`gumption tune` beside RL Zoo's tuner, and against its targets."""

import argparse
import csv
import os
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import ratio, run_json, table, verdict
from rl import LANDERS, Result, train
from rl_algorithms import ASTERIX

LANDER, STEPS = LANDERS[0], 50_000
_WIDE = Path(__file__).resolve().with_name("wide_space.toml")


def tune(env: str, *flags: object, before: Sequence[object] = ()) -> Result:
    return run_json([*before, sys.executable, "-m", "gumption", "tune", env, "--json", *flags])


def _zoo_trials(options: argparse.Namespace) -> list[str]:
    """Their states after `--zoo-seconds`, with TPE, pruning and a process a core."""
    with TemporaryDirectory() as folder, ExitStack() as stack:
        command = [options.peer_python, "-m", "rl_zoo3.train", "--algo=dqn", f"--env={LANDER}"]
        command += ["-optimize", f"-n={STEPS}", "--n-evaluations=4", "--n-startup-trials=2"]
        command += [
            "--num-threads=1",
            "--device=cpu",
            "--storage=sqlite:///zoo.db",
            "--study-name=zoo",
        ]
        for seed in range(len(os.sched_getaffinity(0))):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = subprocess.Popen([*command, f"--seed={seed}"], cwd=folder, **quiet)
            stack.callback(process.wait)
            stack.callback(process.kill)
            while not Path(folder, "zoo.db").exists() and process.poll() is None:
                time.sleep(0.1)  # Two processes cannot both create the study.
        time.sleep(options.zoo_seconds)
        with closing(sqlite3.connect(Path(folder, "zoo.db"))) as db:
            states = [state for [state] in db.execute("select state from trials")]
    return states


def rate(options: argparse.Namespace) -> Iterator[str]:
    """Each tuner on its own default space, with the same steps for a trial.

    Our time includes start-up, the finalists and the report; Zoo's leaves out its start-up.
    """
    with TemporaryDirectory() as out:
        run = tune(LANDER, "--steps", STEPS, "--out", out)
        with Path(out, "trials.csv").open() as file:
            ours = [row["state"] for row in csv.DictReader(file)]
    theirs = list(map(str.lower, _zoo_trials(options)))
    halves, rows = theirs.count("running") / 2, []
    for kinds in (["complete"], ["complete", "pruned"]):
        own, other = (sum(map(states.count, kinds)) for states in (ours, theirs))
        rates = 3600 * own / run["wall"], 3600 * (other + halves) / options.zoo_seconds
        rows.append((" or ".join(kinds), own, other, *map(round, rates), ratio(*rates, 20)))
    yield table(["Trials", "Ours", "RL Zoo's", "Ours an hour", "Its an hour", "20×"], rows)
    yield f"Ours took {run['wall']:.0f} s. {_scores(run)}"


def wide(options: argparse.Namespace) -> Iterator[str]:
    with TemporaryDirectory() as out:
        run = tune(LANDER, "--space", _WIDE, "--trials=60", "--out", out)
        with Path(out, "trials.csv").open() as file:
            first = [float(row["score"] or "nan") for row in csv.DictReader(file)][:10]
        config = "--config", Path(out, "best.toml"), "--no-report"
        scores = [train(LANDER, 10**8 + seed, *config)["score"]["mean"] for seed in range(10)]
    solved = sum(score >= 200 for score in scores)
    yield (
        f"{sum(score >= 200 for score in first)} of the first 10 trials reach 200. After "
        f"{run['wall']:.0f} s, the winner does on {solved} of 10 fresh seeds ({min(scores):.0f} to "
        f"{max(scores):.0f}): {verdict(solved >= 9)}. {_scores(run)}"
    )


def workers(options: argparse.Namespace) -> Iterator[str]:
    cores = sorted(os.sched_getaffinity(0))
    flags = "--trials=30", "--steps=30000", "--finalists=2", "--seeds=3"

    def timed(count: int) -> Result:
        pinned = ["taskset", "-c", ",".join(map(str, cores[:count]))]
        return tune(LANDER, *flags, "--workers", count, before=pinned)

    two, one = timed(2), timed(1)
    ratio, same = one["wall"] / two["wall"], one["score"] == two["score"]
    yield (
        f"One worker takes {one['wall']:.0f} s and two take {two['wall']:.0f} s: {ratio:.2f}×, "
        f"and 1.7× is {verdict(ratio >= 1.7)}. The results are {'equal' if same else 'unequal'}."
    )


def asterix(options: argparse.Namespace) -> Iterator[str]:
    """From the console's memory. So few trials fit that the generations are made small."""
    flags = "--algo=dqn", "--optimizer=ga", "--env-arg=obs_type=ram", "--batch=6"
    run = tune(ASTERIX, *flags, "--seconds", 60 * options.minutes)
    mean = run["score"]["mean"]
    yield (
        f"{run['trials']} trials in {run['wall']:.0f} s. {_scores(run)} "
        f"1,300 is {verdict(mean >= 1300)}. Flags: {run['flags']}. The winner: {run['best']}"
    )


PARTS = {part.__name__: part for part in (rate, wide, workers, asterix)}


def _scores(run: Result) -> str:
    winner, defaults = (run[key]["mean"] for key in ("score", "default_score"))
    return f"The winner scores {winner:,.0f} and the defaults {defaults:,.0f} (p = {run['p']:.2g})."
