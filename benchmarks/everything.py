"""Every command and its Python function: cold and warm, small and large, seconds and memory."""

import argparse
import json
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import jobs_field
import jobs_learning
import jobs_reasoning
import jobs_seeing
from jobs import Call, Job
from measuring import run_gumption, run_json, table

from gumption.core.commands import command_line

JOBS = [*jobs_learning.JOBS, *jobs_reasoning.JOBS, *jobs_seeing.JOBS, *jobs_field.JOBS]
_SCRIPT = """
import json, operator, sys, time
function, calls = sys.argv[1], json.loads(sys.argv[2])
seconds = []
for arguments, options in calls:
    began = time.perf_counter()
    import gumption
    operator.attrgetter(function)(gumption)(*arguments, **options)
    seconds.append(time.perf_counter() - began)
print("\\n" + json.dumps({"seconds": seconds}))
"""
_HEADER = ["Command", "Function", "Small input", "Cold", "Warm", "MB", "Python, first", "again"]
_HEADER += ["Large input", "Command", "MB", "Python"]


def _words(job: Job, call: Call) -> list[str]:
    flags = call.options if call.flags is None else call.flags
    return shlex.split(command_line(job.command, *map(str, call.arguments), **flags))[1:]


def _row(job: Job, folder: Path) -> list[str]:
    for name in ("small", "large"):
        (folder / name).mkdir()
    small, large = job.call(folder / "small", False), job.call(folder / "large", True)
    caches = {name: str(folder / name) for name in ("GUMPTION_CACHE", "NUMBA_CACHE_DIR")}
    cold = run_gumption(*_words(job, small), env=caches)
    warm = run_gumption(*_words(job, small), env=caches, weigh=True)
    calls = json.dumps([(c.arguments, c.options) for c in (small, small, large)], default=str)
    python = run_json([sys.executable, "-c", _SCRIPT, job.function, calls], caches)["seconds"]
    big = run_gumption(*_words(job, large), env=caches, weigh=True)
    return [
        f"`{job.command}`",
        f"`{job.function}`",
        *(small.size, f"{cold['wall']:.1f}", f"{warm['wall']:.1f}", f"{warm['megabytes']:,.0f}"),
        *(f"{python[0]:.1f}", f"{python[1]:.2f}"),
        *(large.size, f"{big['wall']:.1f}", f"{big['megabytes']:,.0f}", f"{python[2]:.1f}"),
    ]


def commands(options: argparse.Namespace) -> Iterator[str]:
    rows = []
    for job in JOBS:
        if re.search(options.commands, job.command):
            with TemporaryDirectory() as folder:
                rows.append(_row(job, Path(folder)))
            print(*rows[-1], sep=" | ", file=sys.stderr)
    yield table(_HEADER, rows)


PARTS = {"commands": commands}
