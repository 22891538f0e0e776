"""`gumption play`."""


def play() -> None:
    """Play a game against the engine."""
