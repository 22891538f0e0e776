"""The training report."""

import operator
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gumption.core.figures import BLUE, GREEN, GREY, ORANGE, chart, count_ticks, thinned
from gumption.core.report import Animation, Report, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.statistics import Score, certain, readable, trailing_mean
from gumption.core.workers import Workers
from gumption.rl import animation
from gumption.rl.baselines import Baselines
from gumption.rl.conduct import warning
from gumption.rl.envs import EnvironmentFault
from gumption.rl.result import TrainResult
from gumption.rl.task import Task

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FRAMES, _WIDTH = 80, 400
_WINDOW = 20


def write_training_report(
    run: RunFolder, task: Task, result: TrainResult, command: str, workers: Workers
) -> Path:
    jobs = [partial(_animation, task, result), partial(_charts, task, result)]
    film, (curve, *charts) = workers.map(operator.call, jobs)
    sees = task.codec.observation_space
    environment = {
        "observations": f"{' × '.join(map(str, sees.shape))} numbers" if sees.shape else str(sees),
        "actions": str(task.codec.action_space),
        "episode limit": task.episode_limit,
        "seed": run.record.seed,
    }
    settings = _settings_in_use(run.record.settings["agent"], task)
    headline = {
        "Score": readable(result.conduct.value),
        "Target": "none" if result.target is None else f"{result.target:g}",
        "Training time": f"{result.train_seconds:.1f} s",
    }
    if result.status == "converged":
        headline["Iterations"] = f"{len(result.history.measures):,}"
    else:
        headline |= {"Steps": f"{result.steps:,}", "Episodes": f"{result.episodes:,}"}
    scores = {"The agent": result.score}
    if exact := result.conduct.exact:
        scores = {"The best possible": certain(exact.best), "The agent": certain(exact.value)}
    earned = baselines_section(scores, result.conduct.baselines, result.flags)
    sections = [curve, *film, *charts, earned]
    sections.append(Section("Settings", table=environment | settings))
    title = f"{result.env} with {result.algo_name}"
    return write_report(run, Report(title, result.verdict, headline, sections, command))


def baselines_section(
    scores: Mapping[str, Score], baselines: Baselines, flags: Sequence[str]
) -> Section:
    players = {
        **scores,
        "Random play": baselines.random,
        f"Best constant action: {baselines.action}": baselines.constant,
    }
    rows = [
        {"Player": name, "Score": readable(score.mean), "95% interval": score.interval}
        for name, score in players.items()
    ]
    clean = "No sign of camping: by repeating an action, staying put or waiting out the clock."
    for row in rows if all(score.low == score.high for score in players.values()) else ():
        del row["95% interval"]
    return Section("Is the score earned?", warning(flags) or clean, rows=rows)


def _settings_in_use(settings: Mapping[str, Any], task: Task) -> dict[str, str]:
    """Spelled as --set takes them."""
    used_if = {
        ("convolutions", "pooling", "differences", "placed_channels"): task.codec.layout.picture,
        ("memory_size", "memory_span"): settings.get("memory"),
        ("priority_exponent", "priority_correction"): settings.get("prioritised"),
        ("slope",): "leaky_relu" in settings.get("activation", ()),
    }
    idle = {name for names, is_used in used_if.items() if not is_used for name in names}
    return {name: _spelled(value) for name, value in settings.items() if name not in idle}


