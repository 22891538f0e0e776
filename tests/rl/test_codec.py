import json

import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Text, Tuple, flatten
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gumption import InputError
from gumption.rl import spaces
from gumption.rl.codec import Codec
from gumption.rl.distributions import random_actions

from toys import TWO

DISCRETE = [Discrete(3, start=-1), MultiDiscrete([[2, 3]], start=[[0, 7]]), MultiBinary(4)]
PICTURE = Box(0, 255, (32, 32), np.uint8)


def containers(part):
    keyed = st.dictionaries(st.sampled_from("zab"), part, min_size=1)
    return st.lists(part, min_size=1, max_size=3).map(Tuple) | keyed.map(
        lambda d: Dict([*d.items()])
    )


simple = st.sampled_from([Box(-np.inf, np.inf, (2, 3)), Box(0, 9, (), np.int64), *DISCRETE])


def encode(space, observation):
    return Codec(space, TWO, masked=False).encode([observation], [])[0]


@given(st.recursive(simple, containers, max_leaves=5))
def test_a_stored_space_encodes_as_gymnasium_flattens(space):
    rebuilt = spaces.rebuild(json.loads(json.dumps(spaces.describe(space))))
    space.seed(0)
    observation = space.sample()
    assert rebuilt == space
    assert encode(rebuilt, observation) == pytest.approx(flatten(space, observation))


def test_a_picture_shrinks_as_pillow_would_shrink_it():
    space = Box(0, 255, (210, 160, 3), np.uint8, seed=0)
    frame = space.sample()
    oracle = np.asarray(Image.fromarray(frame).convert("L").reduce((2, 3)), int)
    row = encode(space, frame)
    assert row.dtype == np.uint8
    assert np.abs(row.reshape(70, 80) - oracle).max() <= 1


def test_channels_first_or_last_and_floats_or_bytes_give_one_picture():
    planes = np.random.default_rng(0).integers(256, size=(2, 40, 50), dtype=np.uint8)
    last = encode(Box(0, 1, (40, 50, 2)), planes.transpose(1, 2, 0) / 255)
    assert last.tolist() == encode(Box(0, 255, planes.shape, np.uint8), planes).tolist()
    assert last.tolist() == planes.ravel().tolist()


@given(st.floats(-1e6, 1e6), st.floats(0, 1e6), st.floats(-3, 3), st.sampled_from(["f4", "f8"]))
def test_actions_stay_inside_any_finite_bounds(low, width, unit, dtype):
    space = Box(np.full(1, low, dtype), np.full(1, low + width, dtype), dtype=np.dtype(dtype).type)
    assert Codec(TWO, space, masked=False).decode(np.float32([[unit]]))[0] in space


@pytest.mark.parametrize("space", DISCRETE)
def test_every_discrete_action_can_be_reached_and_no_other(space):
    codec = Codec(TWO, space, masked=False)
    actions = codec.decode(random_actions(codec.layout, 500, None, np.random.default_rng(0)))
    assert all(action in space for action in actions)
    assert len(np.unique(actions, axis=0)) == np.prod(codec.layout.choices)


@pytest.mark.parametrize("mask", [[0, 1, 1, 0, 0], (np.int8([0, 1]), np.int8([1, 0, 0]))])
def test_a_mask_for_several_choices_comes_joined_or_in_parts(mask):
    codec = Codec(TWO, MultiDiscrete([2, 3]), masked=True)
    allowed = codec.layout.allowed(codec.encode([0] * 20, [mask] * 20))
    assert (
        random_actions(codec.layout, 20, allowed, np.random.default_rng(0)).tolist()
        == [[1, 0]] * 20
    )


@pytest.mark.parametrize("stray", [-1, 3, 0.5, "a"])
def test_a_category_outside_its_space_is_refused(stray):
    with pytest.raises(ValueError, match=r"Discrete\(3\)"):
        encode(Discrete(3), stray)


@pytest.mark.parametrize(
    ("observations", "actions", "message"),
    [
        (Text(5), TWO, "Text.* is not supported"),
        (TWO, Box(-np.inf, 1, (1,)), "finite bounds"),
        (TWO, Text(5), "action space"),
        (Discrete(10**9), TWO, "1,000,000,000 numbers"),
        (TWO, Discrete(10**9), "1,000,000,000 actions"),
        (Tuple([PICTURE, PICTURE]), TWO, "one picture"),
    ],
)
def test_an_unsupported_space_is_named(observations, actions, message):
    with pytest.raises(InputError, match=message):
        Codec(observations, actions, masked=False)
