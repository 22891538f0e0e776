"""Solvers for problems that come as files or as Python objects."""

from typing import TYPE_CHECKING

from gumption.core.lazy import lazy_attributes

if TYPE_CHECKING:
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
    "Scene",
    "VisibilityGraph",
    "cycles",
    "each_cycle",
    "grid",
    "path",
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
    Scene="motion.scene",
    VisibilityGraph="motion.visibility",
    cycles="graphs.cycling",
    each_cycle="graphs.cycling",
    grid="maps.solving",
    path="motion.solving",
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
