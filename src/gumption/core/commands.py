"""The command that repeats a run, and the name of its input."""

import shlex
from collections.abc import Mapping
from pathlib import Path


def name_of(source: object, otherwise: str) -> str:
    """For a run's folder and its title."""
    return Path(source).stem if isinstance(source, str | Path) else otherwise


def command_line(verb: str, *arguments: object, **options: object) -> str:
    """None and False are left out, a list repeats its flag, and a mapping gives KEY=VALUE.

    An argument that only Python can hold is shown as FILE.
    """
    words = ["gumption", *verb.split()]
    words += [str(each) if isinstance(each, str | Path) else "FILE" for each in arguments]
    for name, value in options.items():
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, Mapping):
            value = [f"{key}={item}" for key, item in value.items()]
        for each in value if isinstance(value, list) else [value]:
            if each is not None and each is not False:
                words.append(flag if each is True else f"{flag}={each}")
    return shlex.join(words)
