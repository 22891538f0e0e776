from dataclasses import replace

import numpy as np
import pytest

from gumption import train
from gumption.rl.algorithms import dqn
from gumption.rl.engine import Engine
from gumption.rl.task import open_task

from toys import Aim

DEFAULTS = dqn.defaults("dqn", open_task(Aim).codec.layout)


def test_the_dueling_mean_is_taken_within_each_row():
    outputs = np.array([[0.0, 1, 3], [0, 10, 30]])
    assert dqn.dueling(outputs).tolist() == [[-1, 1], [-10, 10]]
    assert dqn.dueling(outputs[1:]).tolist() == [[-10, 10]]


def test_one_network_chooses_and_the_other_values():
    chooser, valuer = np.array([[1.0, 2], [5, 4]]), np.array([[30.0, 10], [20, 40]])
    targets = dqn.double_q_target(np.array([1.0, 2]), np.array([0.5, 0]), chooser, valuer)
    assert targets.tolist() == [1 + 0.5 * 10, 2]


def test_regret_is_the_shortfall_from_the_best_action_up_to_one():
    values = np.array([[1.0, 1.25], [3, 2], [0, 9]])
    assert dqn.regret(values, np.zeros((3, 1), int)).tolist() == [0.25, 0, 1]


def test_epsilon_falls_in_a_line_and_then_with_the_decay():
    settings = replace(DEFAULTS, epsilon_end=0.2, epsilon_steps=100.0, half_life=1e9)
    values = [settings.epsilon(steps) for steps in (0, 50, 100, 10**9)]
    assert values == pytest.approx([1, 0.6, 0.2, 0.1])


def test_the_training_and_copying_schedules_do_not_interfere():
    settings = replace(DEFAULTS, envs=1, train_every=10, updates=1, warmup=0, target_every=501)
    engine = Engine(open_task(Aim), dqn, settings, seed=0)
    targets = []
    # The learner trails the collector by a round, so one more takes it through step 5,010.
    while engine.collector.steps <= 5010:
        engine.advance(10)
        targets.append(np.asarray(engine.learner.state.target.dense[0].weight).tobytes())
    assert len(set(targets)) - 1 == 10


@pytest.mark.parametrize(
    "switches",
    [{"prioritised": True}, {"double": False, "dueling": False, "n_step": 1, "target_every": 256}],
)
def test_it_learns_with_each_switch_thrown(switches):
    assert train(Aim, "dqn", steps=3000, report=False, **switches).score.mean == 1
