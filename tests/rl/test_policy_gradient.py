import numpy as np
import pytest
from scipy import stats

from gumption import InputError, train
from gumption.rl.algorithms.policy_gradient import clipped_objective
from gumption.rl.algorithms.traces import lambda_returns
from gumption.rl.distributions import Gaussian, categorical
from gumption.rl.experience import Lesson
from gumption.rl.transitions import Transitions

from toys import DIAL, TWO, Aim, Recall, weights


def returns(rewards, discounts, continues, next_values, trace_decay):
    transitions = Transitions(None, None, np.float32(rewards), np.float32(discounts), None)
    lesson = Lesson(transitions, None, np.array(continues, bool)[:, None], None, None)
    return lambda_returns(lesson, np.float32(next_values), trace_decay).tolist()


@pytest.mark.parametrize(("final_value", "expected"), [(0, [2, 1, 100]), (7, [9, 8, 100])])
def test_an_advantage_stops_at_a_truncation(final_value, expected):
    assert returns([1, 1, 100], [1, 1, 1], [1, 0, 1], [0, final_value, 0], 1.0) == expected


def test_lambda_blends_the_next_value_with_the_next_return():
    # The second return is 2 + 0.5 * 8 = 6, and the first 1 + 0.5 * (0.75 * 10 + 0.25 * 6).
    assert returns([1, 2], [0.5, 0.5], [1, 1], [10, 8], 0.25) == [5.5, 6]


def test_the_clip_limits_credit_and_not_blame():
    ratios, advantages = np.array([2, 2, 0.5, 0.5]), np.array([1, -1, 1, -1])
    assert clipped_objective(ratios, advantages, 0.25).tolist() == [1.25, -2, 0.5, -0.75]


def test_distributions_match_scipys():
    normal, action = Gaussian(np.array([[0.5, -1]]), np.log([[2, 0.1]])), np.array([[0.0, -0.9]])
    oracle = stats.norm([0.5, -1], [2, 0.1])
    assert normal.log_probability(action) == pytest.approx(oracle.logpdf(action).sum())
    assert normal.entropy() == pytest.approx(oracle.entropy().sum())

    chances = np.array([0.2, 0.5, 0.3])
    die = categorical(np.tile(np.log(chances) + 7, (20_000, 1, 1)))
    rolls = die.sample(np.random.default_rng(0).gumbel(size=(20_000, 1, 3)))
    assert np.bincount(rolls[:, 0]) / 20_000 == pytest.approx(chances, abs=0.01)
    assert np.exp(die.log_probability(rolls)) == pytest.approx(chances[rolls[:, 0]])
    assert die.entropy() == pytest.approx(stats.entropy(chances))


def test_a_rollout_that_leaves_a_minibatch_of_one_stays_finite():
    agent = train(Aim, "ppo", steps=650, envs=1, train_every=65, batch_size=64, report=False).agent
    assert all(np.isfinite(weight).all() for weight in weights(agent))


def test_with_memory_the_ratio_is_one_until_the_weights_move():
    frozen = {"learning_rate": 1e-12, "normalise": False, "memory": "lstm", "memory_span": 2}
    result = train(Recall(delay=4), "ppo", steps=2000, report=False, **frozen)
    assert [row["ratio"] for row in result.history.measures] == pytest.approx([1] * 7, abs=1e-6)


@pytest.mark.parametrize(
    ("algo", "actions", "settings"),
    [
        ("a2c", TWO, {"critic": "q", "train_every": 8}),
        ("a2c", DIAL, {"critic": "q"}),
        ("ppo", DIAL, {}),
        ("reinforce", DIAL, {}),
    ],
)
def test_variants_learn(algo, actions, settings):
    assert train(Aim(actions), algo, steps=15_000, report=False, **settings).score.mean > 0.85


def test_reinforce_learns_with_no_baseline_and_so_has_no_values():
    result = train(Aim, "reinforce", steps=20_000, baseline=False, report=False)
    assert result.score.mean == 1
    with pytest.raises(InputError, match="no baseline"):
        result.agent.value([0])
