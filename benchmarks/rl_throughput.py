"""Steps a second for one library and algorithm, all at the same settings. Prints one JSON line.

Each has 16 environments, 64×64 networks, and the same minibatches for the same steps. Ours
has switched off what the peers lack, such as normalised layers and double targets.
Start-up, compilation and validation are left out.
"""

import json
import sys
import time

SECONDS = 6.0
_PLAIN = {"batch_size": 64, "layer_norm": False}
_ROUNDS = _PLAIN | {"train_every": 256, "updates": 64, "n_step": 1, "recency": 0}
OURS = {
    "ppo": _PLAIN | {"train_every": 2048, "epochs": 4, "activation": "tanh"},
    "dqn": _ROUNDS | {"double": False, "dueling": False, "action_gap": 0, "target_every": 10_000},
    "sac": _ROUNDS | {"actor_every": 1},
}
_REPLAY = {"train_freq": 16, "batch_size": 64, "gradient_steps": 64, "learning_starts": 1024}
THEIRS = {"ppo": {"n_steps": 128, "batch_size": 64, "n_epochs": 4}, "dqn": _REPLAY, "sac": _REPLAY}
_ROUND, _WARM_UP = 2048, 8192


class Meter:
    def __init__(self) -> None:
        self.began = self.rate = 0.0

    def done(self, steps: int) -> bool:
        """Reads the clock only at the same point in each round."""
        if steps == _WARM_UP:
            self.began = time.perf_counter()
        elif self.began and steps % _ROUND == 0:
            elapsed = time.perf_counter() - self.began
            self.rate = (steps - _WARM_UP) / elapsed
            return elapsed >= SECONDS
        return False


def run_gumption(algo: str, env: str, meter: Meter) -> None:
    from gumption.rl.algorithms import import_algorithm
    from gumption.rl.defaults import settings_for
    from gumption.rl.engine import Engine
    from gumption.rl.task import open_task

    task = open_task(env)
    engine = Engine(task, import_algorithm(algo), settings_for(task, algo, OURS[algo]), seed=0)
    while not meter.done(engine.collector.steps):
        engine.advance(engine.round_steps)


def run_peer(library: str, algo: str, env: str, meter: Meter) -> None:
    import stable_baselines3
    import torch
    from stable_baselines3.common.env_util import make_vec_env

    torch.set_num_threads(1)
    module = __import__("sbx") if library == "sbx" else stable_baselines3
    envs = make_vec_env(env, n_envs=16, seed=0, env_kwargs={"render_mode": None})
    settings = THEIRS[algo] | {"policy_kwargs": {"net_arch": [64, 64]}, "device": "cpu"}
    model = getattr(module, algo.upper())("MlpPolicy", envs, **settings)
    model.learn(500_000, callback=lambda *_: not meter.done(model.num_timesteps))


if __name__ == "__main__":
    (library, algo, env), meter = sys.argv[1:], Meter()
    run_gumption(algo, env, meter) if library == "gumption" else run_peer(library, algo, env, meter)
    print(json.dumps({"rate": meter.rate}))
