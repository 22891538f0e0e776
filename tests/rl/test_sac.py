import numpy as np
import pytest
from scipy import stats

from gumption import InputError, train
from gumption.rl.algorithms import critics, sac
from gumption.rl.distributions import Gaussian

from toys import ACTIONS, Aim


def test_the_density_is_the_slope_of_the_squashed_distribution():
    mean, std, noise = 0.3, 0.8, np.linspace(-2, 2, 9)[:, None]
    action, log_density = sac.squashed(Gaussian(np.array([[mean]]), np.log([[std]])), noise)
    at, step = np.float64(action[:, 0]), 1e-6
    below, above = (stats.norm.cdf(np.arctanh(at + side), mean, std) for side in (-step, step))
    assert np.exp(log_density) == pytest.approx((above - below) / (2 * step), rel=1e-3)


def test_the_target_takes_the_lower_twin():
    twins = [np.array([4.0, 9]), np.array([6.0, 7])]
    targets = critics.cautious_target(
        np.array([1.0, 1]), np.array([0.5, 1]), twins, np.array([2.0, 0])
    )
    assert targets.tolist() == [1 + 0.5 * (4 + 2), 1 + 7]


def test_the_temperature_steers_the_entropy_to_its_target():
    result = train(
        Aim(ACTIONS["sac"]), steps=20_000, entropy_start=-1.5, entropy_end=-1.5, report=False
    )
    entropies = [row["entropy"] for row in result.history.measures[-10:]]
    assert np.mean(entropies) == pytest.approx(-1.5, abs=0.2)


def test_settings_that_clash_are_named():
    with pytest.raises(InputError, match="multiple of actor_every"):
        train(Aim(ACTIONS["sac"]), updates=5)
