"""Solvers for problems that come as files or as Python objects."""

from typing import TYPE_CHECKING

from gumption.core.lazy import lazy_attributes

if TYPE_CHECKING:
    from gumption.solve.constraints.colouring import colouring
    from gumption.solve.constraints.problems import Constraints
    from gumption.solve.constraints.queens import queens
    from gumption.solve.constraints.sudoku import sudoku
    from gumption.solve.games.choosing import best_move
    from gumption.solve.games.classics import Pig, TicTacToe
    from gumption.solve.games.connect_four import ConnectFour
    from gumption.solve.games.playing import play
    from gumption.solve.games.solving import connect4
    from gumption.solve.games.trees import CHANCE, Game
    from gumption.solve.graphs.cycling import cycles, each_cycle
    from gumption.solve.graphs.routing import route
    from gumption.solve.logic.cnf import sat
    from gumption.solve.logic.knowledge import KnowledgeBase
    from gumption.solve.logic.proving import prove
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
    "Constraints",
    "Game",
    "KnowledgeBase",
    "Pig",
    "Scene",
    "TicTacToe",
    "VisibilityGraph",
    "best_move",
    "colouring",
    "connect4",
    "cycles",
    "each_cycle",
    "grid",
    "path",
    "play",
    "prove",
    "queens",
    "read_map",
    "roadmap",
    "route",
    "sat",
    "scenarios",
    "search",
    "sudoku",
    "tiles",
    "tour",
]

__getattr__ = lazy_attributes(
    __name__,
    CHANCE="games.trees",
    ConnectFour="games.connect_four",
    Constraints="constraints.problems",
    Game="games.trees",
    KnowledgeBase="logic.knowledge",
    Pig="games.classics",
    Scene="motion.scene",
    TicTacToe="games.classics",
    VisibilityGraph="motion.visibility",
    best_move="games.choosing",
    colouring="constraints.colouring",
    connect4="games.solving",
    cycles="graphs.cycling",
    each_cycle="graphs.cycling",
    grid="maps.solving",
    path="motion.solving",
    play="games.playing",
    prove="logic.proving",
    queens="constraints.queens",
    read_map="maps.reading",
    roadmap="motion.roadmaps",
    route="graphs.routing",
    sat="logic.cnf",
    scenarios="maps.scenarios",
    search="searching.own",
    sudoku="constraints.sudoku",
    tiles="puzzles.solving",
    tour="tours.solving",
)


def __dir__() -> list[str]:
    return __all__
