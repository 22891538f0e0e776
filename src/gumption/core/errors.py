"""Faults that the user can mend. Anything else that is raised is a fault of ours."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType

_EXTRAS = {
    "atari": "ale-py",
    "cluster": "dask[distributed]",
    "onnx": "ndonnx",
    "tensorboard": "tensorboardX",
    "vision": "opencv-contrib-python-headless",
}
"""What each installs, for those who have a wheel or a git URL and so no folder."""


class GumptionError(Exception):
    """The message names the cause and the mend. The command line exits with 2."""


class InputError(GumptionError, ValueError):
    """An option, a setting or a file is wrong."""


class StorageError(GumptionError, OSError):
    """A file could not be written."""


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> InputError:
    """An error that offers the nearest valid names, or all of them where they are few."""
    by_folded = {candidate.casefold(): candidate for candidate in valid}
    few = len(by_folded) <= 30
    close = difflib.get_close_matches(name.casefold(), by_folded, cutoff=0.6 if few else 0.0)
    if close:
        hint = f"Did you mean {' or '.join(by_folded[match] for match in close)}?"
    else:
        hint = f"Choose from {', '.join(sorted(by_folded.values()))}."
    return InputError(f"There is no {kind} called {name!r}. {hint}")


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f'{purpose} needs an extra. In Gumption\'s folder, run: pip install ".[{extra}]"\n'
            f'Or, from anywhere: pip install "{_EXTRAS[extra]}"'
        ) from None
