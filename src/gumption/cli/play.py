"""`gumption play`."""

import sys
from typing import Annotated

from typer import Argument, Option

import gumption
from gumption.cli import options, terminal


def play(
    game: Annotated[str, Argument(metavar="GAME", help="tictactoe, connect4 or pig.")],
    second: Annotated[bool, Option("--second", help="Let the engine start.")] = False,
    seconds: Annotated[float, Option(metavar="S", help="The engine's time for a move.")] = 1.0,
    depth: Annotated[
        int | None, Option(metavar="N", help="How far it looks ahead. 2 is a gentle opponent.")
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="For the dice. Default: a new one.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Play a game against the engine."""
    screen = sys.stderr if json else sys.stdout

    def ask(prompt: str) -> str:
        print(prompt, end="", file=screen, flush=True)
        return input()

    def announce_a_wait(line: str) -> None:
        if line.endswith("…"):
            terminal.say(line)

    result = gumption.solve.play(
        game,
        second=second,
        seconds=seconds,
        depth=depth,
        seed=seed,
        ask=ask,
        say=lambda line: print(line, file=screen),
        progress=announce_a_wait,
    )
    terminal.show(result, json)
