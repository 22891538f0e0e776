"""What `--algo` names."""

from collections.abc import Collection

from gumption.core.errors import unknown_name


def chosen(given: str, valid: Collection[str], kind: str = "algorithm") -> list[str]:
    """Each name in a list with commas, once. Case, spaces and hyphens do not matter."""
    return list(dict.fromkeys(one_of(name, valid, kind) for name in given.split(",")))


def one_of(given: str, valid: Collection[str], kind: str) -> str:
    name = "".join(filter(str.isalnum, str(given).lower()))
    if name not in valid:
        raise unknown_name(kind, str(given).strip(), valid)
    return name
