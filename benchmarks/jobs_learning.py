"""Inputs for timing `train`, the commands around it, `mdp` and `blackjack`."""

from pathlib import Path

import numpy as np
from jobs import Call, Job

import gumption

_ACTIONS, _OUTCOMES = 4, 3


def _train(folder: Path, large: bool) -> Call:
    steps = 50_000 if large else 5_000
    return Call(f"Acrobot, {steps:,} steps", ("Acrobot-v1",), {"steps": steps})


def _train_a_table(folder: Path, large: bool) -> Call:
    steps = 100_000_000 if large else 10_000_000
    options = {"algo": "sarsa", "steps": steps}
    return Call(f"Taxi by SARSA, {steps:,} steps", ("Taxi-v4",), options)


def _compare(folder: Path, large: bool) -> Call:
    seeds, steps = (4, 10_000) if large else (2, 2_000)
    options = {"algo": "dqn,ppo", "seeds": seeds, "steps": steps}
    return Call(f"{2 * seeds} runs of {steps:,} steps", ("CartPole-v1",), options)


def _tune(folder: Path, large: bool) -> Call:
    trials = 40 if large else 4
    options = {"trials": trials, "steps": 3_000, "finalists": 1, "seeds": 2}
    return Call(f"{trials} trials of 3,000 steps", ("CartPole-v1",), options)


def _trained(folder: Path, **settings: object) -> Path:
    return gumption.train("Acrobot-v1", out=folder / "run", report=False, **settings).run


def _evaluate(folder: Path, large: bool) -> Call:
    episodes = 1000 if large else 100
    run = _trained(folder, steps=10_000)
    return Call(f"{episodes:,} episodes", (run,), {"episodes": episodes})


def _watch(folder: Path, large: bool) -> Call:
    """An agent that has learned nothing plays until the time limit."""
    limit, gif = 1000 if large else 100, folder / "episode.gif"
    arguments = {"max_episode_steps": limit}
    return Call(
        f"A GIF of {limit:,} steps",
        (_trained(folder, steps=16),),
        {"gif": gif, "env_args": arguments},
        flags={"gif": gif, "env_arg": arguments},
    )


def _export(folder: Path, large: bool) -> Call:
    width = 640 if large else 64
    run = _trained(folder, steps=16, hidden=[width, width])
    return Call(f"Two layers of {width}", (run,), {"onnx": folder / "agent.onnx"})


def _plot(folder: Path, large: bool) -> Call:
    episodes, random = 200_000 if large else 20_000, np.random.default_rng(0)
    returns = np.linspace(-200, 200, episodes) + random.normal(0, 50, episodes)
    rows = np.column_stack([returns, random.integers(50, 500, episodes), np.arange(episodes)])
    header = '#{"t_start": 0.0, "env_id": "Simulated-v0"}\nr,l,t'
    np.savetxt(file := folder / "monitor.csv", rows, "%.3f,%d,%d", header=header, comments="")
    return Call(f"{episodes:,} episodes", (file,))


def _runs(folder: Path, large: bool) -> Call:
    count, record = 1000 if large else 100, (_trained(folder, steps=16) / "run.json").read_bytes()
    for number in range(count - 1):
        (run := folder / f"run-{number}").mkdir()
        (run / "run.json").write_bytes(record)
    return Call(f"{count:,} runs", (folder,))


def _mdp(folder: Path, large: bool) -> Call:
    """Any state may lead to any other, which is the hard case for a direct solver."""
    states, random = 20_000 if large else 2_000, np.random.default_rng(0)
    pairs = np.arange(states * _ACTIONS).repeat(_OUTCOMES)
    chances = random.dirichlet(np.ones(_OUTCOMES), states * _ACTIONS).ravel()
    outcomes = random.integers(states, size=len(pairs)), chances, random.normal(size=len(pairs))
    rows = np.column_stack([*np.divmod(pairs, _ACTIONS), *outcomes])
    header = "state,action,next_state,probability,reward"
    np.savetxt(file := folder / "mdp.csv", rows, "%d,%d,%d,%.6f,%.4f", header=header, comments="")
    return Call(f"{states:,} states, policy iteration", (file,), {"algo": "policy-iteration"})


def _blackjack(folder: Path, large: bool) -> Call:
    episodes = 5_000_000 if large else 500_000
    return Call(f"13 runs of {episodes:,} hands", (), {"episodes": episodes, "seeds": 1})


JOBS = [
    Job("train", "train", _train),
    Job("train", "train", _train_a_table),
    Job("compare", "compare", _compare),
    Job("tune", "tune", _tune),
    Job("evaluate", "evaluate", _evaluate),
    Job("watch", "watch", _watch),
    Job("export", "export", _export),
    Job("plot", "plot", _plot),
    Job("runs", "runs", _runs),
    Job("mdp", "mdp", _mdp),
    Job("blackjack", "blackjack", _blackjack),
]
