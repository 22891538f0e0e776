from dataclasses import dataclass
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gumption import InputError
from gumption.core.settings import Count, Fraction, override, parse_alternatives, parse_assignments


@dataclass(frozen=True)
class Recipe:
    batch_size: Count = 8
    gamma: Fraction = 0.5
    hidden: tuple[Count, ...] = (4, 4)
    double: bool = True
    activation: tuple[Literal["relu", "tanh"], ...] = ("relu",)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("gamma=1", Recipe(gamma=1.0)),
        (" gamma = 1e-1 ", Recipe(gamma=0.1)),
        ("Batch-Size=1e3", Recipe(batch_size=1000)),
        ("hidden=32", Recipe(hidden=(32,))),
        ("hidden=32,16", Recipe(hidden=(32, 16))),
        ("hidden=[32, 16]", Recipe(hidden=(32, 16))),
        ("double=FALSE", Recipe(double=False)),
        ("activation=TanH, relu", Recipe(activation=("tanh", "relu"))),
        ("double=no", Recipe(double=False)),
    ],
)
def test_settings_are_read_as_people_type_them(typed, expected):
    assert override(Recipe(), parse_assignments([typed], "--set"), "setting") == expected


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("gamma", "KEY=VALUE"),
        ("gama=1", "Did you mean gamma"),
        ("gamma=1.5", "gamma is not valid"),
        ("gamma=nan", "gamma is not valid"),
        ("gamma=0,9", "gamma is not valid"),
        ("batch_size=2.5", "batch_size is not valid"),
        ("hidden=4,0", "hidden is not valid"),
    ],
)
def test_a_bad_setting_is_named(typed, message):
    with pytest.raises(InputError, match=message):
        override(Recipe(), parse_assignments([typed], "--set"), "setting")


def test_alternatives_split_outside_brackets():
    parsed = parse_alternatives(["hidden=32, (64,64),[8, 8]", "memory=none,gru"], "--vary")
    assert parsed == {"hidden": [32, (64, 64), [8, 8]], "memory": [None, "gru"]}


def test_a_value_is_never_run():
    code = "__import__('os').getcwd()"
    assert parse_assignments([f"x={code}"], "--set") == {"x": code}


@given(st.none() | st.booleans() | st.integers() | st.text() | st.lists(st.floats(-1e9, 1e9)))
def test_any_literal_survives_the_command_line(value):
    assert parse_assignments([f"x={value!r}"], "--set") == {"x": value}
