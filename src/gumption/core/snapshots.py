"""The state of live objects as JSON and arrays, for checkpoints.

A class lists in `STATE` the attributes that change as it works. To restore it, build it as at
the start and put those back. Those that it lists in `ADDED` too may be absent from an older
checkpoint, and then stay as built. Only records of the kinds that the reader names are ever made.
"""

from collections.abc import Iterable, Mapping
from dataclasses import is_dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


def capture(live: Any) -> Any:
    if isinstance(live, np.random.Generator):
        return live.bit_generator.state
    if hasattr(live, "STATE"):
        return {name: capture(getattr(live, name)) for name in live.STATE}
    return live


def restore(live: Any, captured: Any) -> None:
    if isinstance(live, np.random.Generator):
        live.bit_generator.state = captured
        return
    for name in live.STATE:
        if name not in captured and name in getattr(live, "ADDED", ()):
            continue
        part = getattr(live, name)
        if isinstance(part, np.random.Generator) or hasattr(part, "STATE"):
            restore(part, captured[name])
        else:
            setattr(live, name, captured[name])


def pack(value: Any, arrays: dict[str, NDArray[Any]]) -> Any:
    """`value` as plain data, with its arrays moved into `arrays`."""
    match value:
        case np.ndarray():
            arrays[name := str(len(arrays))] = value
            return {"array": name}
        case np.generic():
            return value.item()
        case list([first, *_]) if _is_row(first):
            columns = [np.array(column) for column in zip(*value, strict=True)]
            return {"rows": type(first).__name__, "columns": pack(columns, arrays)}
        case list():
            return [pack(item, arrays) for item in value]
        case dict():
            return {"dict": {key: pack(item, arrays) for key, item in value.items()}}
        case _ if is_dataclass(value) or hasattr(value, "_asdict"):
            fields = vars(value) if is_dataclass(value) else value._asdict()
            return {"record": type(value).__name__, "fields": pack(fields, arrays)}
        case tuple():
            return {"tuple": pack(list(value), arrays)}
    return value


def unpack(packed: Any, arrays: Mapping[str, NDArray[Any]], kinds: Iterable[type]) -> Any:
    by_name = {kind.__name__: kind for kind in kinds}

    def build(part: Any) -> Any:
        match part:
            case {"array": name}:
                return arrays[name]
            case {"rows": kind, "columns": columns}:
                return list(
                    map(by_name[kind], *(column.tolist() for column in build(columns)), strict=True)
                )
            case list():
                return [build(item) for item in part]
            case {"dict": dict(items)}:
                return {key: build(item) for key, item in items.items()}
            case {"record": kind, "fields": fields}:
                return by_name[kind](**build(fields))
            case {"tuple": items}:
                return tuple(build(items))
        return part

    return build(packed)


def _is_row(value: object) -> bool:
    """A named tuple of numbers. A long list of them is far smaller as columns."""
    is_named = isinstance(value, tuple) and hasattr(value, "_fields")
    return is_named and all(isinstance(item, int | float) for item in value)  # type: ignore[attr-defined]
