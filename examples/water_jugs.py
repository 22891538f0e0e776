"""Measure 4 litres with jugs of 3 and 5."""

from gumption.solve import search

SIZES = 3, 5


def successors(jugs):
    for jug, other in ((0, 1), (1, 0)):
        poured = min(jugs[jug], SIZES[other] - jugs[other])
        for action, mine, theirs in (
            ("fill", SIZES[jug], jugs[other]),
            ("empty", 0, jugs[other]),
            ("pour", jugs[jug] - poured, jugs[other] + poured),
        ):
            yield f"{action} the {SIZES[jug]}", (theirs, mine) if jug else (mine, theirs), 1


if __name__ == "__main__":
    found = search((0, 0), lambda jugs: 4 in jugs, successors)
    print(f"{found.status.capitalize()}.", found)
