"""Imports that wait until they are needed, so that a command loads only what it uses."""

import importlib
import sys
from collections.abc import Callable
from typing import Any


def lazy_attributes(package: str, **homes: str) -> Callable[[str], object]:
    """A module's `__getattr__`. A name whose home is its own name is a subpackage."""

    def attribute(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = importlib.import_module(f"{package}.{homes[name]}")
        return module if homes[name] == name else getattr(module, name)

    return attribute


def when_imported(module: str, action: Callable[[], object]) -> None:
    """Act now if `module` is loaded, or as soon as it is. wrapt would add 50 ms to start-up."""

    class Finder:
        def find_spec(self, name: str, *_: object) -> Any:
            if name != module:
                return None
            later = (
                each for each in sys.meta_path if each is not self and hasattr(each, "find_spec")
            )
            spec: Any = next(filter(None, (finder.find_spec(name, None) for finder in later)), None)
            if spec:
                execute = spec.loader.exec_module
                spec.loader.exec_module = lambda loaded: (execute(loaded), action())
            return spec

    if module in sys.modules:
        action()
    else:
        sys.meta_path.insert(0, Finder())
