"""Solvers for problems that come as files or as Python objects."""

from typing import TYPE_CHECKING

from gumption.core.lazy import lazy_attributes

if TYPE_CHECKING:
    from gumption.solve.games.choosing import best_move
    from gumption.solve.games.classics import Pig, TicTacToe
    from gumption.solve.games.connect_four import ConnectFour
    from gumption.solve.games.playing import play
    from gumption.solve.games.solving import connect4
    from gumption.solve.games.trees import CHANCE, Game
    from gumption.solve.graphs.cycling import cycles, each_cycle
    from gumption.solve.graphs.routing import route
    from gumption.solve.maps.reading import read_map
    from gumption.solve.maps.scenarios import scenarios
    from gumption.solve.maps.solving import grid
    from gumption.solve.motion.roadmaps import roadmap
    from gumption.solve.motion.scene import Scene
    from gumption.solve.motion.solving import path
    from gumption.solve.motion.visibility import VisibilityGraph
    from gumption.solve.puzzles.solving import tiles
    from gumption.solve.searching.own import search
    from gumption.solve.tours.solving import tour

__all__ = [
    "CHANCE",
    "ConnectFour",
    "Game",
    "Pig",
    "Scene",
    "TicTacToe",
    "VisibilityGraph",
    "best_move",
    "connect4",
    "cycles",
    "each_cycle",
    "grid",
    "path",
    "play",
    "read_map",
    "roadmap",
    "route",
    "scenarios",
    "search",
    "tiles",
    "tour",
]

__getattr__ = lazy_attributes(
    __name__,
    CHANCE="games.trees",
    ConnectFour="games.connect_four",
    Game="games.trees",
    Pig="games.classics",
    Scene="motion.scene",
    TicTacToe="games.classics",
    VisibilityGraph="motion.visibility",
    best_move="games.choosing",
    connect4="games.solving",
    cycles="graphs.cycling",
    each_cycle="graphs.cycling",
    grid="maps.solving",
    path="motion.solving",
    play="games.playing",
    read_map="maps.reading",
    roadmap="motion.roadmaps",
    route="graphs.routing",
    scenarios="maps.scenarios",
    search="searching.own",
    tiles="puzzles.solving",
    tour="tours.solving",
)


def __dir__() -> list[str]:
    return __all__
