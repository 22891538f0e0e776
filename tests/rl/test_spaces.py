import json

import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Text, Tuple
from hypothesis import given
from hypothesis import strategies as st

from gumption import InputError
from gumption.rl import spaces

leaves = st.sampled_from(
    [
        Box(-np.inf, np.inf, (2, 3)),
        Box(0, 9, (), np.int64),
        Discrete(3, start=-1),
        MultiDiscrete([2, 3]),
        MultiBinary(4),
    ]
)
nested = st.recursive(
    leaves,
    lambda part: (
        st.lists(part, min_size=1, max_size=3).map(Tuple)
        | st.dictionaries(st.sampled_from("zab"), part, min_size=1).map(
            lambda d: Dict(list(d.items()))
        )
    ),
    max_leaves=5,
)


@given(nested)
def test_a_stored_space_encodes_as_the_original_does(space):
    rebuilt = spaces.rebuild(json.loads(json.dumps(spaces.describe(space))))
    space.seed(0)
    observation = space.sample()
    vector = spaces.observation_encoder(space)(observation)
    assert rebuilt == space
    assert np.array_equal(spaces.observation_encoder(rebuilt)(observation), vector)
    assert len(vector) == len(spaces.measured_features(space))


@given(st.floats(-1e6, 1e6), st.floats(0, 1e6), st.floats(-1, 1), st.sampled_from(["f4", "f8"]))
def test_actions_stay_inside_any_finite_bounds(low, width, unit, dtype):
    space = Box(np.full(1, low, dtype), np.full(1, low + width, dtype), dtype=np.dtype(dtype).type)
    [action] = spaces.action_decoder(space)(np.float32([[unit]]))
    assert action in space


def test_a_category_outside_its_space_is_refused():
    with pytest.raises(ValueError, match="not in Discrete"):
        spaces.observation_encoder(Discrete(3))(-1)


@pytest.mark.parametrize(
    ("observations", "actions", "message"),
    [
        (Text(5), Discrete(2), "Text.* is not supported"),
        (Discrete(2), Box(-np.inf, 1, (1,)), "finite bounds"),
        (Discrete(2), Text(5), "action space"),
        (Box(0, 1, (5000,)), Discrete(2), "5,000 numbers"),
    ],
)
def test_an_unsupported_space_is_named(observations, actions, message):
    with pytest.raises(InputError, match=message):
        spaces.check_supported(observations, actions)
