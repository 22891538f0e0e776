import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.box2d.lunar_lander import heuristic

from gumption import evaluate, train
from gumption.core.workers import Workers
from gumption.rl.baselines import measure_baselines
from gumption.rl.conduct import judge, observe
from gumption.rl.task import open_task

from toys import Aim, Corner, Doors, Script


def flags(env, choose):
    task, here, player = open_task(env), Workers(1), Script(choose)
    seen = observe(task, player, range(12), here)
    return judge(task, player, seen, measure_baselines(task, 0, here), here).flags


def unrated(env_id):
    """With no threshold to vouch for the agent."""
    env = gym.make(env_id)
    env.unwrapped.spec = None
    return env


def test_an_agent_that_learns_to_camp_is_flagged_in_every_report():
    result = train(Corner, steps=6000)
    assert result.score.mean > 35 > result.conduct.baselines.constant.high
    assert {"stays", "waits"} <= set(result.flags)
    assert "stays in one place" in result.report.read_text()
    assert result.to_json()["flags"] == list(result.flags)
    assert "Flagged: the agent" in str(evaluate(result.run, 10, env=Corner))


def test_one_action_is_flagged():
    assert flags("CartPole-v1", lambda seen: 0) == ("repeats", "no_better")


@pytest.mark.parametrize("make", [gym.make, unrated])
def test_a_good_lander_is_not_flagged(make):
    lander = gym.make("LunarLander-v3")
    assert flags(lambda: make("LunarLander-v3"), lambda seen: heuristic(lander, seen)) == ()


def test_a_lander_that_hovers_is_flagged():
    lander = gym.make("LunarLander-v3")
    aloft = np.float32([0, 0.7, 0, 0, 0, 0, 0, 0])
    assert flags("LunarLander-v3", lambda seen: heuristic(lander, seen - aloft)) == ("waits",)


def test_balancing_until_the_time_limit_is_not_camping():
    def balance(seen):
        return int(seen @ [0.1, 0.5, 10, 2] > 0)

    assert flags(lambda: unrated("CartPole-v1"), balance) == ()


def test_the_best_constant_action_is_found_and_respects_masks():
    baselines = measure_baselines(open_task(Doors), 0, Workers(1))
    assert (baselines.action, baselines.constant.mean) == (2, 5 + 0)
    assert 0 < baselines.random.mean < 5


def test_a_choice_that_follows_the_observation_is_no_habit():
    assert flags(Aim, lambda seen: int(seen[0])) == ()
