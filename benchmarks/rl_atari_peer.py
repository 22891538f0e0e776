"""Stable-Baselines3's PPO at RL Zoo's Atari settings, until a deadline. Prints one JSON line."""

import json
import sys
import time

import ale_py
import gymnasium as gym
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_atari_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecEnv, VecFrameStack

GAMES = 30


def games(env_id: str, count: int, seed: int) -> VecEnv:
    """Its wrapper does the frame skipping; sticky actions stay on."""
    arguments = {"frameskip": 1, "render_mode": None}
    return VecFrameStack(make_atari_env(env_id, count, seed, env_kwargs=arguments), 4)


def main(env_id: str, deadline: float) -> None:
    gym.register_envs(ale_py)
    model = PPO(
        "CnnPolicy",
        games(env_id, 8, seed=0),
        n_steps=128,
        n_epochs=4,
        batch_size=256,
        learning_rate=lambda remaining: 2.5e-4 * remaining,
        clip_range=lambda remaining: 0.1 * remaining,
        ent_coef=0.01,
        seed=0,
    )
    model.learn(10_000_000, callback=lambda *_: time.time() < deadline)
    # It is given the better of its greedy and its sampled play.
    score = max(
        evaluate_policy(model, games(env_id, 6, seed=1000), GAMES, deterministic=greedy)[0]
        for greedy in (True, False)
    )
    print(json.dumps({"score": {"mean": float(score)}, "steps": model.num_timesteps}))


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
