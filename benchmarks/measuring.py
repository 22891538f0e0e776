"""Run a command in a process of its own, and see what it cost."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil


def run_json(
    command: Sequence[object], env: Mapping[str, str] | None = None, *, weigh: bool = False
) -> dict[str, Any]:
    """The JSON object on the command's last line, plus its `wall` seconds.

    With `weigh`, also `megabytes`: the peak resident memory of it and its helpers together.
    Weighing takes processor time, so it is off for a run whose time counts.
    """
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        process = psutil.Popen(
            list(map(str, command)),
            cwd=folder,
            env={**os.environ, **(env or {})},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        weights = [0]
        if weigh:
            threading.Thread(target=_weigh, args=(process, weights), daemon=True).start()
        output, errors = process.communicate()
        wall = time.perf_counter() - began
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{errors[-2000:]}")
    return json.loads(output.splitlines()[-1]) | {"wall": wall, "megabytes": max(weights) / 1e6}


def run_gumption(
    *words: object, env: Mapping[str, str] | None = None, weigh: bool = False
) -> dict[str, Any]:
    return run_json([sys.executable, "-m", "gumption", *words, "--json"], env, weigh=weigh)


def run_peer(
    script: str, options: argparse.Namespace, workload: str, *arguments: object
) -> dict[str, Any]:
    """Call a function of a script in this folder, in the peers' own environment."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "arguments.json")).write_text(json.dumps(arguments))
        return run_json(
            [options.peer_python, Path(__file__).resolve().with_name(script), workload, file]
        )


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def ratio(theirs: float, ours: float, target: float) -> str:
    return f"{theirs / ours:.1f}×, {verdict(theirs >= target * ours)}"


def _weigh(process: psutil.Popen, weights: list[int]) -> None:
    while process.returncode is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            weights.append(sum(member.memory_info().rss for member in family))
        time.sleep(0.02 if len(weights) < 1000 else 0.2)  # Long runs must not pay for it.
