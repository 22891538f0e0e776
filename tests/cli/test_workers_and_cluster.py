"""Real processes: helpers, kills, and a Dask scheduler with two workers on loopback."""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil
import pytest

import gumption

MODULE = """
import gymnasium as gym
from gymnasium.envs.classic_control import CartPoleEnv

class Pole(CartPoleEnv): pass

gym.register("Pole-v0", "my_pole:Pole", max_episode_steps=60)
"""
GUMPTION = [sys.executable, "-m", "gumption"]
TUNE = [*GUMPTION, "tune", "my_pole:Pole-v0", "--space=space.toml", "--trials=8", "--batch=4"]
TUNE += ["--steps=2000", "--finalists=1", "--seeds=2", "--json"]


def furnish(folder):
    (folder / "my_pole.py").write_text(MODULE)
    (folder / "space.toml").write_text("learning_rate = { low = 1e-6, high = 1e-2, log = true }")


def run(*command, cwd=None):
    return json.loads(subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, check=True).stdout)


def findings(result):
    return [result[key] for key in ("best", "score", "default_score", "trials")]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def stored_trials():
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect("file:run/study.db?mode=ro", uri=True)) as db,
    ):
        return db.execute("select count(*) from trials").fetchone()[0]
    return 0


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    furnish(folder := tmp_path_factory.mktemp("alone"))
    return findings(run(*TUNE, "--workers=1", cwd=folder))


def test_killing_a_worker_and_then_the_tuner_changes_nothing(alone):
    furnish(Path())
    tuner = psutil.Popen([*TUNE, "--workers=2", "--out=run"])
    try:
        wait_for(lambda: stored_trials() >= 1)
        max(tuner.children(), key=lambda child: child.memory_info().rss).kill()
        wait_for(lambda: stored_trials() >= 5)
        helpers = [child for child in tuner.children() if "LokyProcess" in str(child.cmdline())]
    finally:
        tuner.kill()
        tuner.wait()
    assert len(helpers) == 2
    wait_for(lambda: all(map(_has_ended, helpers)))
    assert findings(run(*GUMPTION, "tune", "--resume=run", "--json")) == alone


def _has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its processes have a folder of their own, and cannot see the user's module."""
    folder = tmp_path_factory.mktemp("cluster")
    shared = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    shared += [f"--scheduler-file={folder / 'scheduler.json'}"]
    worker = ["worker", "--nthreads=1", "--no-nanny", f"--local-directory={folder}"]
    with ExitStack() as stack:
        for role in (["scheduler", "--port=0"], worker, worker):
            process = subprocess.Popen([sys.executable, "-m", "dask", *role, *shared], cwd=folder)
            stack.callback(process.wait)
            stack.callback(process.kill)
        file = folder / "scheduler.json"
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"]


def test_a_cluster_gives_the_same_search(alone, cluster):
    furnish(Path())
    assert findings(run(*TUNE, f"--cluster={cluster}")) == alone


def test_a_clusters_runs_come_back_whole(cluster):
    there = gumption.compare("CartPole-v1", seeds=2, steps=1500, cluster=cluster)
    here = gumption.compare("CartPole-v1", seeds=2, steps=1500, workers=1)
    assert there.standings[0].score == here.standings[0].score
    trial = there.standings[0].trials[0]
    assert gumption.evaluate(trial.run, workers=1).score.mean == trial.score
    assert json.loads((trial.run / "run.json").read_text())["result"]["run"] == str(trial.run)
