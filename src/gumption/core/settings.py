"""Frozen dataclasses, filled from what users type or store. Errors name the field."""

import ast
import dataclasses
import fractions
import functools
import math
import re
import textwrap
from collections.abc import Hashable, Iterable, Iterator, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Annotated, Any, TypeGuard, cast

from annotated_types import Ge, Gt, Interval

from gumption.core.errors import InputError, unknown_name
from gumption.core.files import read_text, write_whole

Count = Annotated[int, Ge(1)]
Natural = Annotated[int, Ge(0)]
Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Fraction = Annotated[float, Interval(ge=0, le=1)]


def parse_assignments(assignments: Iterable[str], option: str) -> dict[str, Any]:
    """Read each KEY=VALUE. A value is a Python literal, true, false, none, or else text."""
    return {key: _literal(text) for key, text in _split(assignments, option)}


def parse_alternatives(assignments: Iterable[str], option: str) -> dict[str, list[Any]]:
    """Read each KEY=VALUE,VALUE,… A comma inside brackets belongs to its value."""
    outside_brackets = re.compile(r",(?![^\[(]*[\])])")
    return {
        key: [_literal(part.strip()) for part in outside_brackets.split(text)]
        for key, text in _split(assignments, option)
    }


def _split(assignments: Iterable[str], option: str) -> Iterator[tuple[str, str]]:
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not key or not equals:
            raise InputError(f"{option} takes KEY=VALUE, but was given {assignment!r}.")
        yield key, text


def _literal(text: str) -> Any:
    is_keyword = text.lower() in ("true", "false", "none")
    try:
        return ast.literal_eval(text.capitalize() if is_keyword else text)
    except ValueError, SyntaxError, TypeError:
        return text


def read_toml(file: str | Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(read_text(Path(file), most_megabytes=1))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{file} is not valid TOML: {error}.") from None


def write_toml(file: Path, content: Mapping[str, Any], comment: str) -> None:
    """TOML has no None, so that is written as "none"."""
    import tomli_w

    def spelled(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: spelled(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(spelled, value))
        return "none" if value is None else value

    heading = textwrap.fill(comment, 100, initial_indent="# ", subsequent_indent="# ")
    write_whole(file, f"{heading}\n{tomli_w.dumps(spelled(content))}")


def check_at_least(**limits: tuple[object, int]) -> None:
    """Each keyword names a whole-number option, and gives its value (or None) and its least."""
    for name, (value, least) in limits.items():
        if value is not None and not (isinstance(value, Integral) and int(value) >= least):
            flag = f"--{name.replace('_', '-')}"
            raise InputError(f"{flag} must be a whole number of at least {least}, not {value!r}.")


def check_seconds(seconds: object) -> None:
    if seconds is not None and not (is_finite(seconds) and float(seconds) > 0):
        raise InputError(f"--seconds must be a number above 0, not {seconds!r}.")


def exact_share(given: object, option: str) -> fractions.Fraction:
    """A number as it was typed, or a percentage, so that 0.28 of 25 is 7 and not a little more."""
    text = str(given).strip().replace(",", ".")
    if not re.fullmatch(
        r"(\d{1,20}\.?\d{0,20}|\.\d{1,20})(e-?\d\d?)? ?%?|\d{1,20}/[1-9]\d{0,20}", text
    ):
        raise InputError(f"{option} takes a number such as 0.05 or 5%, not {given!r:.40}.")
    return fractions.Fraction(text.rstrip("% ")) / (100 if text.endswith("%") else 1)


def is_finite(value: object) -> TypeGuard[float]:
    return isinstance(value, Real) and math.isfinite(value)


def validated[Record](kind: type[Record], values: object, source: str) -> Record:
    """Build `kind` from plain values, checking the types and bounds that it declares."""
    import pydantic  # A tenth of a second, which a run on the defaults never pays.

    try:
        return cast(Record, _adapter(cast(Hashable, kind)).validate_python([values])[0])
    except pydantic.ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(part for part in fault["loc"] if isinstance(part, str)) or "the content"
        given = "" if isinstance(fault["input"], dict) else f" (got {fault['input']!r:.60})"
        raise InputError(f"{source}: {field} is not valid. {fault['msg']}{given}.") from None


@functools.cache
def _adapter(kind: Any) -> Any:
    """Inside a tuple, a dataclass takes this configuration; on its own, pydantic refuses one."""
    import pydantic

    return pydantic.TypeAdapter(tuple[kind], config=pydantic.ConfigDict(allow_inf_nan=False))


def _as_meant(value: object, *, is_sequence: bool) -> object:
    """Words match in any case, and a list needs no brackets or quotes."""
    if isinstance(value, str):
        words = [word.strip(" '\"") for word in value.lower().strip("[]()").split(",")]
        return words if is_sequence else None if words == ["none"] else value.lower()
    return (value,) if is_sequence and not isinstance(value, tuple | list) else value


def override[Record](defaults: Record, changes: Mapping[str, object], kind: str) -> Record:
    """A copy of the dataclass `defaults` with `changes` checked and applied."""
    if not changes:
        return defaults
    values: dict[str, object] = dataclasses.asdict(defaults)  # type: ignore[call-overload]
    for name, value in changes.items():
        field = name.replace("-", "_").lower()
        if field not in values:
            raise unknown_name(kind, name, values)
        values[field] = _as_meant(value, is_sequence=isinstance(values[field], tuple))
    return validated(type(defaults), values, f"Bad {kind}")
