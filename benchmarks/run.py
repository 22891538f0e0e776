"""Run the benchmarks in turn, and print their tables. Keep the machine quiet meanwhile."""

import argparse
import sys
from pathlib import Path

import everything
import optimize
import racing
import rescue_onboard
import rescue_planning
import rl
import rl_algorithms
import solve
import study
import tuning
import vision

_GROUPS = {"rl": rl.PARTS | rl_algorithms.PARTS, "optimize": optimize.PARTS, "tuning": tuning.PARTS}
_GROUPS |= {"solve": solve.PARTS, "study": study.PARTS, "racing": racing.PARTS}
_GROUPS |= {"vision": vision.PARTS, "rescue": rescue_planning.PARTS | rescue_onboard.PARTS}
_GROUPS |= {"everything": everything.PARTS}
PARTS = {f"{group}.{name}": part for group, own in _GROUPS.items() for name, part in own.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"from {', '.join(PARTS)}; default: all")
    parser.add_argument("--seeds", type=int, default=10, help="seeds for Gumption")
    parser.add_argument("--peer-seeds", type=int, default=3, help="seeds for peers and long runs")
    parser.add_argument("--cap", type=float, default=40, help="seconds before a peer is stopped")
    parser.add_argument("--peers", default="", help="only peers that match this pattern")
    parser.add_argument("--commands", default="", help="only commands that match this pattern")
    parser.add_argument("--minutes", type=float, default=30, help="for the long Atari runs")
    parser.add_argument("--zoo-seconds", type=float, default=600, help="for RL Zoo's tuner")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="public data")
    parser.add_argument("--vision-data", type=Path, default=Path("../vision"), help="pictures")
    parser.add_argument("--scenarios", type=int, default=200, help="random rescue searches")
    parser.add_argument("--sarenv", type=Path, default=Path("../SAREnv"), help="a clone of it")
    parser.add_argument("--maps", type=int, default=15, help="how many of its maps")
    parser.add_argument("--peer-python", default=sys.executable, help="a Python with the peers")
    parser.add_argument("--mljar-python", default=sys.executable, help="one with mljar-supervised")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in options.parts or PARTS:
        print(f"## {name}\n")
        for block in PARTS[name](options):
            print(block, end="\n\n", flush=True)


if __name__ == "__main__":
    main()
