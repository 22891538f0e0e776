"""Deep and tabular algorithms behind one door. Each side is imported only when it is wanted."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from gumption.core.clock import Stopwatch
from gumption.core.workers import Workers
from gumption.rl.algorithms import TABULAR, import_algorithm
from gumption.rl.episodes import play
from gumption.rl.goal import Budget, Goal, set_goal
from gumption.rl.loop import Course
from gumption.rl.seeds import EpisodeSeeds, Purpose
from gumption.rl.tabular.settings import tabular_settings
from gumption.rl.task import Task
from gumption.rl.validation import Validator


@dataclass(frozen=True)
class Syllabus:
    """What is to be learned, how, and until when."""

    task: Task
    algo: str
    settings: Any
    goal: Goal

    def begin(self, seed: int, clock: Stopwatch, workers: Workers) -> Course:
        task, target = self.task, self.goal.target if self.goal.stop_at_target else None
        seeds = EpisodeSeeds(seed, Purpose.VALIDATION)
        validator = Validator(
            partial(play, task, workers=workers), seeds, task.episode_limit, target
        )
        if self.algo in TABULAR:
            from gumption.rl.tabular import course

            engine = course.tabular_engine(task, self.algo, self.settings, seed)
            inspector = course.Inspector(task, target, validator, engine)
            return Course(engine, inspector, clock, course.RECORDS)
        from gumption.rl.engine import RECORDS, Engine

        deep = Engine(task, import_algorithm(self.algo), self.settings, seed)
        return Course(deep, validator, clock, RECORDS)


def syllabus(task: Task, algo: str, changes: Mapping[str, object], budget: Budget) -> Syllabus:
    settings: Any
    if algo in TABULAR:
        from gumption.rl.tabular.course import tabular_goal

        settings = tabular_settings(algo, task.episode_limit, changes)
    else:
        from gumption.rl.defaults import settings_for

        settings = settings_for(task, algo, changes)
    task = task if settings.masks else task.with_masks(False)
    goal = (
        tabular_goal(task, budget) if algo in TABULAR else set_goal(budget, task.reward_threshold)
    )
    return Syllabus(task, algo, settings, goal)
