"""Time one peer on one seed, in a process of its own, and print one JSON line.

The clock starts with the process and stops while the policy is checked. A peer has solved
the task at the first check whose 100 fresh episodes average 200: it needs no margin.
"""

import argparse
import json
import os
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np

Act = Callable[[np.ndarray], np.ndarray]

SOLVED = 200.0
SCREEN = 160.0  # Ten episodes below this do not earn the full hundred.
CHECK_GROWTH = 0.05  # The gap between checks, as a share of the time so far.

_DETERMINISTIC: dict[str, Any] = {
    "envs": 1,
    "steps": 300_000,
    "noise": 0.1,
    "learning_rate": 1e-3,
    "buffer_size": 200_000,
    "gamma": 0.98,
    "learning_starts": 10_000,
    "policy_kwargs": {"net_arch": [400, 300]},
}
# RL Zoo's hyperparams for LunarLander-v3 and LunarLanderContinuous-v3.
PUBLISHED: dict[str, dict[str, Any]] = {
    "dqn": {
        "envs": 1,
        "steps": 100_000,
        "learning_rate": 6.3e-4,
        "batch_size": 128,
        "buffer_size": 50_000,
        "learning_starts": 0,
        "gamma": 0.99,
        "target_update_interval": 250,
        "train_freq": 4,
        "gradient_steps": 4,
        "exploration_fraction": 0.12,
        "exploration_final_eps": 0.1,
        "policy_kwargs": {"net_arch": [256, 256]},
    },
    "ppo": {
        "envs": 16,
        "steps": 1_000_000,
        "n_steps": 1024,
        "batch_size": 64,
        "gae_lambda": 0.98,
        "gamma": 0.999,
        "n_epochs": 4,
        "ent_coef": 0.01,
    },
    "sac": {
        "envs": 1,
        "steps": 500_000,
        "learning_rate": 7.3e-4,  # Zoo decays it over 500k steps; a capped run ends long before.
        "batch_size": 256,
        "buffer_size": 1_000_000,
        "gamma": 0.99,
        "tau": 0.01,
        "learning_starts": 10_000,
        "policy_kwargs": {"net_arch": [400, 300]},
    },
    "a2c": {
        "envs": 8,
        "steps": 200_000,
        "learning_rate": lambda remaining: 8.3e-4 * max(remaining, 0.05),
        "n_steps": 5,
        "gamma": 0.995,
        "ent_coef": 1e-5,
    },
    "td3": _DETERMINISTIC,
    "ddpg": _DETERMINISTIC,
}

# Gumption's defaults, as far as each peer has a switch for them.
_MATCHED_SHARED: dict[str, Any] = {
    "envs": 16,
    "steps": 1_000_000,
    "reward_scale": 0.2,
    "batch_size": 64,
    "buffer_size": 500_000,
    "learning_starts": 1024,
    "gamma": 0.99,
    "n_steps": 6,
    "train_freq": 16,
}
MATCHED: dict[str, dict[str, Any]] = {
    "dqn": _MATCHED_SHARED
    | {
        "learning_rate": 2e-3,  # Ours, 5e-3, is slower without normalised layers.
        "gradient_steps": 128,
        "tau": 1.0,  # It cannot update its target between the steps of one block.
        "target_update_interval": 256,
        "exploration_fraction": 0.005,
        "exploration_final_eps": 0.1,
        "policy_kwargs": {"net_arch": [64, 64]},
    },
    "sac": _MATCHED_SHARED
    | {
        "learning_rate": 6e-3,
        "gamma": 0.995,
        "gradient_steps": 64,
        "tau": 0.1,
        "policy_delay": 4,
        "ent_coef": "auto_0.03",
        "target_entropy": 0.0,
        "policy_kwargs": {"net_arch": [64, 64], "layer_norm": True},
    },
}
MATCHED_RLTOOLS = {
    "ACTOR_BATCH_SIZE": 64,
    "CRITIC_BATCH_SIZE": 64,
    "CRITIC_TRAINING_INTERVAL": 4,
    "ACTOR_TRAINING_INTERVAL": 16,
    "CRITIC_TARGET_UPDATE_INTERVAL": 4,
    "CRITIC_POLYAK": 0.9,
    "N_WARMUP_STEPS": 1024,
    "OPTIMIZER_ALPHA": 6e-3,
    "GAMMA": 0.995,
    "OPTIMIZER_BETA_2": 0.99,
    "ALPHA": 0.03,
    "TARGET_ENTROPY": 0,
}


