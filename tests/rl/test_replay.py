import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import Counter

from gumption.rl.collector import Choice, Collector, Rollout
from gumption.rl.replay import Priorities, Replay
from gumption.rl.task import open_task


def do_nothing(observations):
    return Choice(np.zeros(len(observations), int), np.zeros(len(observations), bool))


def sources():
    yield pytest.param(Counter(), id="instance")
    yield pytest.param(Counter, id="factory")
    for mode in gym.vector.AutoresetMode:
        yield pytest.param(
            gym.vector.SyncVectorEnv([Counter] * 2, autoreset_mode=mode), id=mode.name
        )


@pytest.mark.parametrize("source", list(sources()))
def test_no_transition_spans_a_reset_even_after_the_ring_wraps(source):
    collector = Collector(open_task(source), seeds=[0, 1])
    replay = Replay(capacity=7, n=1, gamma=0.9, priorities=None)
    for _ in range(10):
        replay.add(collector.collect(do_nothing, ticks=4))
    drawn = replay.sample((500,), np.random.default_rng(0)).transitions
    assert set(drawn.observation[:, 0]) == {0, 1, 2}
    assert np.array_equal(drawn.next_observation, drawn.observation + 1)
    assert drawn.discount == pytest.approx(0.9)
    assert {episode.length for episode in collector.episodes} == {3}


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
    reward, ending, explored = (np.array(column)[:, None] for column in zip(*steps, strict=True))
    time = np.arange(len(steps), dtype=np.float32)[:, None, None]
    whole = Rollout(
        observation=time,
        action=np.zeros_like(reward),
        explored=explored,
        reward=reward.astype(np.float32),
        next_observation=time + 0.5,
        terminated=ending == "terminated",
        ended=ending != "",
    )
    replay = Replay(capacity=100, n=n, gamma=0.5, priorities=None)
    for start in range(0, len(steps), chunk):
        replay.add(Rollout(*(part[start : start + chunk] for part in whole)))
    assert len(replay) == len(steps) - n + 1
    drawn = replay.sample((60,), np.random.default_rng(0)).transitions
    for index, start in enumerate(drawn.observation[:, 0].astype(int)):
        found = drawn.reward[index], drawn.discount[index], drawn.next_observation[index, 0] - 0.5
        assert found == pytest.approx(step_by_step(steps, start, n, 0.5))


def test_recency_favours_the_newest():
    replay = Replay(capacity=1000, n=1, gamma=1, priorities=None)
    replay.add(Collector(open_task(Counter), seeds=[0]).collect(do_nothing, ticks=1000))
    slots = replay.sample((20_000,), np.random.default_rng(0), recency=1).slots
    # An age is the square of a uniform number, so half fall in the newest quarter.
    assert (slots >= 750).mean() == pytest.approx(0.5, abs=0.02)


def test_priorities_do_not_drift_or_draw_an_empty_slot():
    random = np.random.default_rng(0)
    priorities = Priorities(capacity=8, exponent=1, correction=1)
    for _ in range(100):
        priorities.update(random.integers(3, size=1000), 10.0 ** random.uniform(-12, 12, 1000))
    priorities.update(np.arange(3), np.array([1.0, 1.0, 2.0]))
    slots, weights = priorities.draw(3, np.linspace(0, 1, 10_000))
    shares = np.bincount(slots, minlength=8) / len(slots)
    assert shares == pytest.approx([0.25, 0.25, 0.5, 0, 0, 0, 0, 0], abs=1e-3)
    # Full correction undoes the bias: each slot carries a third of the weight.
    assert np.bincount(slots, weights) / len(slots) == pytest.approx([1 / 3] * 3, abs=1e-3)
