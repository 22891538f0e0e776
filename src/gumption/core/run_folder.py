"""The folder that a command leaves behind: `run.json`, tables, figures and a report."""

import csv
import itertools
import json
import platform
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import filelock

from gumption.core.errors import InputError
from gumption.core.files import remove_drafts, replacing, safe_name, write_whole, writing
from gumption.core.settings import validated
from gumption.core.version import __version__

FORMAT = 1
RECORD_FILE = "run.json"
DEFAULT_ROOT = Path("runs")
_LIBRARIES = ("numpy", "jax", "optax", "gymnasium", "numba", "optuna", "sklearn")
_SIGNED_NUMBER = re.compile(r"[-+]\d*[.,]?\d+(e[-+]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class RunRecord:
    """The content of `run.json`. `result` is None until the run ends."""

    format: int
    command: str
    name: str
    started: str
    seed: int
    settings: dict[str, Any]
    versions: dict[str, str]
    result: dict[str, Any] | None = None


@dataclass(frozen=True)
class RunFolder:
    path: Path
    record: RunRecord

    @classmethod
    def create(
        cls, out: str | Path | None, command: str, name: str, seed: int, settings: dict[str, Any]
    ) -> Self:
        """Start a run in `out`, which must be new or empty, or else in a new folder of `runs`."""
        now = datetime.now().astimezone()
        if out is None:
            out = _new_folder(DEFAULT_ROOT / f"{command}-{safe_name(name)}-{now:%Y%m%d-%H%M%S}")
        out = Path(out)
        _claim(out)
        started = now.isoformat(timespec="seconds")
        run = cls(out, RunRecord(FORMAT, command, name, started, seed, settings, _versions()))
        try:
            run._save()
        except OSError:
            (out / RECORD_FILE).unlink()
            raise
        return run

    @classmethod
    def open(cls, path: Path) -> Self:
        file = path / RECORD_FILE
        if not file.is_file():
            raise InputError(
                f"{path} is not a run folder: it has no {RECORD_FILE}. `gumption runs` lists them."
            )
        try:
            content = json.loads(file.read_bytes())
        except (ValueError, OSError, RecursionError) as error:
            raise InputError(f"{file} is damaged: {error}.") from None
        check_format(content.get("format") if isinstance(content, dict) else None, file)
        return cls(path, validated(RunRecord, content, f"{file} is damaged"))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes from working on this run. The lock ends with the process."""
        lock = filelock.FileLock(self.path / ".lock", blocking=False)
        with writing(self.path):
            try:
                lock.acquire()
            except filelock.Timeout:
                raise InputError(f"{self.path} is in use by another process.") from None
        try:
            remove_drafts(self.path)
            yield
        finally:
            lock.release()

    def with_settings(self, changes: Mapping[str, Any]) -> Self:
        return replace(
            self, record=replace(self.record, settings={**self.record.settings, **changes})
        )

    def finish(self, result: dict[str, Any] | None) -> Self:
        """Record how the run ended, or with None that it is under way again."""
        run = replace(self, record=replace(self.record, result=result))
        run._save()
        return run

    def write_table(
        self, name: str, header: Sequence[str], rows: Iterable[Sequence[object]]
    ) -> None:
        with self.growing_table(name) as write:
            write(itertools.chain([header], rows))

    @contextmanager
    def growing_table(self, name: str) -> Iterator[Callable[[Iterable[Sequence[object]]], None]]:
        """Yield a function that adds rows. The file appears when the block ends."""
        with (
            replacing(self.path / f"{name}.csv") as draft,
            draft.open("w", encoding="utf-8", newline="") as file,
        ):
            yield lambda rows: csv.writer(file).writerows(map(inert, row) for row in rows)

    def _save(self) -> None:
        write_whole(
            self.path / RECORD_FILE,
            json.dumps(asdict(self.record), indent=2, default=_plain) + "\n",
        )


@dataclass(frozen=True)
class RunSummary:
    """One line of `gumption runs`."""

    run: str
    status: str
    command: str = ""
    name: str = ""
    started: str = ""
    score: float | None = None


def runs(folder: str | Path = DEFAULT_ROOT) -> list[RunSummary]:
    """The runs in `folder`, oldest first. A damaged run is listed as such."""
    root = Path(folder)
    if root != DEFAULT_ROOT and not root.is_dir():
        raise InputError(f"There is no folder called {root}.")
    summaries = [_summarise(file.parent) for file in root.glob(f"*/{RECORD_FILE}")]
    return sorted(summaries, key=lambda summary: (summary.started, summary.run))


def check_format(version: object, file: Path) -> None:
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{file} is in format {version}, and this Gumption reads up to format {FORMAT}. "
            "Upgrade Gumption to open it."
        )


def _summarise(path: Path) -> RunSummary:
    try:
        record = RunFolder.open(path).record
        result = record.result or {"status": "unfinished"}
        score, exact = result.get("score"), result.get("exact")
        if isinstance(exact, Mapping):
            score = {"mean": exact.get("value")}
        line = asdict(record) | {
            "run": str(path),
            "status": result.get("status"),
            "score": score.get("mean") if isinstance(score, Mapping) else None,
        }
        return validated(RunSummary, line, str(path))
    except InputError:
        return RunSummary(str(path), "damaged")


def _new_folder(wanted: Path) -> Path:
    """Make `wanted`, or `wanted-2` and so on where runs start within the same second."""
    with writing(wanted):
        wanted.parent.mkdir(parents=True, exist_ok=True)
        path, attempt = wanted, 1
        while True:
            try:
                path.mkdir()
                return path
            except FileExistsError:
                attempt += 1
                path = wanted.with_name(f"{wanted.name}-{attempt}")


def _claim(path: Path) -> None:
    """Of two runs that are sent to one folder at once, only one can create its record."""
    with writing(path):
        try:
            path.mkdir(parents=True, exist_ok=True)
            if not any(path.iterdir()):
                (path / RECORD_FILE).touch(exist_ok=False)
                return
        except FileExistsError:
            pass  # It is a file, or another run got there first.
    raise InputError(f"{path} is in use, and a run never overwrites. Give --out a new folder.")


def inert(cell: object) -> object:
    """A spreadsheet would run text that begins like a formula."""
    is_formula = isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r"))
    return f"'{cell}" if is_formula and not _SIGNED_NUMBER.fullmatch(str(cell)) else cell


def _plain(number: Any) -> Any:
    """NumPy's numbers, which a seed or a budget can be."""
    return number.item()


def _versions() -> dict[str, str]:
    loaded = {name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules}
    return {"gumption": __version__, "python": platform.python_version(), **loaded}
