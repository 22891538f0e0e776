"""Black-box optimisers over a typed space, behind one ask/tell interface."""

from gumption.optimize.compiled import Compiled
from gumption.optimize.minimization import ALGORITHMS, Minimum, minimize, optimizer
from gumption.optimize.moves import REVERSE, ROTATE, SET, SWAP, Move
from gumption.optimize.space import Bits, Choice, Integer, Permutation, Real, Space

__all__ = [
    "ALGORITHMS",
    "REVERSE",
    "ROTATE",
    "SET",
    "SWAP",
    "Bits",
    "Choice",
    "Compiled",
    "Integer",
    "Minimum",
    "Move",
    "Permutation",
    "Real",
    "Space",
    "minimize",
    "optimizer",
]
