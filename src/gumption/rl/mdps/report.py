"""A solved MDP, as a result and as a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gumption.core.figures import BLUE, chart, thinned
from gumption.core.report import Report, Reported, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.text import aligned, counted, duration
from gumption.rl.mdps.planning import Plan
from gumption.rl.mdps.reading import Named

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SHOWN, _MOST_ENDS = 100, 5


@dataclass(frozen=True, repr=False)
class MdpSolution(Reported):
    status: str
    algo: str
    gamma: float
    named: Named
    plan: Plan
    seconds: float
    run: Path | None = None

    @property
    def iterations(self) -> int:
        return len(self.plan.changes)

    @property
    def values(self) -> dict[Any, float]:
        return dict(zip(self.named.states, self.plan.values.tolist(), strict=True))

    @property
    def policy(self) -> dict[Any, Any]:
        """The best action in each state that has any."""
        _, states, actions = self.named
        return {states[state]: actions[self.plan.actions[state]] for state in self._deciding}

    @property
    def q_values(self) -> dict[Any, dict[Any, float]]:
        mdp, states, actions = self.named
        return {
            states[state]: {
                actions[action]: float(self.plan.q_values[state, action])
                for action in np.flatnonzero(mdp.allowed[state])
            }
            for state in self._deciding
        }

    @property
    def verdict(self) -> str:
        effort = (
            f"{counted(self.iterations, 'iteration')} of {self.algo}, in {duration(self.seconds)}"
        )
        if self.status == "solved":
            task = f"{counted(len(self.named.states), 'state')} at a discount of {self.gamma:.12g}"
            return f"Found the best policy for {task}, after {effort}.{self._dead_ends}"
        mend = " Lower --gamma, or raise --max-iterations." * (self.status == "limit")
        change = self.plan.changes[-1]
        return f"Stopped after {effort}, with values still moving by {change:.3g}.{mend}"

    @property
    def rows(self) -> list[dict[str, str]]:
        policy, first = self.policy, list(self.values.items())[:_MOST_SHOWN]
        return [
            {"State": str(state), "Action": str(policy.get(state, "–")), "Value": f"{value:.6g}"}
            for state, value in first
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "algo": self.algo,
            "gamma": self.gamma,
            "iterations": self.iterations,
            "policy": {str(state): action for state, action in self.policy.items()},
            "values": {str(state): value for state, value in self.values.items()},
            "run": self.run and str(self.run),
        }

    def lines(self) -> list[str]:
        lines = [self.verdict, aligned(self.rows)]
        if (more := len(self.named.states) - _MOST_SHOWN) > 0:
            lines.append(f"… and {more:,} more. --json and --out give them all.")
        return lines

    def __repr__(self) -> str:
        return f"MdpSolution(status={self.status!r}, iterations={self.iterations})"

    @property
    def _dead_ends(self) -> str:
        """They are named, since a slip in typing a next state makes one."""
        mdp, states, _ = self.named
        ends = np.setdiff1d(mdp.following[~mdp.ends], self._deciding)
        names = ", ".join(f"{states[end]!r:.40}" for end in ends[:_MOST_ENDS])
        more = f" and {len(ends) - _MOST_ENDS:,} more" * (len(ends) > _MOST_ENDS)
        return f" Taken as ends, having no rows: {names}{more}." if names else ""

    @property
    def _deciding(self) -> list[int]:
        states: list[int] = np.unique(self.named.mdp.pair // len(self.named.actions)).tolist()
        return states


def convergence_section(changes: Sequence[float]) -> Section:
    def draw(axes: Axes) -> None:
        shown = thinned(max(1, len(changes)))
        axes.plot(range(1, len(changes) + 1)[shown], changes[shown], ".-", color=BLUE)
        axes.set_yscale("symlog", linthresh=min(filter(None, changes), default=1))
        axes.locator_params(axis="y", numticks=7)
        axes.set_ylim(bottom=0)
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)

    text = "The most that any value moved, or for policy iteration, could be improved."
    return Section("Convergence", text, chart("convergence", "Iteration", "Change", draw))


def write_mdp_report(run: RunFolder, result: MdpSolution, command: str) -> None:
    policy = result.policy
    rows = (
        (state, action, value, int(action == policy[state]))
        for state, values in result.q_values.items()
        for action, value in values.items()
    )
    run.write_table("values", ("state", "action", "value", "best"), rows)
    shown = f"The first {_MOST_SHOWN} states. " * (len(result.named.states) > _MOST_SHOWN)
    table = Section("The policy", f"{shown}values.csv has every action's value.", rows=result.rows)
    headline = {"States": f"{len(result.named.states):,}", "Iterations": f"{result.iterations:,}"}
    sections = [table, convergence_section(result.plan.changes)]
    title = f"A policy for {run.record.name}"
    write_report(run, Report(title, result.verdict, headline, sections, command))
