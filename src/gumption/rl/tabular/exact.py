"""A table's score with no sampling, where the environment's rules are known."""

import numpy as np

from gumption.core.statistics import certain
from gumption.rl.agent import Policy
from gumption.rl.baselines import Baselines
from gumption.rl.mdps.model import Model
from gumption.rl.tabular.table import Table


def value_of(model: Model, policy: Policy) -> float:
    assert isinstance(policy.actor, Table)
    return model.value(policy.actor.actions)


def exact_baselines(model: Model, sampled: Baselines) -> Baselines:
    allowed = np.zeros((model.observations, model.mdp.allowed.shape[1]), bool)
    allowed[model.observed] = model.mdp.allowed
    # As in sampled play, a forbidden action gives way to the first that is allowed.
    held = (np.where(own, n, allowed.argmax(axis=1)) for n, own in enumerate(allowed.T))
    values = list(map(model.value, held))
    random = model.value(allowed / np.maximum(1, allowed.sum(axis=1, keepdims=True)))
    best = max(values)
    return Baselines(certain(random), certain(best), values.index(best), sampled.can_end)
