"""`gumption export`: an agent as an ONNX model, from raw observation to action.

The agent's own code is run on symbolic arrays, so the model cannot drift from it.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gumption.core.errors import InputError, import_extra
from gumption.core.files import write_whole
from gumption.nets.layers import Array
from gumption.rl.agent import Agent
from gumption.rl.agent_file import load
from gumption.rl.layout import Window


@dataclass(frozen=True)
class Export:
    onnx: Path
    inputs: dict[str, str]
    """Each name, with its type and shape."""
    outputs: dict[str, str]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"onnx": str(self.onnx)}

    def __str__(self) -> str:
        lines = [f"Wrote {self.onnx}."]
        lines += [f"Input:  {name}, {kind}" for name, kind in self.inputs.items()]
        lines += [f"Output: {name}, {kind}" for name, kind in self.outputs.items()]
        if "memory" in self.inputs:
            lines.append("Give memory zeros at an episode's start, and then the last next_memory.")
        return "\n".join(lines)


def export(run: str | Path, onnx: str | Path) -> Export:
    """Write a run's agent to the file `onnx`. The first axis of each input is the batch."""
    if Path(onnx).suffix.lower() != ".onnx":
        raise InputError(f"--onnx takes a file whose name ends in .onnx, not {onnx}.")
    agent = load(run)
    ndonnx = import_extra("ndonnx", "onnx", "Export")
    inputs: dict[str, Array] = {}

    def argument(name: str, shape: tuple[int, ...], dtype: Any) -> Array:
        kind = ndonnx.from_numpy_dtype(np.dtype(dtype))
        return inputs.setdefault(name, ndonnx.argument(shape=("batch", *shape), dtype=kind))

    outputs = _trace(agent, argument)
    write_whole(Path(onnx), ndonnx.build(inputs, outputs).SerializeToString())
    return Export(Path(onnx), _kinds(inputs), _kinds(outputs))


def _trace(agent: Agent, argument: Any) -> dict[str, Array]:
    codec, layout = agent.codec, agent.codec.layout
    columns = [
        argument(".".join(map(str, ("observation", *path))), space.shape, space.dtype)
        for path, space in codec.parts
    ]
    allowed = argument("action_mask", (layout.actions,), bool) if layout.masked else None
    rows = codec.encode_parts(columns, allowed)
    xp, blank = rows.__array_namespace__(), agent.policy.blank(codec, 1)
    # The past travels as one row of floats: earlier frames, which are real, then any state.
    ends = np.cumsum([0, *(part.size for part in blank)]).tolist()
    memory: Array = argument("memory", (ends[-1],), np.float32) if ends[-1] else None
    past = Window._make(
        xp.astype(
            xp.reshape(memory[:, start:end], (-1, *part.shape[1:])), getattr(xp, part.dtype.name)
        )
        if part.size
        else part
        for part, start, end in zip(blank, ends, ends[1:], strict=False)
    )
    action, past = agent.policy.decide(layout, rows, past)
    outputs = {"action": codec.decode_array(action)}
    if memory is not None:
        pairs = zip(past, blank, strict=True)
        flat = [xp.reshape(part, (-1, model.size)) for part, model in pairs if model.size]
        outputs["next_memory"] = xp.concat([xp.astype(part, xp.float32) for part in flat], axis=1)
    return outputs


def _kinds(arrays: dict[str, Array]) -> dict[str, str]:
    return {
        name: f"{array.dtype} ({', '.join(map(str, ('batch', *array.shape[1:])))})"
        for name, array in arrays.items()
    }
