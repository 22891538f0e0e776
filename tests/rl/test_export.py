from functools import reduce
from operator import getitem

import jax
import numpy as np
import onnxruntime
import pytest
from gymnasium.spaces import Box, Discrete, MultiBinary, MultiDiscrete

from gumption import InputError, export, train
from gumption.rl import learner
from gumption.rl.algorithms.interface import Feedback

from toys import DIAL, Aim, Doors, Nested, Recall, Spot


def shaken(program, state, *_):
    """Stands in for learning, which would compile for each network. Any weights will do."""
    random = np.random.default_rng(0)
    noisy = jax.tree.map(lambda x: x + random.normal(0, 0.02, x.shape).astype(x.dtype), state)
    return noisy, Feedback({"loss": 0.0})


@pytest.mark.parametrize(
    ("env", "algo", "settings"),
    [
        (Aim(Discrete(2, start=-7), offset=1000), "dqn", {}),
        (Aim(Box(np.float32([0, -500]), np.float32([1, 100]))), "sac", {}),
        (Aim(MultiDiscrete([2, 4], start=[-1, 3])), "ppo", {"activation": "leaky_relu,step"}),
        (Aim(MultiBinary(3)), "ppo", {}),
        (Doors(), "ppo", {}),
        (Recall(DIAL), "ppo", {"memory": "lstm", "memory_span": 2}),
        (Recall(DIAL), "ppo", {"frames": 3}),
        (Spot(DIAL), "ppo", {}),
        (Nested(DIAL), "ppo", {"pooling": True}),
    ],
)
def test_onnxruntime_gives_the_same_actions(env, algo, settings, monkeypatch):
    monkeypatch.setattr(learner, "_update", shaken)
    result = train(env, algo, steps=1500, settings=settings, report=False)
    agent, exported = result.agent, export(result.run, "agent.onnx")
    session = onnxruntime.InferenceSession("agent.onnx")
    shapes = {given.name: given.shape for given in session.get_inputs()}
    assert list(shapes) == list(exported.inputs)

    env.observation_space.seed(0)
    feed = {"memory": np.zeros((2, shapes["memory"][1]), np.float32)} if "memory" in shapes else {}
    for turn in range(20):
        observation = env.observation_space.sample()
        mask = np.arange(3) != turn % 3 if "action_mask" in shapes else None
        for path, space in agent.codec.parts:
            name = ".".join(map(str, ("observation", *path)))
            feed[name] = np.array([reduce(getitem, path, observation)] * 2, space.dtype)
        feed |= {} if mask is None else {"action_mask": np.array([mask] * 2)}
        actions, *memory = session.run(None, feed)
        feed |= {"memory": memory[0]} if memory else {}
        assert actions[1] in env.action_space
        np.testing.assert_allclose(actions[1], agent.act(observation, mask), rtol=1e-3, atol=1e-3)


def test_a_slip_cannot_overwrite_another_kind_of_file():
    with pytest.raises(InputError, match=r"ends in \.onnx"):
        export("run", "run/run.json")
