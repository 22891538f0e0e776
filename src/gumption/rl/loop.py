"""The training loop: advance, validate, keep the best, stop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any, Protocol

from gumption.core.clock import Stopwatch
from gumption.rl.agent import Policy
from gumption.rl.checkpoints import Checkpoints
from gumption.rl.collector import TrainingEpisode
from gumption.rl.goal import Goal, Status
from gumption.rl.monitoring import History, Progress
from gumption.rl.validation import Check


class Engine(Protocol):
    """A deep learner, a tabular one, or a planner."""

    measures: list[dict[str, float]]
    round_steps: int
    converged: bool

    @property
    def steps(self) -> int: ...

    @property
    def episodes(self) -> Sequence[TrainingEpisode]: ...

    @property
    def episode_count(self) -> int: ...

    @property
    def about_to_compile(self) -> bool: ...

    def advance(self, most_steps: float, most_episodes: float) -> None: ...

    def policy(self) -> Policy: ...

    def catch_up(self) -> bool:
        """After a restore, bring the environments back to where they were. Says if that worked."""

    def close(self) -> None: ...


class Judge(Protocol):
    checks: list[Check]
    next_check: int

    @property
    def solved(self) -> bool: ...

    @property
    def best(self) -> Policy: ...

    def check(self, policy: Policy, steps: int, seconds: float) -> None: ...

    def stalled(self, steps: int) -> bool: ...

    def play_off(self, latest: Policy, steps: int, seconds: float) -> None: ...


@dataclass
class Course:
    """Everything that a checkpoint holds."""

    STATE = ("engine", "validator", "clock")
    engine: Engine
    validator: Judge
    clock: Stopwatch
    records: Sequence[type]
    """The kinds of record that its state is made of."""

    @property
    def history(self) -> History:
        engine = self.engine
        return History(
            engine.episodes, self.validator.checks, engine.measures, engine.episode_count
        )


@dataclass(frozen=True)
class Hooks:
    """How the loop reaches the world."""

    interrupted: Event
    observe: Callable[[Progress], object]
    keep: Callable[[Policy], object]
    """Called with each policy that is the best so far."""
    say: Callable[[str], object]


def learn(course: Course, checkpoints: Checkpoints, goal: Goal, hooks: Hooks) -> Status:
    """Train until the goal says stop. The validator's `best` is then the policy to use."""
    engine, validator, clock = course.engine, course.validator, course.clock
    kept: Policy | None = None

    def judge(method: Callable[[Policy, int, float], None]) -> None:
        nonlocal kept
        seconds = clock.counted
        with clock.paused():
            method(engine.policy(), engine.steps, seconds)
            if validator.best is not kept:
                kept = validator.best
                hooks.keep(kept)

    if not validator.checks:
        hooks.keep(engine.policy())
    cut_short = False
    while not (status := _reason_to_stop(course, goal, hooks)):
        remaining = goal.steps - engine.steps
        # A longer run would not cut this round short, so it must go on from before it.
        cut_short = remaining < engine.round_steps
        checkpoints.save() if cut_short else checkpoints.save_if_due()
        engine.advance(remaining, goal.episodes - engine.episode_count)
        if engine.steps >= validator.next_check:
            judge(validator.check)
        now: dict[str, Any] = {"steps": engine.steps, "seconds": clock.wall}
        hooks.observe(Progress(**vars(course.history), **now, compiling=engine.about_to_compile))
    if not cut_short:
        checkpoints.save()
    if status != "solved":
        hooks.say("Choosing among the best policies…" if engine.episodes else "Checking the policy")
        judge(validator.play_off)
    return status


def is_spent(course: Course, goal: Goal) -> bool:
    return (
        course.engine.steps >= goal.steps
        or course.engine.episode_count >= goal.episodes
        or course.clock.wall >= goal.seconds
    )


def _reason_to_stop(course: Course, goal: Goal, hooks: Hooks) -> Status | None:
    engine = course.engine
    if course.validator.solved:
        return "solved"
    if engine.converged:
        return "converged"
    if hooks.interrupted.is_set():
        return "interrupted"
    if is_spent(course, goal):
        return "budget"
    if goal.stop_on_plateau and course.validator.stalled(engine.steps):
        return "plateau"
    return None
