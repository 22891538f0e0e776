"""Every algorithm, memory and pixels, beside peers and against targets."""

import argparse
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import gymnasium as gym
import numpy as np
from measuring import run_json, table, verdict
from rl import LANDERS, Result, episodes_to_average, middle_of, peer, peer_time, train

import gumption
from gumption.rl.monitoring import Progress

SEEDS, RATIO = 5, 5
DISCRETE, CONTINUOUS = LANDERS
CONTESTS = [
    (DISCRETE, "ppo", ["sb3", "sbx"]),
    (DISCRETE, "a2c", ["sb3"]),
    (DISCRETE, "reinforce", []),
    (DISCRETE, "pqn", []),
    (CONTINUOUS, "ppo", ["sb3", "sbx"]),
    (CONTINUOUS, "td3", ["sb3", "sbx"]),
    (CONTINUOUS, "ddpg", ["sb3", "sbx"]),
]
ASTERIX = "ALE/Asterix-v5"
_HERE = Path(__file__).resolve().parent


def _cartpole_positions() -> gym.Env:
    space = gym.spaces.Box(-np.inf, np.inf, (2,))
    return gym.wrappers.TransformObservation(gym.make("CartPole-v1"), lambda seen: seen[::2], space)


gym.register("CartPolePositions-v0", _cartpole_positions, reward_threshold=475)


def solve(env: str, *flags: object) -> list[Result]:
    train(env, 0, "--no-report", *flags, "--steps=3000")  # Warms the cache.
    return [train(env, seed, "--no-report", *flags) for seed in range(SEEDS)]


def solved(runs: list[Result]) -> str:
    return f"{sum(run['solved'] for run in runs)} of {len(runs)}"


def algorithms(options: argparse.Namespace) -> Iterator[str]:
    """A peer is stopped once the ratio is proved: three slow seeds settle a median of five."""
    rows = []
    for env, algo, libraries in CONTESTS:
        runs = solve(env, "--algo", algo)
        ours, times = middle_of(runs, "train_seconds"), []
        for library in libraries:
            theirs: list[Result] = []
            while len(theirs) < SEEDS and sum(not run["solved"] for run in theirs) <= SEEDS // 2:
                theirs.append(
                    peer(f"{library} {algo}", env, len(theirs), 1.1 * RATIO * ours, options)
                )
            times.append(peer_time(theirs))
        against = (
            (min(times).ratio(ours), verdict(min(times).seconds >= RATIO * ours))
            if times
            else ("", "")
        )
        effort = f"{ours:.1f}", f"{middle_of(runs, 'steps'):,.0f}"
        rows.append((env, algo, solved(runs), *effort, *against))
    yield table(["Environment", "Algorithm", "Solved", "Seconds", "Steps", "Sooner by", "5×"], rows)


def reinforce(options: argparse.Namespace) -> Iterator[str]:
    def is_settled(progress: Progress) -> bool:
        last = [episode.total_reward for episode in progress.episodes[-50:]]
        return sum(last) >= 50 * 195 or len(progress.episodes) > 2800

    needed = []
    for seed in range(SEEDS):
        with TemporaryDirectory() as out:
            limits = {"steps": 10**7, "callback": is_settled, "report": False, "workers": 1}
            gumption.train(DISCRETE, "reinforce", seed, out=out, **limits)
            needed.append(episodes_to_average(Path(out), 195, window=50))
    met = verdict(median(count or np.inf for count in needed) <= 2800)
    yield f"Episodes until the last 50 average 195: {needed}. A median of 2,800 is {met}."


def throughput(options: argparse.Namespace) -> Iterator[str]:
    """Steps a second once under way, at the settings in `rl_throughput.py`."""
    rows = []
    envs = *LANDERS[:1], *LANDERS, "CartPole-v1", "CartPole-v1", "Pendulum-v1"
    for env, algo in zip(envs, 2 * ("ppo", "dqn", "sac"), strict=True):
        rates = {}
        for library in ("gumption", "sb3", "sbx"):
            python = sys.executable if library == "gumption" else options.peer_python
            command = [python, _HERE / "rl_throughput.py", library, algo, env]
            rates[library] = run_json(command)["rate"]
        sb3, sbx = (rates["gumption"] / rates[library] for library in ("sb3", "sbx"))
        ratios = f"{sb3:.1f}×, {verdict(sb3 >= 5)}", f"{sbx:.1f}×, {verdict(sbx >= 2)}"
        rows.append((env, algo, *(f"{rate:,.0f}" for rate in rates.values()), *ratios))
    yield table(["Environment", "Algorithm", "Gumption", "SB3", "SBX", "5× SB3", "2× SBX"], rows)


def memory(options: argparse.Namespace) -> Iterator[str]:
    rows = []
    for algo in ("dqn", "ppo"):
        for cell in ("lstm", "gru", "none"):
            flags = "--algo", algo, f"--set=memory={cell}", "--until=475", "--steps=200000"
            runs = solve("rl_algorithms:CartPolePositions-v0", *flags)
            score = median(run["score"]["mean"] for run in runs)
            seconds = middle_of(runs, "train_seconds")
            rows.append((algo, cell, solved(runs), f"{score:.0f}", f"{seconds:.1f}"))
    yield table(["Algorithm", "Memory", "Reach 475", "Median score", "Seconds"], rows)


def walker(options: argparse.Namespace) -> Iterator[str]:
    flags = "--until=300", "--seconds=600", "--no-report"
    runs = [train("BipedalWalker-v3", seed, *flags) for seed in range(3)]
    rows = [
        (f"{run['score']['mean']:.1f}", f"{run['train_seconds']:.0f}", f"{run['wall']:.0f}")
        for run in runs
    ]
    yield table(["Score", "Training seconds", "Whole command"], rows)


def asterix(options: argparse.Namespace) -> Iterator[str]:
    """Two minutes, beside the best constant action."""
    runs = [
        (kind, train(ASTERIX, 0, "--seconds=120", f"--env-arg=obs_type={kind}", weigh=True))
        for kind in ("ram", "rgb")
    ]
    yield _atari_table([*runs, ("Best constant action", _camping())])


def asterix_long(options: argparse.Namespace) -> Iterator[str]:
    seconds = 60 * options.minutes
    command = [options.peer_python, _HERE / "rl_atari_peer.py", ASTERIX, time.time() + seconds]
    theirs = run_json(command, weigh=True)
    ours = train(ASTERIX, 0, "--seconds", seconds, weigh=True)
    yield _atari_table([("Gumption", ours), ("Stable-Baselines3 PPO", theirs)])


PARTS = {
    part.__name__: part
    for part in (
        algorithms,
        reinforce,
        throughput,
        memory,
        walker,
        asterix,
        asterix_long,
    )
}


def _camping() -> Result:
    import ale_py

    gym.register_envs(ale_py)
    env = gym.wrappers.RecordEpisodeStatistics(gym.make(ASTERIX, obs_type="ram"))
    env.reset(seed=0)

    def game(action: int) -> float:
        env.reset()
        while "episode" not in (info := env.step(action)[-1]):
            pass
        return info["episode"]["r"]

    means = [np.mean([game(action) for _ in range(30)]) for action in range(env.action_space.n)]
    return {"score": {"mean": max(means)}, "steps": 0, "megabytes": 0}


def _atari_table(players: list[tuple[str, Result]]) -> str:
    rows = [
        (name, f"{run['score']['mean']:,.0f}", f"{run['steps']:,}", f"{run['megabytes']:,.0f}")
        for name, run in players
    ]
    return table(["Player", "Mean score", "Steps", "Peak MB"], rows)
