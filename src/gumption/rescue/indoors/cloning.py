"""From flight logs to a network that flies as they show."""

from collections.abc import Sequence

import numpy as np

from gumption.nets.design import Design
from gumption.nets.fitting import Schedule
from gumption.rescue.indoors.logs import Log
from gumption.rescue.indoors.pilots import CODEC, features
from gumption.rescue.indoors.world import TOP_SPEED
from gumption.rl.agent import Agent
from gumption.rl.imitation import blank_policy, imitate

_DESIGN = Design(hidden=(64, 64))
_RATES, _ROWS_SHOWN, _MOST_EPOCHS = (4e-3, 5e-4), 500_000, 200


def clone_pilot(logs: Sequence[Log], seed: int) -> Agent:
    """Each row is also shown in a mirror, since walls have no favourite side."""
    examples = []
    for log in (*logs, *(log.mirrored() for log in logs)):
        seen, ahead = features(log.views)
        wanted = log.commands / ahead / np.maximum(TOP_SPEED, abs(log.commands))
        examples.append((seen, np.column_stack([wanted.real, wanted.imag]).astype(np.float32)))
    rows, actions = map(np.concatenate, zip(*examples, strict=True))
    policy = blank_policy(CODEC, rows, _DESIGN, seed)
    epochs = min(-(-_ROWS_SHOWN // len(rows)), _MOST_EPOCHS)
    for rate in _RATES:
        schedule = Schedule(learning_rate=rate, batch_size=256, epochs=epochs)
        policy = imitate(CODEC, rows, actions, policy, schedule, seed)
    return Agent(CODEC, policy)
