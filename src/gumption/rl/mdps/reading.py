"""Transition tables: Gymnasium's `P`, or rows in a file or a DataFrame."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gumption.core.errors import InputError
from gumption.rl.mdps.mdp import Mdp, from_outcomes

MAX_PAIRS = 50_000_000

_LARGEST_REWARD = 1e100  # Sums of more could overflow.
_SLACK = 0.0101  # Three times 0.33 will do.
_COLUMNS = {
    "state": ("state", "s", "from"),
    "action": ("action", "a"),
    "next_state": ("next state", "nextstate", "next", "s'", "s2", "to"),
}
_YES, _NO = ("true", "yes", "y", "1"), ("false", "no", "n", "0", "")


class Named(NamedTuple):
    mdp: Mdp
    states: list[Any]
    actions: list[Any]


def read_transitions(source: Any, hints: Mapping[str, object] | None) -> Named:
    if isinstance(source, Mapping | list):
        return _of_nested(source, "P", (), ())
    return _of_table(source, hints)


def from_gymnasium(table: Any, name: str, states: Sequence[int], actions: Sequence[int]) -> Mdp:
    named = _of_nested(table, name, states, actions)
    if strays := [*named.states[len(states) :], *named.actions[len(actions) :]]:
        raise InputError(f"{name} has {strays[0]!r:.60}, which is not in the environment's spaces.")
    return named.mdp


def _of_nested(table: Any, name: str, states: Iterable[Any], actions: Iterable[Any]) -> Named:
    """`table[state][action]` lists (probability, next state, reward, terminated)."""

    def items(level: Any) -> Any:
        return level.items() if isinstance(level, Mapping) else enumerate(level)

    try:
        rows = [
            (state, action, following, float(chance), float(reward), bool(ends and ends[0]))
            for state, choices in items(table)
            for action, outcomes in items(choices)
            for chance, following, reward, *ends in outcomes
        ]
        columns = list(zip(*rows, strict=True))
        return _named(
            columns, lambda row: f"{name}[{rows[row][0]!r}][{rows[row][1]!r}]", states, actions
        )
    except InputError:
        raise
    except TypeError, ValueError:
        raise InputError(
            f"{name}[state][action] must list (probability, next state, reward, terminated)."
        ) from None


def _of_table(source: Any, hints: Mapping[str, object] | None) -> Named:
    from gumption.core.tables import read_table

    table = read_table(source, hints)
    names = {meaning: table.find(*spellings) for meaning, spellings in _COLUMNS.items()}
    chance, reward = table.find("probability", "prob", "p"), table.find("reward", "r")
    ends = table.find("terminated", "done", "terminal")
    if unknown := set(table.names) - {*names.values(), chance, reward, ends}:
        missing = [
            meaning for meaning, name in {**names, "probability": chance}.items() if not name
        ]
        if missing:
            raise InputError(f"{table.source} has {min(unknown)!r}, but no column {missing[0]}.")
    if not (reward and all(names.values())):
        raise InputError(
            f"{table.source} needs the columns state, action, next_state and reward, "
            "and can have probability and terminated."
        )
    state, action, following = map(str, names.values())
    (states, followers), [actions] = table.identifiers(state, following), table.identifiers(action)
    labels = [list(map(str, column)) for column in (states, actions, followers)]
    flags = [str(cell).lower() for cell in table.cells(ends)] if ends else [""] * len(table)
    for row, cells in enumerate(zip(*labels, flags, strict=True)):
        if not all(cells[:3]) or cells[3] not in _YES + _NO:
            raise InputError(
                f"{table.where(row)}: a name is blank, or terminated is not true or false."
            )
    chances = table.numbers(chance) if chance else np.ones(len(table))
    columns = [*labels, chances, table.numbers(reward), [flag in _YES for flag in flags]]
    return _named(columns, table.where, (), ())


def _named(
    columns: Sequence[Any],
    where: Callable[[int], str],
    states: Iterable[Any],
    actions: Iterable[Any],
) -> Named:
    state, action, following, chance, reward, ends = columns
    state_numbers, action_numbers = (
        _numbers(*states, *state, *following),
        _numbers(*actions, *action),
    )
    shape = len(state_numbers), len(action_numbers)
    if shape[0] * shape[1] > MAX_PAIRS:
        raise InputError(
            f"There are {shape[0] * shape[1]:,} states and actions; the limit is {MAX_PAIRS:,}."
        )
    state, following = ([state_numbers[each] for each in column] for column in (state, following))
    action, chance = [action_numbers[each] for each in action], np.asarray(chance, float)
    pairs = np.multiply(state, shape[1]) + action
    totals = np.bincount(pairs, chance)[pairs]
    if (unfit := ~((chance >= 0) & (np.abs(reward) <= _LARGEST_REWARD))).any():
        raise InputError(
            f"{where(int(unfit.argmax()))}: a probability is negative, or a reward is not a "
            f"number within ±{_LARGEST_REWARD:g}."
        )
    if (unfit := ~(np.abs(totals - 1) <= _SLACK)).any():
        row = int(unfit.argmax())
        raise InputError(
            f"{where(row)}: this action's probabilities add up to {totals[row]:g}, not 1."
        )
    mdp = from_outcomes(shape, state, action, chance / totals, following, reward, ends)
    return Named(mdp, list(state_numbers), list(action_numbers))


def _numbers(*labels: Hashable) -> dict[Hashable, int]:
    return {label: number for number, label in enumerate(dict.fromkeys(labels))}