def _spelled(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(
            f"({_spelled(item)})" if isinstance(item, list | tuple) else _spelled(item)
            for item in value
        )
    return f"{value:.10g}" if isinstance(value, float) else str(value).lower()


def _animation(task: Task, result: TrainResult) -> list[Section]:
    if not task.can_draw:
        return []
    ranked = sorted(result.final_episodes, key=lambda episode: episode.total_reward)
    try:
        gif, played = animation.record(
            task, result.agent, ranked[len(ranked) // 2], _FRAMES, _WIDTH
        )
    except EnvironmentFault as fault:
        return [Section("The agent at work", f"There is no animation. {fault}")]
    text = (
        f"The median final episode, played again from its seed: "
        f"a return of {readable(played.total_reward)} in {played.length:,} steps."
    )
    return [Section("The agent at work", text, Animation("agent", gif))]


def _charts(task: Task, result: TrainResult) -> list[Section]:
    text, draw = _describe_spread(task, result), partial(_draw_spread, result)
    spread = Section("Spread of returns", text, chart("returns", "Return", "Episodes", draw))
    if table := result.agent.table:
        from gumption.rl.tabular.report import table_sections

        return [*table_sections(task, result, table), spread]
    sections = [
        Section(
            "Learning curve",
            "Training episodes include exploration, and trail the policy. Validation plays the "
            "greedy policy, often on only a few episodes.",
            chart("learning_curve", "Steps", "Return", partial(_draw_curve, result)),
        ),
        spread,
    ]
    if result.history.measures:
        text = (
            "On scaled rewards. The targets move as the policy improves, "
            "so a loss need not fall while the agent learns."
        )
        losses = chart("losses", "Steps", "Loss", partial(_draw_losses, result.history.measures))
        sections.append(Section("Losses", text, losses))
    return sections


def _describe_spread(task: Task, result: TrainResult) -> str:
    returns = np.array([episode.total_reward for episode in result.final_episodes])
    worst, median, best = map(readable, np.percentile(returns, [0, 50, 100]))
    text = (
        f"{len(returns)} episodes on seeds that chose nothing: "
        f"worst {worst}, median {median}, best {best}."
    )
    if result.target is not None:
        text += f" {(returns >= result.target).sum()} reach the target."
    if cut := sum(episode.length >= task.episode_limit for episode in result.final_episodes):
        whose = "the cap that Gumption set" if task.capped else "the time limit"
        text += f" {cut} ran to {whose}, {task.episode_limit:,} steps."
    return text


def _draw_curve(result: TrainResult, axes: Axes) -> None:
    if episodes := result.history.episodes:
        steps, returns = np.array([(e.steps, e.total_reward) for e in episodes]).T
        window, shown = max(_WINDOW, len(steps) // 100), thinned(len(steps))
        axes.plot(steps[shown], returns[shown], ".", color=BLUE, alpha=0.25, label="Episode")
        means = trailing_mean(returns, window)[shown]
        axes.plot(steps[shown], means, color=BLUE, label=f"Mean of last {window:,}")
    checks = np.array([(check.steps, check.mean) for check in result.history.checks])
    axes.plot(*checks.T, "o-", color=ORANGE, markersize=4, linewidth=1, label="Validation")
    if result.target is not None:
        axes.axhline(result.target, color=GREEN, linestyle="--", label="Target")
    if episodes:
        # An early greedy policy can do far worse than any episode, and would flatten the rest.
        (bottom, top), worst = axes.get_ylim(), min(returns.min(), checks[-1, 1], result.score.mean)
        highest = axes.dataLim.ymax
        if worst - bottom > (span := highest - worst) / 2 > 0:
            axes.set_ylim(worst - span / 4, min(top, highest + span / 20))
    count_ticks(axes)


def _draw_spread(result: TrainResult, axes: Axes) -> None:
    returns = [episode.total_reward for episode in result.final_episodes]
    room = 0.0 if np.ptp(returns) > 1e-6 * abs(returns[0]) else max(abs(returns[0]) / 20, 1e-3)
    counts, edges = np.histogram(returns, 25, (min(returns) - room, max(returns) + room))
    axes.stairs(counts, edges, fill=True, color=BLUE, alpha=0.75)
    axes.axvspan(result.score.low, result.score.high, color=ORANGE, alpha=0.2, label="95% interval")
    axes.axvline(result.score.mean, color=ORANGE, label="Mean")
    if result.target is not None:
        axes.axvline(result.target, color=GREEN, linestyle="--", label="Target")
    axes.locator_params(axis="y", integer=True)


def _draw_losses(measures: Sequence[dict[str, float]], axes: Axes) -> None:
    shown = thinned(len(measures))
    steps = [row["steps"] for row in measures[shown]]
    names = sorted((name for name in measures[0] if name.endswith("_loss")), reverse=True)
    # A second loss has units of its own, so it gets the right-hand axis.
    for name, colour in zip(names, (BLUE, GREY), strict=False):
        side = axes if name == names[0] else axes.twinx()
        values = trailing_mean([row[name] for row in measures], shown.step)[shown]
        side.plot(steps, values, color=colour, linewidth=1.2)
        side.set_ylabel(name.replace("_", " ").capitalize(), color=colour)
        if side is not axes:
            side.grid(visible=False)
            side.spines.right.set_visible(True)
            axes.set_position((0.125, 0.15, 0.765, 0.74))
    count_ticks(axes)
