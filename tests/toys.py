"""Environments whose right answers can be worked out by hand."""

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiDiscrete, Tuple

ZERO = np.zeros(1, np.float32)
TWO, DIAL = Discrete(2), Box(-1, 1, (1,))
ACTIONS = {
    **dict.fromkeys(["dqn", "pqn", "ppo", "reinforce"], TWO),
    **dict.fromkeys(["sac", "td3", "ddpg", "a2c"], DIAL),
}


class ConstantReward(gym.Env):
    """Pays 1 at every step, and is cut off (or terminates) after `limit` steps."""

    observation_space = Box(-1, 1, (1,))

    def __init__(self, limit, actions=TWO, terminates=False):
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

    def __init__(self, actions=TWO, offset=0.0, unit=1.0, stake=1.0):
        self.action_space, self.offset, self.unit, self.stake = actions, offset, unit, stake
        self.observation_space = Box(-np.inf, np.inf, (1,))

    def sight(self, coin):
        return np.float32([self.offset + self.unit * coin])

    def wanted(self, coin):
        space = self.action_space
        if isinstance(space, Box):
            return space.low + (space.high - space.low) * (0.25 + 0.5 * coin)
        if isinstance(space, MultiDiscrete):
            return space.start + coin * (space.nvec - 1)
        return getattr(space, "start", 0) + np.full(space.shape, coin)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.coin = int(self.np_random.integers(2))
        return self.sight(self.coin), {}

    def step(self, action):
        assert action in self.action_space
        gap = np.abs(self.wanted(1) - self.wanted(0))
        miss = np.mean(np.abs(action - self.wanted(self.coin)) / gap)
        return self.sight(self.coin), self.stake * (1 - float(miss)), True, False, {}


class Spot(Aim):
    """The coin is a bright square on the left or the right of a picture."""

    def __init__(self, actions=TWO):
        super().__init__(actions)
        self.observation_space = Box(0, 255, (96, 32, 3), np.uint8)

    def sight(self, coin):
        picture = np.zeros((96, 32, 3), np.uint8)
        picture[20:40, 4 + 14 * coin : 12 + 14 * coin] = 200
        return picture


class Nested(Aim):
    """The coin is deep in a Dict, beside a picture and other things that do not matter."""

    def __init__(self, actions=TWO):
        super().__init__(actions)
        inner = Tuple([Discrete(2, start=5), MultiDiscrete([2, 3]), Box(-9, 9, (2, 2))])
        self.observation_space = Dict(inner=inner, view=Box(0, 1, (2, 32, 32)))

    def sight(self, coin):
        inner = 5 + coin, np.array([1, 2]), np.eye(2, dtype=np.float32)
        return {"inner": inner, "view": np.full((2, 32, 32), 0.5, np.float32)}


class Recall(Aim):
    """The coin shows only at the start, and is asked for `delay` steps later."""

    def __init__(self, actions=TWO, delay=2):
        super().__init__(actions, offset=1.0)
        self.delay = delay

    def reset(self, *, seed=None, options=None):
        self.wait = self.delay
        return super().reset(seed=seed)

    def step(self, action):
        self.wait -= 1
        return super().step(action) if self.wait < 0 else (ZERO, 0.0, False, False, {})


class Doors(gym.Env):
    """Two rooms with three doors. The last door pays most, and is barred in the second room."""

    observation_space, action_space = Discrete(2), Discrete(3)
    MASKS = np.int8([[1, 1, 1], [1, 1, 0]])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.room = 0
        return 0, {"action_mask": self.MASKS[0]}

    def step(self, action):
        assert self.MASKS[self.room, action]
        over, self.room = self.room == 1, 1
        return 1, [0, 1, 5][action], over, False, {"action_mask": self.MASKS[1] * (not over)}


def weights(agent):
    return [layer.weight.tolist() for layer in agent.policy.actor.dense]


class Saboteur(gym.Wrapper):
    """After `healthy` steps, passes each outcome through `spoil`."""

    def __init__(self, env, healthy, spoil):
        super().__init__(env)
        self.healthy, self.spoil = healthy, spoil

    def step(self, action):
        self.healthy -= 1
        outcome = super().step(action)
        return outcome if self.healthy >= 0 else self.spoil(*outcome)


class Corner(gym.Env):
    """A field of 6 by 6 cells, whose far corner pays a little for every step spent in it."""

    observation_space, action_space = Box(0, 5, (2,)), Discrete(4)
    MOVES = np.float32([[1, 0], [0, 1], [-1, 0], [0, -1]])

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place, self.time = self.np_random.integers(3, size=2).astype(np.float32), 0
        return self.place, {}

    def step(self, action):
        self.place, self.time = (self.place + self.MOVES[action]).clip(0, 5), self.time + 1
        return self.place, float((self.place == 5).all()), False, self.time >= 50, {}


class Script:
    """Stands in for a policy: `choose` maps one observation to an action."""

    def __init__(self, choose):
        self.choose = choose

    def start(self, codec, seeds):
        return lambda rows, playing: np.array([np.atleast_1d(self.choose(row)) for row in rows])


class Coin(gym.Env):
    """One step: see 3 or 4, and earn 1 for the action that is two less."""

    observation_space, action_space = Discrete(2, start=3), Discrete(2, start=1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.side = 3 + int(self.np_random.integers(2))
        return self.side, {}

    def step(self, action):
        return self.side, float(self.side - action == 2), True, False, {}
