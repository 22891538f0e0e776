"""Environments whose right answers can be worked out by hand."""

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Discrete

ZERO = np.zeros(1, np.float32)
ACTIONS = {"dqn": Discrete(2), "sac": Box(-1, 1, (1,))}


class ConstantReward(gym.Env):
    """Pays 1 at every step, and is cut off (or terminates) after `limit` steps."""

    observation_space = Box(-1, 1, (1,))

    def __init__(self, limit, actions=ACTIONS["dqn"], terminates=False):
        self.limit, self.action_space, self.terminates = limit, actions, terminates

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time = 0
        return self.observe(), {}

    def observe(self):
        return ZERO

    def step(self, action):
        self.time += 1
        over = self.time >= self.limit
        return self.observe(), 1.0, over and self.terminates, over and not self.terminates, {}


class Counter(ConstantReward):
    """Observes 0, 1, 2, 3 in one array that it reuses, and is then cut off."""

    observation_space = Box(0, 3, (1,))

    def __init__(self):
        super().__init__(limit=3)
        self.shared = ZERO.copy()

    def observe(self):
        self.shared[0] = self.time
        return self.shared


class Aim(gym.Env):
    """One step: see a coin, then earn `stake` for the action that it calls for."""

    def __init__(self, actions=ACTIONS["dqn"], offset=0.0, unit=1.0, stake=1.0):
        self.action_space, self.offset, self.unit, self.stake = actions, offset, unit, stake
        self.observation_space = Box(-np.inf, np.inf, (1,))

    def sight(self, coin):
        return np.float32([self.offset + self.unit * coin])

    def wanted(self, coin):
        space = self.action_space
        if isinstance(space, Discrete):
            return space.start + coin
        return space.low + (space.high - space.low) * (0.25 + 0.5 * coin)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.coin = int(self.np_random.integers(2))
        return self.sight(self.coin), {}

    def step(self, action):
        assert action in self.action_space
        gap = np.abs(self.wanted(1) - self.wanted(0))
        miss = np.mean(np.abs(action - self.wanted(self.coin)) / gap)
        return self.sight(self.coin), self.stake * (1 - float(miss)), True, False, {}


class Saboteur(gym.Wrapper):
    """After `healthy` steps, passes each outcome through `spoil`."""

    def __init__(self, env, healthy, spoil):
        super().__init__(env)
        self.healthy, self.spoil = healthy, spoil

    def step(self, action):
        self.healthy -= 1
        outcome = super().step(action)
        return outcome if self.healthy >= 0 else self.spoil(*outcome)