class Referee:
    """Keeps the clock, checks the policy now and then, and says when to stop."""

    def __init__(self, env_id: str, started: float, cap: float) -> None:
        self.envs = [gym.make(env_id) for _ in range(100)]
        self.started, self.cap = started, cap
        self.paused = 0.0
        self.next_check = 0.0
        self.next_seed = 10**6
        self.outcome: dict[str, Any] = {}

    def finished(self, act: Act, steps: int) -> bool:
        now = time.time()
        seconds = now - self.started - self.paused
        if seconds < self.next_check:
            return False
        self.next_check = min(seconds * (1 + CHECK_GROWTH), self.cap)
        score = self._play(act, 10)
        solved = score >= SCREEN and (score := self._play(act, 100)) >= SOLVED
        self.outcome = {"solved": solved, "seconds": seconds, "steps": steps, "score": score}
        self.paused += time.time() - now
        return solved or seconds >= self.cap

    def _play(self, act: Act, episodes: int) -> float:
        playing = {
            env: env.reset(seed=self.next_seed + index)[0]
            for index, env in enumerate(self.envs[:episodes])
        }
        self.next_seed += episodes
        total = 0.0
        while playing:
            # A batch of one size spares a JAX peer from compiling for each.
            batch = np.resize(np.stack(list(playing.values())), (episodes, 8))
            for env, action in zip(list(playing), act(batch), strict=False):
                playing[env], reward, terminated, truncated, _ = env.step(action)
                total += float(reward)
                if terminated or truncated:
                    del playing[env]
        return total / episodes


def run_baselines(
    library: str, algo: str, settings: dict[str, Any], env_id: str, seed: int, referee: Referee
) -> None:
    """Stable-Baselines3 and SBX share one interface."""
    import stable_baselines3
    import torch
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.noise import NormalActionNoise

    torch.set_num_threads(1)  # Two threads are slower on networks this small.
    module = __import__("sbx") if library == "sbx" else stable_baselines3
    settings = dict(settings)
    steps, scale = settings.pop("steps"), settings.pop("reward_scale", None)
    if noise := settings.pop("noise", None):
        settings["action_noise"] = NormalActionNoise(np.zeros(2), np.full(2, noise))
    envs = make_vec_env(
        env_id,
        n_envs=settings.pop("envs"),
        seed=seed * 1000,
        env_kwargs={"render_mode": None},
        wrapper_class=scale and partial(gym.wrappers.TransformReward, func=lambda r: scale * r),
    )
    model = getattr(module, algo.upper())("MlpPolicy", envs, seed=seed, device="cpu", **settings)

    def act(observations: np.ndarray) -> np.ndarray:
        return model.predict(observations, deterministic=True)[0]

    def go_on(*_: object) -> bool:
        return not referee.finished(act, model.num_timesteps)

    model.learn(steps, callback=go_on)
    # A seed that outlasts Zoo's step budget keeps learning until the cap.
    while not referee.outcome["solved"] and referee.outcome["seconds"] < referee.cap:
        model.learn(steps, callback=go_on, reset_num_timesteps=False)


def run_rltools(matched: bool, env_id: str, seed: int, referee: Referee) -> None:
    """RLtools publishes no LunarLander settings, so its defaults stand for them."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    from rltools import SAC

    def make() -> gym.Env:
        env = gym.make(env_id)
        env.reset(seed=seed)
        scale = _MATCHED_SHARED["reward_scale"]
        return gym.wrappers.TransformReward(env, lambda r: scale * r) if matched else env

    state = SAC(
        make,
        interface_name="matched" if matched else "defaults",
        STEP_LIMIT=1_000_000,
        enable_evaluation=False,
        force_blas=True,
        **(MATCHED_RLTOOLS if matched else {}),
    ).State(seed)

    def act(observations: np.ndarray) -> np.ndarray:
        return np.stack([state.action(observation) for observation in observations])

    steps = 0
    while not referee.finished(act, steps) and not state.step():
        steps += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=["sb3", "sbx", "rltools"])
    parser.add_argument("algo", choices=list(PUBLISHED))
    parser.add_argument("env")
    parser.add_argument("--matched", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cap", type=float, default=120.0)
    parser.add_argument("--started", type=float, default=time.time())
    options = parser.parse_args()

    before = time.time()
    referee = Referee(options.env, options.started, options.cap)
    referee.paused += time.time() - before
    if options.library == "rltools":
        run_rltools(options.matched, options.env, options.seed, referee)
    else:
        settings = (MATCHED if options.matched else PUBLISHED)[options.algo]
        run_baselines(options.library, options.algo, settings, options.env, options.seed, referee)
    print(json.dumps(referee.outcome), flush=True)


if __name__ == "__main__":
    main()
