"""Learners and planners, as the training loop sees them."""

import math
from collections.abc import Sequence

import numpy as np

from gumption.core.kernels import Array, either
from gumption.rl.agent import Policy
from gumption.rl.blackjack.exact import is_blackjack
from gumption.rl.blackjack.rules import new_round
from gumption.rl.collector import TrainingEpisode
from gumption.rl.mdps.planning import plan
from gumption.rl.tabular.learning import Tally, World, new_learner, practise
from gumption.rl.tabular.models import mdp_of, model_of
from gumption.rl.tabular.settings import LearnerSettings, PlannerSettings
from gumption.rl.tabular.table import new_table, numbering
from gumption.rl.tabular.worlds import OwnWorld, known_world
from gumption.rl.task import Task

_ROUNDS_TO_DOUBLE = 20
_SHORTEST_ROUND = 200
_LONGEST_ROUND = {True: 2_000_000, False: 5000}  # Compiled, and in Python.
_ENDLESS = 2**62


class LearningEngine:
    """There are too many episodes to keep, so each round's are summed up in `measures`."""

    STATE = ("tally", "columns", "measures")
    episodes: Sequence[TrainingEpisode] = ()
    round_steps = 0  # Where rounds end makes no difference to what is learned.
    converged = about_to_compile = False

    def __init__(self, task: Task, algo: str, settings: LearnerSettings, seed: int) -> None:
        self._codec, model = task.codec, model_of(task)
        shape = math.prod(numbering(task.codec).counts), math.prod(task.codec.layout.choices)
        self._learner = new_learner(algo, settings, shape, task.episode_limit, seed)
        self._world: World
        if model is None:
            self._world = OwnWorld(task, self._learner.cells["allowed"], seed)
        elif is_blackjack(model):
            self._world = new_round()
        else:
            self._world, self._learner.cells["allowed"] = known_world(model), model.mdp.allowed
        self.tally, self.measures = Tally(0, 0), list[dict[str, float]]()

    @property
    def steps(self) -> int:
        return self.tally.steps

    @property
    def episode_count(self) -> int:
        return self.tally.episodes

    @property
    def columns(self) -> list[Array]:
        cells = self._learner.cells
        return [cells["value"], cells["visits"], cells["allowed"], self._learner.random]

    @columns.setter
    def columns(self, stored: list[Array]) -> None:
        for own, values in zip(self.columns, stored, strict=True):
            own[...] = values

    def advance(self, most_steps: float, most_episodes: float) -> None:
        before, longest = self.tally, _LONGEST_ROUND[isinstance(self._world, tuple)]
        steps = min(max(_SHORTEST_ROUND, before.steps // _ROUNDS_TO_DOUBLE), longest, most_steps)
        ends = before.episodes + int(min(most_episodes, _ENDLESS)), before.steps + int(steps)
        self.tally = now = either(practise, self._world)(self._world, self._learner, before, *ends)
        played = now.episodes - before.episodes
        self.measures.append(
            {
                "steps": now.steps,
                "episodes": now.episodes,
                "return": now.total_reward / played,
                "wins": now.wins / played,
                "losses": now.losses / played,
                "epsilon": float(self._learner.rules[0]["epsilon"]),
            }
        )

    def policy(self) -> Policy:
        return Policy(new_table(self._codec, *self.columns[:3]), values="actions")

    def catch_up(self) -> bool:
        return True

    def close(self) -> None:
        if isinstance(self._world, OwnWorld):
            self._world.close()


class PlanningEngine:
    """It takes no steps, and has its answer after one round."""

    STATE = ()
    episodes: Sequence[TrainingEpisode] = ()
    steps = episode_count = round_steps = 0
    about_to_compile = False

    def __init__(self, task: Task, algo: str, settings: PlannerSettings) -> None:
        self._codec, self._algo, self._settings, self._mdp = (
            task.codec,
            algo,
            settings,
            mdp_of(task),
        )
        self._values = np.zeros(self._mdp.allowed.shape)
        self.converged, self.measures = False, list[dict[str, float]]()

    def advance(self, most_steps: float, most_episodes: float) -> None:
        rules = self._settings
        found = plan(self._mdp, self._algo, rules.gamma, rules.tolerance, rules.max_iterations)
        found.check_converged()
        self._values, self.converged = found.deciding_values(), True
        self.measures += [
            {"iteration": n, "change": c} for n, c in enumerate(found.changes, start=1)
        ]

    def policy(self) -> Policy:
        visits = np.zeros(self._values.shape, np.int64)
        table = new_table(self._codec, self._values, visits, self._mdp.allowed)
        return Policy(table, values="actions")

    def catch_up(self) -> bool:
        return True

    def close(self) -> None:
        """It holds nothing open."""
