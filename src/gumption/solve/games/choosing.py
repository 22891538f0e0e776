"""`gumption.solve.best_move`: a move in any game, and what it took to find it."""

from pathlib import Path

from gumption.core.errors import InputError
from gumption.core.kernels import either
from gumption.core.settings import check_at_least, check_seconds
from gumption.core.text import Progress
from gumption.solve.attempts import until_interrupted
from gumption.solve.budgets import Budget, silent
from gumption.solve.choices import chosen
from gumption.solve.compiling import spending
from gumption.solve.games.connect_four import ConnectFour, is_state
from gumption.solve.games.decisions import Attempt, Decision, Round
from gumption.solve.games.memory import new_memory, suited_to
from gumption.solve.games.negamax import ENDLESS, Rules, look_ahead
from gumption.solve.games.trees import Game, OwnTree, State, Tree, hashable
from gumption.solve.outcomes import open_run

ALGORITHMS = {
    "minimax": Rules(prunes=False, orders=False, remembers=False),
    "pruning": Rules(prunes=True, orders=False, remembers=False),
    "ordering": Rules(prunes=True, orders=True, remembers=False),
    "alphabeta": Rules(prunes=True, orders=True, remembers=True),
    "expectiminimax": Rules(prunes=False, orders=False, remembers=True),
}
"""Those that remember also deepen, since the table then guides each search by the last."""

LADDER = "minimax,pruning,ordering,alphabeta"
_SECONDS = 10.0
_STRETCH, _PYTHON_STRETCH = 50_000, 100  # Nodes between looks at the clock.


def best_move(
    game: Game,
    state: State = None,
    algo: str = "alphabeta",
    *,
    depth: int | None = None,
    seconds: float | None = None,
    out: str | Path | None = None,
    progress: Progress = silent,
) -> Decision:
    """It searches from `state`, or the start, to `depth` moves or the end, for up to `seconds`.

    Several algorithms, with commas between, are each given the limits.
    """
    check_at_least(depth=(depth, 1))
    check_seconds(seconds)
    names = chosen(algo, ALGORITHMS)
    tree: Tree = game.tree if type(game) is ConnectFour else OwnTree(game)
    state = hashable(game.start if state is None else state)
    if isinstance(game, ConnectFour) and not is_state(state):
        raise InputError(f"{state!r:.40} did not come from play(). connect4() takes the columns.")
    if game.outcome(state) is not None:
        raise InputError("The game is over, so there is no move to choose.")
    if not tree.side(state):
        raise InputError("It is CHANCE's turn, so there is no move to choose.")
    name, options = type(game).__name__, {"algo": algo, "depth": depth, "seconds": seconds}
    run = open_run(out, "solve-game", name, options)
    last = min(depth or ENDLESS, ENDLESS)
    attempts = until_interrupted(
        _attempt(game, tree, state, each, last, Budget(seconds, progress, _SECONDS))
        for each in names
    )
    result = Decision(attempts=attempts, drawing=game.show(state) if hasattr(game, "show") else "")
    given = "".join(f", {option}={value!r}" for option, value in options.items() if value)
    return result.reported(run, f"A move in {name}", f"best_move(game, {state!r}{given})")


def _attempt(game: Game, tree: Tree, state: State, algo: str, last: int, budget: Budget) -> Attempt:
    rules, (memory, tally) = ALGORITHMS[algo], new_memory(tree)
    step = either(look_ahead, tree)
    stretch = _STRETCH if isinstance(tree, tuple) else _PYTHON_STRETCH
    moves = {hashable(game.play(state, move)): move for move in list(game.moves(state))[::-1]}
    rounds = [Round(None, next(reversed(moves.values()), None), None, False, 0)]
    depth, nodes = 1 if rules.remembers else last, 0
    with spending(budget):
        while True:
            nodes, is_done, child, value, is_exact = step(
                tree, memory, tally, rules, state, depth, stretch
            )
            if not is_done:
                memory = suited_to(nodes, memory)
            elif child not in moves:
                raise InputError(f"play({state!r:.60}, move) must give the same each time.")
            else:
                rounds.append(
                    Round(None if depth == ENDLESS else depth, moves[child], value, is_exact, nodes)
                )
                if is_exact or depth == last:
                    break
                depth += 1
            budget.check(f"{algo}: {nodes:,} nodes")
    return Attempt(algo, rounds, nodes, budget.clock.counted, budget.stopped_by)
