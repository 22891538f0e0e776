"""Gumption's own environments, by their Gymnasium ids."""

BLACKJACK = "gumption/Blackjack-v0"
RACING, TORCS = "gumption/Racing-v0", "gumption/Torcs-v0"
TRIAGE = "gumption/Triage-v0"

_FIVE_MINUTES = 15_000


def register() -> None:
    import gymnasium as gym

    if BLACKJACK not in gym.registry:
        gym.register(BLACKJACK, "gumption.rl.blackjack.env:Blackjack", max_episode_steps=20)
        gym.register(
            RACING,
            "gumption.racing.envs:simulated",
            vector_entry_point="gumption.racing.envs:RacingFleet",
            max_episode_steps=_FIVE_MINUTES,
        )
        gym.register(TORCS, "gumption.racing.envs:real", max_episode_steps=_FIVE_MINUTES)
        gym.register(TRIAGE, "gumption.rescue.triage.env:Triage", max_episode_steps=100)
