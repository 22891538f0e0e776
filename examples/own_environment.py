"""An environment of your own. From this folder: gumption train own_environment:Thermostat-v0"""

import gymnasium as gym
import numpy as np

import gumption


class Thermostat(gym.Env):
    """A simulated room, to be held at 21 °C with a heater of up to 2,000 W."""

    observation_space = gym.spaces.Box(-50, 100, (2,))  # Inside and outside.
    action_space = gym.spaces.Box(0, 2000, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.inside, self.outside = self.np_random.uniform([15, -5], [25, 15])
        return self.observe(), {}

    def step(self, action):
        self.inside += action[0] / 1000 + (self.outside - self.inside) / 20
        comfort = max(0.0, 1 - abs(self.inside - 21) / 5)
        return self.observe(), comfort, False, False, {}

    def observe(self):
        return np.array([self.inside, self.outside], np.float32)


gym.register("Thermostat-v0", Thermostat, max_episode_steps=50, reward_threshold=45)

if __name__ == "__main__":
    print(gumption.train("Thermostat-v0"))
