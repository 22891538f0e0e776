import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gumption.rl.algorithms import dqn
from gumption.rl.collector import Rollout
from gumption.rl.defaults import settings_for
from gumption.rl.engine import Engine
from gumption.rl.replay import Priorities, Replay
from gumption.rl.task import open_task
from gumption.rl.transitions import to_the_end

from toys import Counter


def sources():
    yield pytest.param(Counter(), id="instance")
    yield pytest.param(Counter, id="factory")
    for mode in gym.vector.AutoresetMode:
        vector = gym.vector.SyncVectorEnv([Counter] * 2, autoreset_mode=mode)
        yield pytest.param(vector, id=mode.name)


def batches(source, **changes):
    """What the learner is given in each round, long after the stores have wrapped round."""
    task = open_task(source)
    small = {"envs": 2, "train_every": 8, "warmup": 0, "n_step": 1, "updates": 4, "gamma": 0.9}
    engine = Engine(task, dqn, settings_for(task, "dqn", small | changes), seed=0)
    for _ in range(60):
        engine.advance(8)
        yield engine.batch.transitions
    assert {episode.length for episode in engine.collector.episodes} == {3}


@pytest.mark.parametrize("source", list(sources()))
def test_no_transition_spans_a_reset_even_after_the_ring_wraps(source):
    for drawn in batches(source, buffer_size=7):
        assert set(drawn.observation.rows.ravel()) <= {0, 1, 2}
        assert np.array_equal(drawn.next_observation.rows, drawn.observation.rows + 1)
        assert drawn.discount == pytest.approx(0.9)


@pytest.mark.parametrize("prioritised", [False, True])
def test_a_stack_of_frames_never_reaches_into_another_episode(prioritised):
    stacks = {
        (False, False, True): [0, 0, 0],
        (False, True, True): [0, 0, 1],
        (True,) * 3: [0, 1, 2],
    }
    for drawn in batches(Counter, buffer_size=150, frames=3, recency=0, prioritised=prioritised):
        rows, real, _ = drawn.observation
        for stack, flags in zip(rows.reshape(-1, 3), real.reshape(-1, 3), strict=True):
            assert stack.tolist() == stacks[tuple(flags)]


def rollout(reward, ending, explored):
    time = np.arange(len(reward))[:, None]
    return Rollout(
        observation=time,
        action=np.zeros_like(time),
        explored=explored,
        log_probability=np.zeros_like(time),
        reward=reward.astype(np.float32),
        next_observation=time + 100,
        terminated=ending == "terminated",
        ended=ending != "",
    )


@pytest.mark.parametrize(("ending", "left"), [("terminated", 0), ("truncated", 1)])
def test_a_whole_episodes_returns(ending, left):
    whole = rollout(np.array([[1], [2], [4]]), np.array([[""], [""], [ending]]), np.zeros((3, 1)))
    steps = to_the_end(Rollout(*(part[:, 0] for part in whole)), gamma=0.5)
    assert steps.reward.tolist() == [3, 4, 4]
    assert steps.discount.tolist() == [left / 8, left / 4, left / 2]
    assert steps.next_observation.tolist() == [102] * 3


def step_by_step(steps, start, n, gamma):
    """The reward, the discount and the index of the last step, from the definition."""
    total = 0.0
    for ahead in range(n):
        reward, ending, _ = steps[start + ahead]
        total += gamma**ahead * reward
        if ending or ahead == n - 1 or steps[start + ahead + 1][2]:
            return total, 0 if ending == "terminated" else gamma ** (ahead + 1), start + ahead
    raise AssertionError


a_step = st.tuples(
    st.integers(-9, 9), st.sampled_from(["", "", "", "terminated", "truncated"]), st.booleans()
)


@given(st.lists(a_step, min_size=6, max_size=30), st.integers(1, 6), st.integers(1, 8))
def test_n_step_returns_match_the_definition_however_steps_arrive(steps, n, chunk):
    whole = rollout(*(np.array(column)[:, None] for column in zip(*steps, strict=True)))
    replay = Replay(capacity=100, n=n, gamma=0.5, priorities=None)
    for start in range(0, len(steps), chunk):
        replay.add(Rollout(*(part[start : start + chunk] for part in whole)))
    assert len(replay) == len(steps) - n + 1
    drawn = replay.sample((60,), np.random.default_rng(0)).transitions
    for index, start in enumerate(drawn.observation):
        found = drawn.reward[index], drawn.discount[index], drawn.next_observation[index] - 100
        assert found == pytest.approx(step_by_step(steps, start, n, 0.5))


def test_recency_favours_the_newest():
    replay = Replay(capacity=1000, n=1, gamma=1, priorities=None)
    replay.add(rollout(np.zeros((1000, 1)), np.full((1000, 1), ""), np.zeros((1000, 1), bool)))
    slots = replay.sample((20_000,), np.random.default_rng(0), recency=1).ids
    # An age is the square of a uniform number, so half fall in the newest quarter.
    assert (slots >= 750).mean() == pytest.approx(0.5, abs=0.02)


def test_priorities_do_not_drift_or_draw_an_empty_slot():
    random = np.random.default_rng(0)
    priorities = Priorities(capacity=8, exponent=1, correction=1)
    priorities.admit(3)
    for _ in range(100):
        priorities.update(random.integers(3, size=1000), 10.0 ** random.uniform(-12, 12, 1000))
    priorities.update(np.arange(3), np.array([1.0, 1.0, 2.0]))
    slots, weights = priorities.draw(0, np.linspace(0, 1, 10_000))
    shares = np.bincount(slots, minlength=8) / len(slots)
    assert shares == pytest.approx([0.25, 0.25, 0.5, 0, 0, 0, 0, 0], abs=1e-3)
    # Full correction undoes the bias: each slot carries a third of the weight.
    assert np.bincount(slots, weights) / len(slots) == pytest.approx([1 / 3] * 3, abs=1e-3)
