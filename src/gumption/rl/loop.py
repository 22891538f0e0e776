"""The training loop: advance, validate, keep the best, stop."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Event

from gumption.rl.agent import Policy
from gumption.rl.checkpoints import Checkpoints
from gumption.rl.goal import Goal, Status
from gumption.rl.monitoring import Progress


@dataclass(frozen=True)
class Hooks:
    """How the loop reaches the world."""

    interrupted: Event
    observe: Callable[[Progress], object]
    keep: Callable[[Policy], object]
    """Called with each policy that is the best so far."""
    say: Callable[[str], object]


def learn(state: Checkpoints, goal: Goal, hooks: Hooks) -> Status:
    """Train until the goal says stop. The validator's `best` is then the policy to use."""
    engine, validator, clock = state.engine, state.validator, state.clock
    collector = engine.collector
    kept: Policy | None = None

    def judge(method: Callable[[Policy, int, float], None]) -> None:
        nonlocal kept
        seconds = clock.counted
        with clock.paused():
            method(engine.policy(), collector.steps, seconds)
            if validator.best is not kept:
                kept = validator.best
                hooks.keep(kept)

    if not validator.checks:
        hooks.keep(engine.policy())
    cut_short = False
    while not (status := _reason_to_stop(state, goal, hooks)):
        remaining = goal.steps - collector.steps
        # A longer run would not cut this round short, so it must go on from before it.
        cut_short = remaining < engine.round_steps
        state.save() if cut_short else state.save_if_due()
        engine.advance(remaining)
        if collector.steps >= validator.next_check:
            judge(validator.check)
        history = collector.episodes, validator.checks, engine.measures
        hooks.observe(Progress(*history, collector.steps, clock.wall, engine.about_to_compile))
    if not cut_short:
        state.save()
    if status != "solved":
        hooks.say("Choosing among the best policies…")
        judge(validator.play_off)
    return status


def _reason_to_stop(state: Checkpoints, goal: Goal, hooks: Hooks) -> Status | None:
    steps = state.engine.collector.steps
    if state.validator.solved:
        return "solved"
    if hooks.interrupted.is_set():
        return "interrupted"
    if steps >= goal.steps or state.clock.wall >= goal.seconds:
        return "budget"
    if goal.stop_on_plateau and state.validator.stalled(steps):
        return "plateau"
    return None
