"""A command and its Python function, with inputs of two sizes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Call:
    """The function takes these as they are, and the command takes the options as flags."""

    size: str
    """A few words for the table, as in "20,000 rows"."""
    arguments: tuple[object, ...] = ()
    options: Mapping[str, object] = field(default_factory=dict)
    flags: Mapping[str, object] | None = None
    """The command's options, where they are spelled otherwise."""


@dataclass(frozen=True)
class Job:
    command: str
    """As in "solve tiles"."""
    function: str
    """Below `gumption`, as in "solve.tiles"."""
    call: Callable[[Path, bool], Call]
    """Given an empty folder and whether it is to be large, it makes the input. Paths are absolute,
    values are those of JSON, and `out` is left to the default, since a call is made many times."""
