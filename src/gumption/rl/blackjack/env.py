"""`gumption/Blackjack-v0`."""

from typing import Any, ClassVar

import gymnasium as gym
import numpy as np

from gumption.rl.blackjack.rules import SHAPE, new_round

Observation = tuple[int, int, int]


class Blackjack(gym.Env[Any, Any]):
    """One deck, shuffled each round. The spaces are those of Gymnasium's own Blackjack.

    An observation is the player's sum, the dealer's card (1 for an ace), and whether the player
    has an ace that counts 11. Action 0 stands and 1 hits, which is automatic below 12. The dealer
    hits below 17. A win pays 1, a draw 0 and a loss -1, with no bonus for a natural.
    """

    metadata: ClassVar = {"render_modes": ["ansi"], "render_fps": 1}  # type: ignore[misc]

    def __init__(self, render_mode: str | None = None) -> None:
        self.observation_space = gym.spaces.Tuple(map(gym.spaces.Discrete, SHAPE))
        self.action_space = gym.spaces.Discrete(2)
        self.render_mode, self._round, self._state = render_mode, new_round(), 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._random = np.array([self.np_random.bit_generator.random_raw()], np.uint64)
        self._state = self._round.begin(0, False, self._random)
        return self._observation(), {}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if action not in (0, 1) or self._round.table[0]["total"] > 21:
            raise ValueError("the actions are 0 (stand) and 1 (hit), until the round ends")
        self._state, reward, over, cut = self._round.step(self._state, int(action), self._random)
        return self._observation(), reward + 0.0, over, cut, {}

    def render(self) -> Any:
        total, dealer, is_soft = self._observation()
        return (
            f"{'Soft' if is_soft else 'Hard'} {total} against {'an ace' if dealer == 1 else dealer}"
        )

    def _observation(self) -> Observation:
        rest, is_soft = divmod(self._state, SHAPE[2])
        return *divmod(rest, SHAPE[1]), is_soft
