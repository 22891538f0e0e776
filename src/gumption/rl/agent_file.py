"""An agent on disk: its arrays, and a description in JSON."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from gumption.core.archive import open_archive, write_archive
from gumption.core.errors import InputError
from gumption.core.settings import Count, validated
from gumption.nets.design import Design
from gumption.nets.layers import Layer
from gumption.nets.network import STAGES, Network
from gumption.rl import spaces
from gumption.rl.agent import Agent, Policy, Values
from gumption.rl.codec import Codec
from gumption.rl.normaliser import Normaliser
from gumption.rl.tabular.table import Table, new_table

AGENT_FILE = "agent.safetensors"
_TABLE = ("values", "visits", "allowed")


@dataclass(frozen=True)
class _Description:
    observation_space: dict[str, Any]
    action_space: dict[str, Any]
    masked: bool
    design: Design
    values: Values | None
    squash: bool
    value_unit: float
    frames: Count


def save(agent: Agent, folder: Path) -> None:
    policy = agent.policy
    arrays = {f"normaliser.{name}": array for name, array in policy.normaliser._asdict().items()}
    for role, network in (("actor", policy.actor), ("critic", policy.critic)):
        if isinstance(network, Table):
            arrays |= {f"table.{name}": getattr(network, name) for name in _TABLE}
        for stage in STAGES if isinstance(network, Network) else ():
            for depth, layer in enumerate(getattr(network, stage)):
                arrays |= {f"{role}.{stage}.{depth}.{k}": v for k, v in layer._asdict().items()}
    description = _Description(
        spaces.describe(agent.observation_space),
        spaces.describe(agent.action_space),
        agent.codec.layout.masked,
        policy.actor.design,
        policy.values,
        policy.squash,
        policy.value_unit,
        policy.frames,
    )
    write_archive(folder / AGENT_FILE, asdict(description), arrays)


def load(run: str | Path) -> Agent:
    """The agent of a run folder, or of an `agent.safetensors` file on its own."""
    path = Path(run)
    file = path if path.is_file() else path / AGENT_FILE
    if not file.is_file():
        raise InputError(f"There is no agent at {file}. `gumption runs` lists past runs.")
    with open_archive(file, "agent") as (content, arrays):
        described = validated(_Description, content, f"{file} is damaged")
        actor, critic = (_network(described.design, arrays, role) for role in ("actor", "critic"))
        sees, does = map(spaces.rebuild, (described.observation_space, described.action_space))
        codec = Codec(sees, does, masked=described.masked)
        policy = Policy(
            actor if actor.dense else new_table(codec, *(arrays[f"table.{n}"] for n in _TABLE)),
            critic if critic.dense else None,
            described.values,
            described.squash,
            Normaliser(*(arrays[f"normaliser.{name}"] for name in Normaliser._fields)),
            described.value_unit,
            described.frames,
        )
        return Agent(codec, policy)


def _network(design: Design, arrays: Mapping[str, Any], role: str) -> Network:
    def layers(prefix: str) -> tuple[Layer, ...]:
        count = sum(name.startswith(prefix) for name in arrays) // len(Layer._fields)
        return tuple(
            Layer(*(arrays[f"{prefix}{depth}.{name}"] for name in Layer._fields))
            for depth in range(count)
        )

    return Network(design, *(layers(f"{role}.{stage}.") for stage in STAGES))
