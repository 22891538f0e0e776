"""`gumption train` beside its peers, and against its targets. Each part yields Markdown."""

import argparse
import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from measuring import run_gumption, run_json, table, verdict

LANDERS = ("LunarLander-v3", "LunarLanderContinuous-v3")
OTHERS = {"CartPole-v1": 475, "Acrobot-v1": -100, "MountainCar-v0": -110, "Pendulum-v1": -200}
PEERS = {
    LANDERS[0]: ["sb3 dqn", "sb3 ppo", "sbx dqn", "sbx ppo", "sbx dqn --matched"],
    LANDERS[1]: [
        *("sb3 sac", "sb3 ppo", "sbx sac", "sbx ppo", "rltools sac"),
        *("sbx sac --matched", "rltools sac --matched"),
    ],
}
WARM_RATIO, COLD_RATIO, MATCHED_RATIO = 15, 8, 3
Result = dict[str, Any]


class PeerTime(NamedTuple):
    seconds: float
    is_bound: bool
    """The median run was stopped at the cap, so the true time is longer."""

    def ratio(self, ours: float) -> str:
        return f"{'≥ ' * self.is_bound}{self.seconds / ours:.1f}×"


def train(env: str, seed: int, *flags: object, cache: str = "", weigh: bool = False) -> Result:
    variables = {"GUMPTION_CACHE": cache, "PYTHONPATH": str(Path(__file__).resolve().parent)}
    return run_gumption("train", env, "--seed", seed, *flags, env=variables, weigh=weigh)


def train_cold(env: str, seed: int) -> Result:
    with tempfile.TemporaryDirectory() as empty:
        return train(env, seed, "--no-report", cache=empty)


def peer(name: str, env: str, seed: int, cap: float, options: argparse.Namespace) -> Result:
    script = Path(__file__).resolve().with_name("rl_peers.py")
    flags = ["--seed", seed, "--cap", cap, "--started", time.time()]
    return run_json([options.peer_python, script, *name.split(), env, *flags])


def speed(options: argparse.Namespace) -> Iterator[str]:
    """Time to solve. Our seeds are spread among the peers', so that drift touches all alike."""
    for env, known in PEERS.items():
        names = [name for name in known if re.search(options.peers, name)]
        train(env, 0, "--steps", 2000, "--no-report")
        for name in names:
            peer(name, env, 0, 0.1, options)  # RLtools compiles its C++ once, uncounted.
        warm, cold = [], []
        theirs: dict[str, list[Result]] = {name: [] for name in names}
        for turn in range(options.peer_seeds):
            for seed in range(turn, options.seeds, options.peer_seeds):
                warm.append(train(env, seed))
                cold.append(train_cold(env, seed))
            for name in names:
                theirs[name].append(peer(name, env, turn, options.cap, options))
        yield f"### {env}"
        yield from _compare(warm, cold, theirs)
        yield _own_targets(env, warm)


def general(options: argparse.Namespace) -> Iterator[str]:
    """Other environments, on the same defaults."""
    rows = []
    for env, target in OTHERS.items():
        train(env, 0, "--steps", 2000, "--no-report")
        runs = [train(env, seed, "--until", target, "--no-report") for seed in range(options.seeds)]
        solved = sum(run["solved"] for run in runs)
        figures = f"{middle_of(runs, 'train_seconds'):.1f}", f"{middle_of(runs, 'steps'):,.0f}"
        met = verdict(solved >= 0.9 * len(runs))
        rows.append((env, target, f"{solved} of {len(runs)}", *figures, met))
    yield table(["Environment", "Score", "Solved", "Seconds", "Steps", "9 of 10"], rows)


def minute(options: argparse.Namespace) -> Iterator[str]:
    """What a minute buys, and how soon the training episodes themselves average 195."""
    rows = []
    for env in LANDERS:
        scores, episodes = [], []
        for seed in range(options.peer_seeds):
            with tempfile.TemporaryDirectory() as out:
                scores.append(train(env, seed, "--seconds", 60, "--out", out)["score"]["mean"])
                episodes.append(episodes_to_average(Path(out), 195, window=50))
        listed = ", ".join(f"{score:.1f}" for score in scores)
        rows.append((env, listed, verdict(min(scores) >= 275), ", ".join(map(str, episodes))))
    yield table(["Environment", "Scores", "≥ 275", "Episodes until the last 50 average 195"], rows)


