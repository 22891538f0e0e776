"""Reading text as people save it, and writing that leaves a file whole or not at all."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from gumption.core.errors import InputError, StorageError

if TYPE_CHECKING:
    import pandas as pd

type TableSource = str | Path | pd.DataFrame
"""Here, so that a command can name it and not load pandas."""


def is_file(source: object) -> bool:
    """Whatever a user gave. `Path.is_file` would raise on what is too long for a name."""
    return isinstance(source, str | Path) and os.path.isfile(source)  # noqa: PTH113


def read_bytes(path: Path, most_megabytes: float) -> bytes:
    try:
        if (megabytes := path.stat().st_size / 1e6) > most_megabytes:
            raise InputError(
                f"{path} is {megabytes:,.0f} MB, and the limit is {most_megabytes:,.0f} MB."
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}.") from None


def read_text(path: Path, most_megabytes: float) -> str:
    import chardet

    content = read_bytes(path, most_megabytes)
    encoding = chardet.detect(content, max_bytes=len(content) + 1)["encoding"]
    if encoding is None:
        raise InputError(f"{path} is not a text file.")
    return content.decode(encoding, "replace")


def cache_folder() -> Path:
    """For what can be made again."""
    import platformdirs

    return Path(os.environ.get("GUMPTION_CACHE") or platformdirs.user_cache_path("gumption"))


def safe_name(text: str) -> str:
    """`text` as part of a file's name on any system."""
    return re.sub(r"[^\w.]+", "-", text).strip("-")[:80]


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write into a message."""
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"Could not write {path}: {error.strerror or error}. "
            "Free some space, or choose a place that you can write to."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft that replaces `path` in one step, so a crash leaves the old file intact."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    with writing(path):
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def remove_drafts(folder: Path) -> None:
    """Those of a process that was killed. Call it only with the folder locked."""
    with writing(folder):
        for draft in folder.glob(".*.[0-9]*.part"):
            draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes | str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
