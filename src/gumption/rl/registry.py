"""Gumption's own environments, by their Gymnasium ids."""

BLACKJACK = "gumption/Blackjack-v0"


def register() -> None:
    import gymnasium as gym

    if BLACKJACK not in gym.registry:
        gym.register(BLACKJACK, "gumption.rl.blackjack.env:Blackjack", max_episode_steps=20)
