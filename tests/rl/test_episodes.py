import numpy as np
import pytest

from gumption.core.workers import Workers
from gumption.nets.design import Design
from gumption.nets.network import InputShape, initialise
from gumption.rl.agent import Policy
from gumption.rl.episodes import play
from gumption.rl.seeds import EpisodeSeeds, Purpose
from gumption.rl.task import open_task

from toys import ConstantReward


class ShortOrLong(ConstantReward):
    def reset(self, *, seed=None, options=None):
        self.limit = 10 if seed % 2 else 1
        return super().reset(seed=seed)


def returns(env, seeds):
    task = open_task(env)
    actor = initialise(Design(), InputShape(1), 2, np.random.default_rng(0))
    return [episode.total_reward for episode in play(task, Policy(actor), seeds, Workers(1))]


def test_short_episodes_count_no_more_than_long_ones():
    assert np.mean(returns(ShortOrLong(1), range(10))) == 5.5


@pytest.mark.parametrize(("limit", "played"), [(np.inf, 1000), (3000, 3000)])
def test_only_an_endless_episode_is_capped(limit, played):
    assert returns(ConstantReward(limit), [0]) == [played]


def test_no_seed_serves_two_purposes():
    streams = [
        {drawn for seed in range(20) for drawn in EpisodeSeeds(seed, purpose).take(5000)}
        for purpose in Purpose
    ]
    assert len(set.union(*streams)) == sum(map(len, streams))
