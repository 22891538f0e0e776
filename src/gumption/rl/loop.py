"""The training loop: advance, validate, keep the best, stop."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Event

from gumption.core.clock import Stopwatch
from gumption.core.statistics import readable
from gumption.rl.agent import Agent
from gumption.rl.engine import Engine
from gumption.rl.goal import Goal, Status
from gumption.rl.validation import Validator


@dataclass(frozen=True)
class Hooks:
    """How the loop reaches the world."""

    clock: Stopwatch
    interrupted: Event
    progress: Callable[[str], object]
    keep: Callable[[Agent], object]
    """Called with each agent that is the best so far."""


def learn(engine: Engine, validator: Validator, goal: Goal, hooks: Hooks) -> Status:
    """Train until the goal says stop. `validator.best` is then the agent to use."""
    clock, collector = hooks.clock, engine.collector
    kept: Agent | None = None

    def judge(method: Callable[[Agent, int, float], None]) -> None:
        nonlocal kept
        seconds = clock.counted
        with clock.paused():
            method(engine.agent(), collector.steps, seconds)
            if validator.best is not kept:
                kept = validator.best
                hooks.keep(kept)

    while not (status := _reason_to_stop(collector.steps, validator, goal, hooks)):
        engine.advance(goal.steps - collector.steps)
        if kept is None and not validator.checks:
            hooks.keep(engine.agent())
        if collector.steps >= validator.next_check:
            judge(validator.check)
        hooks.progress(_progress_line(engine, validator, clock))
    if status != "solved":
        judge(validator.play_off)
    return status


def _reason_to_stop(steps: int, validator: Validator, goal: Goal, hooks: Hooks) -> Status | None:
    if validator.solved:
        return "solved"
    if hooks.interrupted.is_set():
        return "interrupted"
    if steps >= goal.steps or hooks.clock.wall >= goal.seconds:
        return "budget"
    if goal.stop_on_plateau and validator.stalled(steps):
        return "plateau"
    return None


def _progress_line(engine: Engine, validator: Validator, clock: Stopwatch) -> str:
    if engine.learning and not engine.measures:
        return "Loading the learner, or compiling it on a first run…"
    episodes = engine.collector.episodes
    parts = [
        f"{clock.wall:.1f} s",
        f"{engine.collector.steps:,} steps",
        f"{len(episodes):,} episodes",
    ]
    if recent := [episode.total_reward for episode in episodes[-20:]]:
        parts.append(f"return {readable(sum(recent) / len(recent))}")
    if validator.checks:
        parts.append(f"validation {readable(validator.checks[-1].mean)}")
    return " | ".join(parts)
