"""Which settings a search may change, and over what ranges."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from gumption.core.errors import InputError
from gumption.core.settings import Count, override, validated
from gumption.optimize import Choice, Integer, Real
from gumption.rl.settings import ReplaySettings, SharedSettings
from gumption.rl.task import Task

STEPS = "steps"
"""The one gene that is not a setting."""

_HORIZON, _LEAST_FADING = "horizon", 0.002

Gene = Real | Integer | Choice


@dataclass(frozen=True)
class _Range:
    low: float
    high: float
    log: bool = False


@dataclass(frozen=True)
class SettingSpace:
    """A choice's options are JSON texts, which Optuna can store whatever they stand for."""

    genes: Mapping[str, Gene]
    fixed: Mapping[str, Any]

    @property
    def searched(self) -> dict[str, Gene]:
        """As optimisers see them. 0.99 is as far from 0.98 as 0.9 is from 0.8, in steps ahead."""
        genes = dict(self.genes)
        if isinstance(gamma := genes.get("gamma"), Real):
            del genes["gamma"]
            genes[_HORIZON] = Real(_horizon(gamma.low), _horizon(gamma.high), log=True)
        return genes

    def settings(self, params: Mapping[str, Any]) -> dict[str, Any]:
        values = {k: json.loads(v) if isinstance(v, str) else v for k, v in params.items()}
        if isinstance(gamma := self.genes.get("gamma"), Real):
            unbounded = round(1 + _LEAST_FADING - 1 / values[_HORIZON], 12)
            values["gamma"] = min(max(unbounded, gamma.low), gamma.high)
        return {name: values[name] for name in self.genes}

    def params(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        values = {**settings, _HORIZON: _horizon(settings.get("gamma", 0))}
        return {
            name: json.dumps(values[name]) if isinstance(gene, Choice) else values[name]
            for name, gene in self.searched.items()
        }

    def holds(self, settings: Mapping[str, Any]) -> bool:
        values = zip(self.searched.values(), self.params(settings).values(), strict=True)
        return all(
            value in gene.options if isinstance(gene, Choice) else gene.low <= value <= gene.high
            for gene, value in values
        )

    def describe(self) -> dict[str, Any]:
        """As a space file would give it."""
        genes = {
            name: list(map(json.loads, gene.options)) if isinstance(gene, Choice) else asdict(gene)
            for name, gene in self.genes.items()
        }
        return genes | {name: [value] for name, value in self.fixed.items()}


def _horizon(gamma: float) -> float:
    return 1 / (1 + _LEAST_FADING - gamma)


def default_steps(task: Task, defaults: SharedSettings) -> int:
    """Enough for good settings to show themselves."""
    layout = task.codec.layout
    if layout.picture or layout.is_large:
        return 100_000
    steps = min(max(50 * task.episode_limit, 10_000), 50_000)
    return steps if isinstance(defaults, ReplaySettings) else 2 * steps


def default_space(defaults: SharedSettings) -> dict[str, Any]:
    """Ranges around the task's own defaults. Few change a shape, and so few need compiling."""
    own = asdict(defaults)

    def around(name: str, down: float, up: float, most: float = float("inf")) -> dict[str, Any]:
        low, high = own[name] / down, min(own[name] * up, most)
        low, high = (max(1, round(low)), round(high)) if type(own[name]) is int else (low, high)
        return {name: {"low": low, "high": high, "log": True}} if low < high else {}

    space = around("learning_rate", 5, 3) | around("half_life", 4, 4)
    space["gamma"] = {"low": min(0.95, own["gamma"]), "high": max(0.998, own["gamma"])}
    if isinstance(defaults, ReplaySettings):
        space |= around("n_step", 3, 2) | around("tau", 8, 3, most=1)
        space["recency"] = {"low": 0, "high": max(4, own["recency"])}
    elif not own["whole_episodes"]:
        space["trace_decay"] = {"low": min(0.5, own["trace_decay"]), "high": 1}
    particular = {
        "epsilon_steps": (4, 4),
        "epsilon_end": (5, 2, 1),
        "temperature": (5, 5),
        "action_noise": (4, 2),
        "entropy_bonus": (10, 4),
        "critic_speed": (4, 2),
    }
    for name in sorted(particular.keys() & own.keys()):
        space |= around(name, *particular[name])
    if "action_gap" in own:
        space["action_gap"] = {"low": 0, "high": max(0.9, own["action_gap"])}
    if hidden := list(defaults.hidden):
        space["hidden"] = [hidden, [min(2 * width, 4095) for width in hidden]]
    return space


def parse_space(table: Mapping[str, Any], defaults: SharedSettings, source: str) -> SettingSpace:
    """A list is a choice, a table is a range, and anything else is held fixed."""
    genes, fixed = {}, {}
    for key, given in table.items():
        name = key.lower().replace("-", "_")
        try:
            gene = _gene(name, given, defaults)
        except InputError as error:
            raise InputError(f"{source}, at {key}: {error}") from None
        if isinstance(gene, Gene):
            genes[name] = gene
        else:
            fixed[name] = gene
    if not genes:
        raise InputError(
            f"{source} leaves nothing to search. Give a range, such as learning_rate = "
            "{ low = 1e-4, high = 1e-2, log = true }, or a list of choices."
        )
    return SettingSpace(genes, fixed)


def _gene(name: str, given: Any, defaults: SharedSettings) -> Any:
    def checked(value: Any) -> Any:
        if name == STEPS:
            return validated(Count, value, "Bad budget")
        return getattr(override(defaults, {name: value}, "setting"), name)

    if isinstance(given, Choice):
        given = list(given.options)
    elif isinstance(given, Real | Integer):
        given = asdict(given)
    if not isinstance(given, Mapping):
        options = given if isinstance(given, list) else [given]
        texts = list(dict.fromkeys(json.dumps(checked(option)) for option in options))
        return json.loads(texts[0]) if len(texts) == 1 else Choice(texts)
    ends = {key.lower(): value for key, value in given.items()}
    if not {"low", "high"} <= ends.keys() <= {"low", "high", "log"}:
        raise InputError("A range has low, high and perhaps log = true. A choice is a list.")
    bounds = validated(_Range, ends, "Bad range")
    low, high = checked(bounds.low), checked(bounds.high)
    if type(low) not in (int, float):
        raise InputError("This setting is not a number, so it needs a list of choices.")
    return (Integer if type(low) is int else Real)(low, high, bounds.log)
