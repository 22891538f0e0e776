import gymnasium as gym
import numpy as np
import pytest

from gumption import train
from gumption.rl.collector import Collector, plain_choice
from gumption.rl.rings import ObservationLog
from gumption.rl.seeds import EpisodeSeeds, Purpose
from gumption.rl.task import open_task

GAME = "ALE/Asterix-v5"


def test_a_lost_life_ends_learning_but_the_score_is_the_whole_unclipped_game():
    task, log = open_task(GAME), ObservationLog(2000, 0)
    assert (task.episode_limit, task.capped) == (27_000, False)
    collector = Collector(task, log, 1, EpisodeSeeds(0, Purpose.TRAINING))
    rollout = collector.collect(lambda ids: (plain_choice(np.zeros((1, 1), int)), None), 1000)
    game = collector.episodes[0]
    assert rollout.terminated[: game.length].sum() == 3
    assert game.total_reward == rollout.reward[: game.length].sum() >= 50
    frames = log.rows(rollout.observation)
    assert (frames.dtype, frames.shape[-1]) == (np.uint8, 70 * 80)


@pytest.mark.parametrize("obs_type", ["rgb", "ram"])
def test_an_agent_takes_the_games_own_observations(obs_type, monkeypatch):
    monkeypatch.setattr("gumption.rl.sitting.SCORING_EPISODES", 2)
    # Each episode loads the game anew, which takes longer than playing it.
    monkeypatch.setattr("gumption.rl.baselines._EPISODES", 2)
    monkeypatch.setattr("gumption.rl.baselines._HEATS", ())
    arguments = {"obs_type": obs_type, "max_episode_steps": 30}
    result = train(GAME, steps=64, envs=2, env_args=arguments, workers=1, report=False)
    env = gym.make(GAME, **arguments)
    assert result.agent.act(env.reset(seed=0)[0]) in env.action_space