PARTS = {"speed": speed, "general": general, "minute": minute}


def episodes_to_average(run: Path, level: float, window: int) -> int | None:
    lines = (run / "episodes.csv").read_text().splitlines()[1:]
    returns = [float(line.split(",")[1]) for line in lines]
    ends = range(window, len(returns) + 1)
    return next((end for end in ends if sum(returns[end - window : end]) >= level * window), None)


def middle_of(runs: list[Result], key: str) -> float:
    return median(run[key] for run in runs)


def peer_time(runs: list[Result]) -> PeerTime:
    capped = sum(not run["solved"] for run in runs)
    return PeerTime(middle_of(runs, "seconds"), 2 * capped >= len(runs))


def _compare(
    warm: list[Result], cold: list[Result], theirs: dict[str, list[Result]]
) -> Iterator[str]:
    ours = {"warm": middle_of(warm, "train_seconds"), "cold": middle_of(cold, "train_seconds")}
    rows = []
    for label, runs in (("warm", warm), ("cold", cold)):
        low, *_, high = sorted([run["train_seconds"] for run in runs] * 2)
        rows.append((f"Gumption, {label}", f"{ours[label]:.2f}", f"{low:.1f} to {high:.1f}", ""))
    times = {name: peer_time(runs) for name, runs in theirs.items()}
    for name, runs in theirs.items():
        each = ", ".join(f"{'> ' * (not run['solved'])}{run['seconds']:.1f}" for run in runs)
        middle = f"{'> ' * times[name].is_bound}{times[name].seconds:.1f}"
        rows.append((name, middle, each, times[name].ratio(ours["warm"])))
    yield table(["Trainer", "Median seconds", "Seeds", "Gumption, warm, is sooner by"], rows)

    unrun = PeerTime(0.0, is_bound=True)
    published = min((time for name, time in times.items() if "matched" not in name), default=unrun)
    matched = min((time for name, time in times.items() if "matched" in name), default=unrun)
    targets = [
        ("Published settings, our cache warm", published, ours["warm"], WARM_RATIO),
        ("Published settings, our cache cold", published, ours["cold"], COLD_RATIO),
        ("Matched settings, our cache warm", matched, ours["warm"], MATCHED_RATIO),
    ]
    yield table(
        ["Against the fastest peer", "Ratio", "Target", ""],
        [
            (label, best.ratio(own), f"{wanted}×", verdict(best.seconds >= wanted * own))
            for label, best, own, wanted in targets
        ],
    )


def _own_targets(env: str, runs: list[Result]) -> str:
    scores = [run["score"]["mean"] for run in runs]
    solved = sum(score >= 200 for score in scores)
    prompt = sum(run["wall"] <= 2 * run["train_seconds"] + 2 for run in runs)
    episodes, megabytes = middle_of(runs, "episodes"), train(env, 0, weigh=True)["megabytes"]
    rows = [
        (
            "Final score ≥ 200",
            f"{solved} of {len(runs)} seeds, {min(scores):.0f} to {max(scores):.0f}",
            verdict(solved == len(runs)),
        ),
        (
            "Median episodes ≤ 340",
            f"{episodes:.0f}, in {middle_of(runs, 'steps'):,.0f} steps",
            verdict(episodes <= 340),
        ),
        (
            "Whole command ≤ 2 × `train_seconds` + 2 s",
            f"{prompt} of {len(runs)} seeds, median {middle_of(runs, 'wall'):.1f} s",
            verdict(prompt == len(runs)),
        ),
        ("Peak memory ≤ 600 MB", f"{megabytes:.0f} MB", verdict(megabytes <= 600)),
    ]
    return table(["Target", "Measured", ""], rows)
