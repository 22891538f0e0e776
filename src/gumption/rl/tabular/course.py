"""A tabular run: its engine, when it stops, and how it is checked along the way."""

from dataclasses import replace

from gumption.rl.agent import Policy
from gumption.rl.episodes import returns_of
from gumption.rl.goal import Budget, Goal, attainable, set_goal
from gumption.rl.loop import Engine
from gumption.rl.tabular.engines import LearningEngine, PlanningEngine
from gumption.rl.tabular.exact import value_of
from gumption.rl.tabular.learning import Tally
from gumption.rl.tabular.models import model_of
from gumption.rl.tabular.settings import LearnerSettings, TabularSettings
from gumption.rl.task import Task
from gumption.rl.validation import Check, Validator, is_unchecked

RECORDS = (Check, Tally)

_COMPILED_STEPS, _PYTHON_STEPS = 10_000_000, 300_000


def tabular_goal(task: Task, budget: Budget) -> Goal:
    """With a model, the default budget takes under a second, so no threshold cuts it short."""
    goal, model = set_goal(budget, task.reward_threshold), model_of(task)
    steps = goal.steps if budget.is_limited else _COMPILED_STEPS if model else _PYTHON_STEPS
    goal = replace(goal, steps=steps, stop_on_plateau=False)
    if model is None:
        return goal
    target = (
        attainable(goal.target, model.best) if goal.target == task.reward_threshold else goal.target
    )
    return replace(goal, target=target, stop_at_target=budget.until is not None)


def tabular_engine(task: Task, algo: str, settings: TabularSettings, seed: int) -> Engine:
    if isinstance(settings, LearnerSettings):
        return LearningEngine(task, algo, settings, seed)
    return PlanningEngine(task, algo, settings)


class Inspector:
    """Follows a table's score. Its values are means of all play so far, so the latest is kept."""

    STATE = ("checks", "next_check", "_sampler")
    ADDED = ("_sampler",)

    def __init__(
        self, task: Task, target: float | None, sampler: Validator, engine: Engine
    ) -> None:
        self._model, self._target = model_of(task), target
        self._sampler, self._engine = sampler, engine
        self.checks, self.next_check, self._is_proved = list[Check](), 1, False

    @property
    def solved(self) -> bool:
        return self._is_proved or self._sampler.solved

    @property
    def best(self) -> Policy:
        return self._engine.policy()

    def check(self, policy: Policy, steps: int, seconds: float) -> None:
        if self._model:
            mean, episodes = value_of(self._model, policy), 0
            self._is_proved = self._target is not None and mean >= self._target
        else:
            returns = returns_of(self._sampler.try_out(policy, steps))
            mean, episodes = float(returns.mean()), len(returns)
        self.checks.append(Check(steps, seconds, mean, episodes))
        self.next_check = steps + max(1000, steps // 4)

    def stalled(self, steps: int) -> bool:
        return False

    def play_off(self, latest: Policy, steps: int, seconds: float) -> None:
        """The latest has no rivals, and only needs its score."""
        if is_unchecked(self.checks, steps):
            self.check(latest, steps, seconds)
